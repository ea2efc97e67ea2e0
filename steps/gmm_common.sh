# shellcheck shell=bash disable=SC2154  # The step sets data, lang, dir, cmd and nj.
# What the GMM steps share. Each writes its features and graphs once, to a scratch folder.
. utils/outputs.sh

ali="ark,s,cs:gunzip -c $dir/ali.JOB.gz |"
# Kaldi only warns when a pipe of its own fails, as on a full disk, so the shell does the piping.
write_ali=(ark:- \| gzip -1 \> "$dir/ali.JOB.gz")
silence=$(cat "$lang/phones/silence.csl")

each_job() { $cmd JOB=1:"$nj" "$dir/log/$1.JOB.log" "${@:2}"; }
one_job() { $cmd "$dir/log/$1.log" "${@:2}"; }

split_data() {
  local job
  [ -f "$data/feats.scp" ] || die "$data has no features; run steps/make_mfcc.sh on it"
  [ -f "$data/cmvn.scp" ] || die "$data has no cmvn.scp; run steps/compute_cmvn_stats.sh on it"
  nj=$(utils/split_data.sh "$data" "$nj")
  for ((job = 1; job <= nj; job++)); do
    [[ -f $data/split$nj/$job/feats.scp && -f $data/split$nj/$job/cmvn.scp ]] ||
      die "$data has utterances without features; run utils/fix_data_dir.sh $data to leave them out"
  done
}

