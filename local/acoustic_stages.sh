# shellcheck shell=bash disable=SC2154,SC2034  # The recipe sets the options, and uses what is set here.
# Stages 0 to 5, which both recipes share: from a corpus to a Kaldi model and a network, each as a model folder.

stage_files+=("${BASH_SOURCE[0]}")  # --help lists the stages from it.

shared_stages() {
  stage 0 corpus "Prepare the corpus" --reads "$corpus" "${more_train[@]}" "$unseen" "${labels:-}" "${lexicon:-}" \
    "${more_dev[@]}" --options "corpus=${corpus##*/}" "dict=${dict:+given}" "lang=${lang:+given}" \
    ${more_dev[0]:+"more-dev=${#more_dev[@]}"} --writes "$data"/{train,dev,test}/{wav.scp,text,utt2spk,spk2utt} "$data"/{labels.tsv,left_out.txt}
  stage 1 lang "Make the lexicon and lang directory" --after 0 --reads "$dict" "$lang" \
    --options "unknown-word=$unknown_word" --writes "$data"/lang/{words.txt,phones.txt,L.fst,topo}
  stage 2 features "Compute MFCCs and CMVN" --after 0 --reads "$mfcc_config" "$pitch_config" \
    --options "pitch=$pitch" --writes "$data"/{train,dev,test}/{feats.scp,cmvn.scp,utt2dur}
  stage 3 gmm "Train the GMM-HMMs" --after 0 1 2 --reads "$gmm" "$fbank_config" "$plp_config" "$online_pitch_config" \
    "$pitch_postprocess_config" "$ivector_extractor" --writes "$exp/kaldi/final"
  stage 4 align "Align to CTM and TextGrid" --after 3 --writes "$exp"/ali/{train,dev,test}/{words,phones}.ctm
  stage 5 network "Train the network" --after 4 --reads "${share_with:+$share_with/network/examples/examples.json}" \
    "${network:+$network/network/training}" "$noise" --options "epochs=$epochs" \
    --writes "$exp/network/examples/examples.json"
}

