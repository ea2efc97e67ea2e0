# shellcheck shell=bash disable=SC2154  # The step sets data, lang, dir, cmd and nj.
# What the GMM steps share. Each writes its features and graphs once, to a scratch folder.
. utils/outputs.sh

ali="ark,s,cs:gunzip -c $dir/ali.JOB.gz |"
# Kaldi only warns when a pipe of its own fails, as on a full disk, so the shell does the piping.
write_ali=(ark:- \| gzip -1 \> "$dir/ali.JOB.gz")
silence=$(cat "$lang/phones/silence.csl")

each_job() { $cmd JOB=1:"$nj" "$dir/log/$1.JOB.log" "${@:2}"; }
one_job() { $cmd "$dir/log/$1.log" "${@:2}"; }

start_step() {
  [ -f "$data/feats.scp" ] || die "$data has no features; run steps/make_mfcc.sh on it"
  nj=$(utils/split_data.sh "$data" "$nj")
  keep_apart "$dir" "$lang"
  outputs "$dir" ali.JOB.gz trans.JOB final.{mdl,alimdl,mat,occs} tree {cmvn,splice,delta}_opts num_jobs phones.txt \
    failed.txt counts.json log/align.JOB.log
  make_scratch "$dir"
  split=$data/split$nj/JOB feats=ark,s,cs:$scratch/feats.JOB.ark
  echo "$nj" >"$dir/num_jobs"
  cp "$lang/phones.txt" "$dir"
  touch "$dir/cmvn_opts"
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
  for name in cmvn_opts splice_opts delta_opts final.mat; do
    if [ -f "$1/$name" ]; then cp "$1/$name" "$dir"; fi
  done
}

compile_graphs() {
  each_job graphs siann-recipe number-text "$lang" "$split" \| \
    compile-train-graphs --read-disambig-syms="$lang/phones/disambig.int" --transition-scale=0 --self-loop-scale=0 \
    "$dir/tree" "$dir/final.mdl" "$lang/L.fst" ark:- "ark:$scratch/graphs.JOB"
}

# Usage: align MODEL [BEAM]
align() {
  each_job align gmm-align-compiled --transition-scale=1.0 --acoustic-scale=0.1 --self-loop-scale=0.1 \
    --beam="${2:-10}" --retry-beam=40 "$1" "ark:$scratch/graphs.JOB" "$feats" "${write_ali[@]}"
}

# One EM iteration on the current alignments. Usage: reestimate GAUSSIANS [gmm-est options]
reestimate() {
  each_job accumulate gmm-acc-stats-ali "$dir/final.mdl" "$feats" "$ali" "$scratch/stats.JOB"
  one_job update gmm-est --power=0.25 --mix-up="$1" "${@:2}" --write-occs="$dir/final.occs" \
    "$dir/final.mdl" "gmm-sum-accs - $scratch/stats.* |" "$dir/final.mdl"
}

# Grows the model to $gaussians over the first two thirds of $iterations. Calls before_iteration N, which the step defines.
train_iterations() {
  local iteration growing=$(((2 * iterations + 2) / 3)) first=$1
  for ((iteration = 1; iteration <= iterations; iteration++)); do
    if ((iteration % 4 == 1)); then echo "  $dir: iteration $iteration of $iterations" >&2; fi
    before_iteration "$iteration"
    reestimate $((iteration >= growing ? gaussians : first + (gaussians - first) * iteration / growing)) "${@:2}"
  done
}

# Prints the rspecifier of the current alignments' posteriors under model $1, without silence.
speech_posteriors() { echo "$ali ali-to-post ark:- ark:- | weight-silence-post 0 $silence $1 ark:- ark:- |"; }

# Takes the job count and alignments of the directory $1, which must hold alignments of $data.
start_from_alignments() {
  local job
  [ -f "$1/num_jobs" ] || die "$1 holds no alignments; run steps/align.sh"
  [[ $context == @(tri|bi)phone ]] || die "--context takes triphone or biphone, not '$context'"
  keep_apart "$dir" "$1"
  cmp -s "$lang/phones.txt" "$1/phones.txt" || die "$1 was made with other phones than $lang; align again"
  nj=$(cat "$1/num_jobs")
  start_step
  for ((job = 1; job <= nj; job++)); do cp "$1/ali.$job.gz" "$dir"; done
}

# Builds a tree of $leaves and a first model from the alignments, which belong to the model $1, and converts them.
build_tree() {
  local context_options=(--context-width=3 --central-position=1)
  if [ "$context" = biphone ]; then context_options=(--context-width=2 --central-position=0); fi
  each_job tree_stats acc-tree-stats "${context_options[@]}" --ci-phones="$(cat "$lang/phones/context_indep.csl")" \
    "$1" "$feats" "$ali" "$scratch/tree_stats.JOB"
  one_job tree sum-tree-stats "$scratch/tree_stats" "$scratch/tree_stats.*" \&\& \
    cluster-phones "${context_options[@]}" "$scratch/tree_stats" "$lang/phones/sets.int" "$scratch/questions" \&\& \
    cat "$lang/phones/extra_questions.int" \>\> "$scratch/questions" \&\& \
    compile-questions "${context_options[@]}" "$lang/topo" "$scratch/questions" "$scratch/compiled_questions" \&\& \
    build-tree "${context_options[@]}" --max-leaves="$leaves" "$scratch/tree_stats" "$lang/phones/roots.int" \
    "$scratch/compiled_questions" "$lang/topo" "$dir/tree" \&\& \
    gmm-init-model "$dir/tree" "$scratch/tree_stats" "$lang/topo" "$dir/final.mdl"
  each_job convert convert-ali "$1" "$dir/final.mdl" "$dir/tree" "$ali" "ark:$scratch/converted.JOB" \&\& \
    gzip -1 \< "$scratch/converted.JOB" \> "$dir/ali.JOB.gz"
}

# Estimates each speaker's transform of the features in plain.JOB.ark, and applies it. Usage: adapt MODEL
adapt() {
  # Posteriors come from the current features; the statistics, from the plain ones.
  each_job fmllr gmm-post-to-gpost "$1" "$feats" "$(speech_posteriors "$1")" ark:- \| \
    gmm-est-fmllr-gpost --fmllr-num-iters=10 --spk2utt="ark:$split/spk2utt" "${2:-$1}" \
    "ark:$scratch/plain.JOB.ark" ark,s,cs:- "ark:$dir/trans.JOB" \&\& \
    transform-feats --utt2spk="ark:$split/utt2spk" "ark:$dir/trans.JOB" "ark:$scratch/plain.JOB.ark" "ark:$scratch/feats.JOB.ark"
}

keep_plain_features() { each_job plain cp "$scratch/feats.JOB.ark" "$scratch/plain.JOB.ark"; }