# Usage: start_step [ALIGNMENTS]
start_step() {
  split_data
  if [ $# -gt 0 ]; then check_alignments "$1"; fi
  keep_apart "$dir" "$lang"
  outputs "$dir" {ali,fsts}.JOB.gz trans.JOB final.{mdl,alimdl,mat,occs} full.mat tree {cmvn,splice,delta}_opts \
    num_jobs phones.txt failed.txt counts.json log/align.JOB.log
  make_scratch "$dir"
  split=$data/split$nj/JOB feats=ark,s,cs:$scratch/feats.JOB.ark
  apply_transforms=(transform-feats --utt2spk="ark:$split/utt2spk" "ark:$dir/trans.JOB" "ark:$scratch/plain.JOB.ark"
    "ark:$scratch/feats.JOB.ark")
  echo "$nj" >"$dir/num_jobs"
  cp "$lang/phones.txt" "$dir"
  echo "${cmvn_opts:-}" >"$dir/cmvn_opts"
  if [ -n "${delta_opts:-}" ]; then echo "$delta_opts" >"$dir/delta_opts"; fi
}

# Lang directories of one phone set may differ in their disambiguation symbols. Usage: check_phones MODEL_DIR
check_phones() {
  [ ! -f "$1/phones.txt" ] || cmp -s <(grep -v '^#' "$1/phones.txt") <(grep -v '^#' "$lang/phones.txt") ||
    die "$1 was trained with other phones than $lang; give the lang directory that it was trained with"
}

# Kaldi's programs would pass over the utterances that are not in their job's alignments.
check_alignments() {
  local job strangers
  for ((job = 1; job <= nj; job++)); do
    strangers=$(gunzip -c "$1/ali.$job.gz" | copy-int-vector ark:- ark,t:- 2>/dev/null |
      awk 'NR == FNR { known[$1]; next } !($1 in known) { count++ } END { print count + 0 }' "$data/split$nj/$job/utt2spk" -) ||
      die "$1/ali.$job.gz is missing or damaged; align $data again"
    [[ $strangers -eq 0 && $nj -eq $(cat "$1/num_jobs") ]] ||
      die "$1 holds alignments of other utterances than $data, or of other parts of it; align $data again"
  done
}

finish_step() { siann-recipe count-alignments "$data" "$dir"; }

# Prints the rspecifier of CMVN and deltas, or CMVN and splicing, with the options stored in the model directory $2.
input_features() {
  local options
  options=$(cat "$2/$1_opts" 2>/dev/null || true)
  echo -n "ark,s,cs:apply-cmvn $(cat "$2/cmvn_opts" 2>/dev/null) --utt2spk=ark:$split/utt2spk scp:$split/cmvn.scp"
  if [ "$1" = splice ]; then
    echo " scp:$split/feats.scp ark:- | splice-feats $options ark:- ark:- |"
  else
    echo " scp:$split/feats.scp ark:- | add-deltas $options ark:- ark:- |"
  fi
}

# Prints the rspecifier of the speaker-independent features of the model directory $1.
model_features() {
  if [ -f "$1/final.mat" ]; then
    echo "$(input_features splice "$1") transform-feats $1/final.mat ark:- ark:- |"
  else
    input_features delta "$1"
  fi
}

write_features() { each_job features copy-feats "$1" "ark:$scratch/feats.JOB.ark"; }

copy_feature_options() {
  local name
  for name in cmvn_opts splice_opts delta_opts final.mat full.mat; do
    if [ -f "$1/$name" ]; then cp "$1/$name" "$dir"; fi
  done
}

compile_graphs() {
  each_job graphs siann-recipe number-text "$lang" "$split" \| \
    compile-train-graphs --read-disambig-syms="$lang/phones/disambig.int" --transition-scale=0 --self-loop-scale=0 \
    "$dir/tree" "$dir/final.mdl" "$lang/L.fst" ark:- "ark:$scratch/graphs.JOB"
}

# Usage: align MODEL BEAM
align() {
  local model=$1 scales
  read -ra scales <<<"$scale_opts"
  if [ "$boost_silence" != 1.0 ]; then
    model="gmm-boost-silence --boost=$boost_silence $(cat "$lang/phones/optional_silence.csl") $1 - |"
  fi
  each_job align gmm-align-compiled "${scales[@]}" --beam="$2" --retry-beam="$retry_beam" --careful="$careful" \
    "$model" "ark:$scratch/graphs.JOB" "$feats" "${write_ali[@]}"
}

# One EM iteration on the current alignments. Usage: reestimate GAUSSIANS [gmm-est options]
reestimate() {
  each_job accumulate gmm-acc-stats-ali "$dir/final.mdl" "$feats" "$ali" "$scratch/stats.JOB"
  one_job update gmm-est --power="$power" --mix-up="$1" "${@:2}" --write-occs="$dir/final.occs" \
    "$dir/final.mdl" "gmm-sum-accs - $scratch/stats.* |" "$dir/final.mdl"
}

# Grows the model from FIRST to $totgauss Gaussians. Calls before_iteration N, which the step defines.
# Usage: train_iterations FIRST
train_iterations() {
  local iteration first=$1
  for ((iteration = 1; iteration <= num_iters; iteration++)); do
    if ((iteration % 4 == 1)); then echo "  $dir: iteration $iteration of $num_iters" >&2; fi
    before_iteration "$iteration"
    reestimate $((iteration >= max_iter_inc ? totgauss : first + (totgauss - first) * iteration / max_iter_inc))
  done
}

# Prints the rspecifier of the current alignments' posteriors under model $1, by default without silence.
speech_posteriors() { echo "$ali ali-to-post ark:- ark:- | weight-silence-post ${silence_weight:-0} $silence $1 ark:- ark:- |"; }

# Takes the job count and alignments of the directory $1, which must hold alignments of $data.
start_from_alignments() {
  local job
  [[ $leaves$totgauss =~ ^[0-9]+$ && $leaves == [1-9]* && $totgauss == [1-9]* ]] ||
    die "LEAVES and GAUSSIANS are whole numbers above 0, not '$leaves' and '$totgauss'"
  [[ -f $1/num_jobs && -f $1/final.mdl ]] || die "$1 holds no alignments; run steps/align_si.sh"
  keep_apart "$dir" "$1"
  check_phones "$1"
  nj=$(cat "$1/num_jobs")
  start_step "$1"
  for ((job = 1; job <= nj; job++)); do cp "$1/ali.$job.gz" "$dir"; done
}

# Builds a tree of $leaves and a first model from the alignments, which belong to the model $1, and converts them.
build_tree() {
  local context_options
  read -ra context_options <<<"$context_opts"
  each_job tree_stats acc-tree-stats "${context_options[@]}" --ci-phones="$(cat "$lang/phones/context_indep.csl")" \
    "$1" "$feats" "$ali" "$scratch/tree_stats.JOB"
  one_job tree sum-tree-stats "$scratch/tree_stats" "$scratch/tree_stats.*" \&\& \
    cluster-phones "${context_options[@]}" "$scratch/tree_stats" "$lang/phones/sets.int" "$scratch/questions" \&\& \
    cat "$lang/phones/extra_questions.int" \>\> "$scratch/questions" \&\& \
    compile-questions "${context_options[@]}" "$lang/topo" "$scratch/questions" "$scratch/compiled_questions" \&\& \
    build-tree "${context_options[@]}" --max-leaves="$leaves" --cluster-thresh="$cluster_thresh" "$scratch/tree_stats" \
    "$lang/phones/roots.int" "$scratch/compiled_questions" "$lang/topo" "$dir/tree" \&\& \
    gmm-init-model "$dir/tree" "$scratch/tree_stats" "$lang/topo" "$dir/final.mdl"
  each_job convert convert-ali "$1" "$dir/final.mdl" "$dir/tree" "$ali" "ark:$scratch/converted.JOB" \&\& \
    gzip -1 \< "$scratch/converted.JOB" \> "$dir/ali.JOB.gz"
}

# Estimates each speaker's transform of the features in plain.JOB.ark, and applies it. Usage: adapt MODEL [NEW_MODEL]
adapt() {
  # Posteriors come from the current features; the statistics, from the plain ones.
  each_job fmllr gmm-post-to-gpost "$1" "$feats" "$(speech_posteriors "$1")" ark:- \| \
    gmm-est-fmllr-gpost --fmllr-num-iters=10 --fmllr-update-type="$fmllr_update_type" --spk2utt="ark:$split/spk2utt" \
    "${2:-$1}" "ark:$scratch/plain.JOB.ark" ark,s,cs:- "ark:$dir/trans.JOB" \&\& "${apply_transforms[@]}"
}

keep_plain_features() { each_job plain cp "$scratch/feats.JOB.ark" "$scratch/plain.JOB.ark"; }