start_recipe() {
  local caller=$PWD
  cd "$recipe" || exit
  ../../local/setup.sh
  . ./path.sh
  . ./cmd.sh
  choose_dispatchers
  . utils/stages.sh
  settle_options "$caller"
  describe_kaldi_model

  data=data/$name exp=exp/$name dictionary=${lang:-$dict}
  mfcc_config=${mfcc_config:-conf/mfcc.conf}
  splits=(train dev test)
  systems=("$kaldi_system")
  if [[ $epochs -gt 0 || -n $network ]]; then systems+=(network); fi
  final=${systems[${#systems[@]} - 1]}
  # A keyword swap is quick, and changes nothing if it fails, so checking it first would only double its time.
  if [[ $stage -lt 9 || $language == en ]]; then check_options; fi
  . local/stages.sh
}

# Sets kaldi_system, the name of the Kaldi model's results, and the options that say how --gmm is imported.
describe_kaldi_model() {
  local setting
  kaldi_system=gmm import_options=()
  [[ -z $gmm || -n $lang ]] || die "--gmm needs --lang, the lang directory that the model was trained with"
  if [ -n "$gmm" ] && grep -qsaF '<Nnet3>' "$gmm/final.mdl"; then kaldi_system=nnet3; fi
  for setting in {mfcc,pitch,fbank,plp,online_pitch,pitch_postprocess}_config ivector_extractor; do
    [ -n "${!setting}" ] || continue
    import_options+=("--${setting//_/-}=${!setting}")
    [[ -n $gmm || $setting == @(mfcc|pitch)_config ]] ||
      die "--${setting//_/-} describes a model that is given by --gmm; give one, or clear this with --${setting//_/-} \"\""
  done
}

# Adds the remembered options to the given ones, and makes their paths absolute. Sets name, and command for the report.
settle_options() {
  local variable value
  name=''
  while IFS= read -rd '' variable && IFS= read -rd '' value; do
    if [[ $variable == --* ]]; then options_set "${variable#--}" "$value"; else printf -v "$variable" %s "$value"; fi
  done < <(utils/run_options.py "$1" "$(declared_options)" "${path_options[*]}" "${given_options[@]}")
  [ -n "$name" ] || exit 1
}

# Only network training can use a GPU, so no other job waits for one.
choose_dispatchers() {
  local gpu_option=' --gpu[ =]+0*[1-9][0-9]*'
  if [[ -z ${cuda_cmd:-} && $train_cmd =~ $gpu_option ]]; then cuda_cmd=$train_cmd; fi
  train_cmd=$(sed -E "s/$gpu_option//" <<<"$train_cmd")
  decode_cmd=$(sed -E "s/$gpu_option//" <<<"${decode_cmd:-$train_cmd}")
}

check_options() {
  local setting words given=()
  for setting in train_cmd decode_cmd ${cuda_cmd:+cuda_cmd}; do
    read -ra words <<<"${!setting}"
    command -v "${words[0]:-}" >/dev/null || die "$setting: there is no program '${words[0]:-}'; correct cmd.sh"
    if [[ ${words[0]##*/} == @(run|slurm).py ]]; then
      [[ ${!setting} != *[\'\"]* ]] || die "$setting is split at spaces, and its quotation marks would be passed on; remove them"
      "${words[0]}" --test-only "${words[@]:1}" JOB=1:1 test.log true || die "$setting is '${!setting}'; correct cmd.sh"
    fi
  done
  for setting in keywords feature_set dict unknown_word lang prosody pitch alignments lattices noise share_with network; do
    if [ -n "${!setting:-}" ]; then given+=("--${setting//_/-}=${!setting}"); fi
  done
  if [[ $stage -gt 0 && -f $data/train/wav.scp ]]; then given+=("--prepared=$data/train"); fi
  # After stage 3, a run has its own copy of the model.
  if [[ -n $gmm && $stage -le 3 ]]; then given+=("--gmm=$gmm"); fi
  siann-recipe check-options "${given[@]}" "${import_options[@]}" --stage-mfcc-config "$mfcc_config" -- "$job" "$language" "$method"
}

# Runs a Python stage whose workers share one model, as one job that must fit on one machine.
# Usage: python_job LOG_NAME COMMAND...
python_job() {
  local workers=$((nj < 8 ? nj : 8))
  $train_cmd --num-threads "$workers" JOB=1:1 "$exp/log/$1.log" siann-recipe "$2" --nj "$workers" "${@:3}"
  grep '^  ' "$exp/log/$1.log" | grep -v ': [0-9]* of [0-9]*$' >&2 || true
}

# Dispatchers parse their arguments again, so a user's path travels as a link with a plain name, in the stage's
# private folder.
linked() {
  mkdir -p .inputs
  ln -sfn "$2" ".inputs/$1"
  echo ".inputs/$1"
}

stage_corpus() {
  local private line
  private=$(pwd -P)
  # This stays on the submitting machine, which is the one that can download, and that runs wav.scp's commands.
  # Their relative paths, and downloads/, count from the recipe's real folder.
  cd -P .recipe || exit
  siann-recipe prepare-corpus --nj "$nj" "${more_train[@]/#/--more-train=}" ${unseen:+--unseen "$unseen"} \
    ${labels:+--labels "$labels"} ${lexicon:+--lexicon "$lexicon"} ${dictionary:+--dict "$dictionary"} \
    ${prosody:+--prosody "$prosody"} "${more_dev[@]/#/--more-dev=}" \
    "$language" "$corpus" "$private/$data" 2>&1 | while IFS= read -r line; do echo "${line//"$private/"/}" >&2; done
  cd "$private" || exit
  # On a rerun, stage 1 would find a lexicon of other words only after this stage had cleared the reports.
  if [[ -n $dictionary && -f .recipe/$exp/stages/1.json ]]; then
    stage_lang
    rm -rf "$data"/{lang,missing_words.txt}
  fi
}

stage_lang() {
  if [ -z "$dictionary" ]; then
    siann-recipe prepare-dict ${lexicon:+--lexicon "$lexicon"} "$language" "$data/dict" "${splits[@]/#/$data/}"
  fi
  if [ -n "$lang" ]; then
    cp -RL "$lang" "$data/lang"
    chmod -R u+w "$data/lang"
  else
    # Word-position marks would make the free-phone graph many times larger.
    utils/prepare_lang.sh --position-dependent-phones false "${dict:-$data/dict}" "$unknown_word" \
      "$data/local/lang" "$data/lang"
  fi
  siann-recipe check-vocabulary "$data/lang" "${dictionary:-$data/dict}" "$data/missing_words.txt" "${splits[@]/#/$data/}"
}

stage_features() {
  local split
  for split in "${splits[@]}"; do
    steps/make_mfcc.sh --nj "$nj" --cmd "$train_cmd" --mfcc-config "$mfcc_config" --pitch "$pitch" \
      --pitch-config "$pitch_config" "$data/$split" "$exp/mfcc/$split/log" "$exp/mfcc/$split"
  done
}

stage_gmm() {
  local trained=$exp/kaldi/lda
  # Kaldi warns of, and wastes time on, a model too large for its speech.
  if [ "$(wc -l <"$data/train/text")" -lt 500 ]; then gmm_size=(--leaves 300 --gaussians 1500 --mono-utterances 150); fi
  if [ -n "$gmm" ]; then
    trained=$exp/kaldi/own_ali
    import_model "${import_options[@]}" "$gmm" "$exp/kaldi/imported"
    align_split train "$gmm" "$trained"
  else
    awk '{ seconds += $2 } END { exit seconds < 30 }' "$data/train/utt2dur" ||
      die "$data/train has under 30 s of speech, too little to train on; add more, or give a trained model with --gmm"
    steps/train_gmm.sh --nj "$nj" --cmd "$train_cmd" --context "$context" --sat "$sat" "${gmm_size[@]}" \
      "$data/train" "$data/lang" "$exp/kaldi"
    if $sat; then trained=$exp/kaldi/sat; fi
  fi
  ln -s "$(basename "$trained")" "$exp/kaldi/final"
}

stage_align() {
  local split aligned
  for split in "${splits[@]}"; do
    aligned=$exp/kaldi/final
    if [ "$split" != train ]; then
      aligned=$exp/ali/$split/kaldi
      align_split "$split" "$exp/kaldi/final" "$aligned"
    fi
    steps/export_alignments.sh --cmd "$train_cmd" "$data/$split" "$data/lang" "$aligned" "$exp/ali/$split"
  done
  if [ -d "$exp/kaldi/imported" ]; then
    siann-recipe copy-model "$exp/kaldi/imported" "$exp/$kaldi_system/acoustic"
  else
    import_model --mfcc-config "$exp/mfcc/train/mfcc.conf" "$exp/kaldi/final" "$exp/gmm/acoustic"
  fi
}

# Usage: import_model [OPTION...] MODEL_DIR MODEL_FOLDER
import_model() {
  local reading=(--language "$language")
  if [ -n "$dictionary" ]; then reading=(${prosody:+--prosody "$prosody"}); fi
  siann import "${reading[@]}" --lang "$data/lang" "$@"
}

# A model that takes other features than stage 2's gets its own, from the audio. Usage: align_split SPLIT MODEL_DIR DIR
align_split() {
  local imported=$exp/kaldi/imported takes_mfccs=true
  if [ -d "$imported" ]; then takes_mfccs=$(siann-recipe takes-features "$imported" "$exp/mfcc/train"); fi
  if $takes_mfccs; then
    steps/align.sh --nj "$nj" --cmd "$train_cmd" "$data/$1" "$data/lang" "$2" "$3"
  else
    steps/align_mapped.sh --nj "$nj" --cmd "$train_cmd" "$data/$1" "$data/lang" "$2" "$imported" "$3"
  fi
}

stage_network() {
  steps/prepare_network.sh --cmd "$train_cmd" --lexicon "${lexicon:+$(linked lexicon "$lexicon")}" \
    --labels "$data/labels.tsv" --model "$exp/$kaldi_system/acoustic" \
    "$data/train" "$data/lang" "$exp/kaldi/final" "$exp/ali/train" "$exp/network/examples"
  if [ "$final" != network ]; then
    echo "  --epochs is 0, so no network is trained; the examples are there for --share-with" >&2
    return
  elif [ -z "$network" ]; then
    "$SIANN_ROOT/local/setup.sh" ${cuda_cmd:+gpu} network
    # glibc would otherwise hand each step's memory back, and fault it in again.
    local -x MALLOC_TRIM_THRESHOLD_=1000000000 MALLOC_MMAP_THRESHOLD_=1000000000
    # The checkpoint must outlive a stage that is killed, so it goes straight to the recipe's real folder.
    train_cmd=${cuda_cmd:-$train_cmd} python_job network train-network --epochs "$epochs" ${cuda_cmd:+--needs-gpu} \
      ${noise:+--noise "$(linked noise "$noise")"} \
      --checkpoint ".recipe/$exp/network/training/.checkpoint.pt" "$exp/network/training" "$exp/network/examples" \
      ${share_with:+"$(linked shared_examples "$share_with/network/examples")"}
  fi
  siann-recipe import-network "${network:-$exp}/network/training" "$exp/network/examples" \
    "$exp/$kaldi_system/acoustic" "$exp/network/acoustic"
}
