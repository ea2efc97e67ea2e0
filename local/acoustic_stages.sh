# shellcheck shell=bash disable=SC2154,SC2034  # The recipe sets the options, and uses what is set here.
# Stages 0 to 5, which both recipes share: from a corpus to a GMM and a network, each as a model folder.

# Paths that users give are relative to where they stand; a recipe works in its own folder.
start_recipe() {
  local option index value
  # For the report: the options as given, with paths cut to their names and without those that change no result.
  command=./run.sh
  for ((index = 0; index < ${#given_options[@]}; index += 2)); do
    option=${given_options[index]} value=${given_options[index + 1]}
    if [[ $value == */exp/* ]]; then value=exp/${value##*/exp/}; elif [ -e "$value" ]; then value=$(basename "$value"); fi
    if [[ $option != *stage && $option != nj ]]; then command+=" --$option ${value//\`/}"; fi
  done
  for option in corpus more_train unseen dict lang gmm mfcc_config pitch_config alignments share_with network "$@"; do
    if [[ $option == corpus && ($corpus == demo || ($corpus =~ ^(speechocean762|tw_placenames)$ && ! -e $corpus)) ]]; then
      continue
    fi
    if [ -n "${!option}" ]; then
      [ -e "${!option}" ] || die "--${option//_/-} ${!option}: no such file or folder"
      printf -v "$option" %s "$(realpath "${!option}")"
    fi
  done
  [[ -z $gmm || -n $lang ]] || die "--gmm needs --lang, the lang directory that the model was trained with"
  cd "$recipe" || exit
  ../../local/setup.sh
  . ./path.sh
  . ./cmd.sh
  . utils/stages.sh

  # The name goes into Kaldi's command lines, so it holds nothing that a shell would read.
  name=$(basename "${name:-$corpus}" | tr -c 'A-Za-z0-9_.\200-\377\n-' _ | sed 's/^[.-]/_/; s/JOB/job/g')
  data=data/$name exp=exp/$name
  for option in corpus more_train unseen dict lang gmm alignments; do
    if [[ ${!option}/ == "$recipe/$data"/* || ${!option}/ == "$recipe/$exp"/* ]]; then
      die "--${option//_/-} lies where this run would write; choose other folders with --name"
    fi
  done
  mfcc_config=${mfcc_config:-conf/mfcc.conf}
  splits=(train dev test)
  systems=(gmm)
  if [[ $epochs -gt 0 || -n $network ]]; then systems+=(network); fi
  final=${systems[${#systems[@]} - 1]}
  # A keyword swap checks its own options at once, and should not pay for that twice.
  if [[ $stage -lt 9 || $language == en ]]; then
    siann-recipe check-options ${keywords:+--keywords "$keywords"} "$language" "$method"
  fi
  claim_folders "$data" "$exp"
}

# Runs a Python stage whose workers share one model, as one job that must fit on one machine.
# Usage: python_job LOG_NAME COMMAND...
python_job() {
  local workers=$((nj < 8 ? nj : 8))
  $train_cmd --num-threads "$workers" JOB=1:1 "$exp/log/$1.log" siann-recipe "$2" --nj "$workers" "${@:3}"
  grep '^  ' "$exp/log/$1.log" | grep -v ': [0-9]* of [0-9]*$' >&2 || true
}

# Dispatchers parse their arguments again, so a user's path travels as a link with a plain name.
linked() {
  mkdir -p "$exp/.inputs"
  ln -sfn "$2" "$exp/.inputs/$1"
  echo "$exp/.inputs/$1"
}

stage_corpus() {
  # This stays on the submitting machine, which is the one that can download, and that runs wav.scp's commands.
  siann-recipe prepare-corpus --nj "$nj" ${more_train:+--more-train "$more_train"} ${unseen:+--unseen "$unseen"} \
    ${labels:+--labels "$labels"} ${lexicon:+--lexicon "$lexicon"} ${dict:+--keep-text} ${lang:+--keep-text} \
    "$language" "$corpus" "$data"
}

stage_lang() {
  rm -rf "$data/lang"
  if [ -n "$lang" ]; then
    cp -RL "$lang" "$data/lang"
    chmod -R u+w "$data/lang"
    return
  fi
  if [ -z "$dict" ]; then
    siann-recipe prepare-dict ${lexicon:+--lexicon "$lexicon"} "$language" "$data/dict" "${splits[@]/#/$data/}"
  fi
  # Word-position marks would make the free-phone graph many times larger.
  utils/prepare_lang.sh --position-dependent-phones false "${dict:-$data/dict}" "$unknown_word" "$data/lang"
}

stage_features() {
  local split
  for split in "${splits[@]}"; do
    steps/make_mfcc.sh --nj "$nj" --cmd "$train_cmd" --mfcc-config "$mfcc_config" --pitch "$pitch" \
      --pitch-config "$pitch_config" "$data/$split" "$exp/mfcc/$split"
  done
}

stage_gmm() {
  local trained=$exp/kaldi/lda
  # Kaldi warns of, and wastes time on, a model too large for its speech.
  if [ "$(wc -l <"$data/train/text")" -lt 500 ]; then gmm_size=(--leaves 300 --gaussians 1500 --mono-utterances 150); fi
  if [ -n "$gmm" ]; then
    trained=$exp/kaldi/own_ali
    steps/align.sh --nj "$nj" --cmd "$train_cmd" "$data/train" "$data/lang" "$gmm" "$trained"
  else
    steps/train_gmm.sh --nj "$nj" --cmd "$train_cmd" --context "$context" --sat "$sat" "${gmm_size[@]}" \
      "$data/train" "$data/lang" "$exp/kaldi"
    if $sat; then trained=$exp/kaldi/sat; fi
  fi
  ln -sfn "$(basename "$trained")" "$exp/kaldi/final"
}

stage_align() {
  local split aligned
  for split in "${splits[@]}"; do
    aligned=$exp/kaldi/final
    if [ "$split" != train ]; then
      aligned=$exp/ali/$split/kaldi
      steps/align.sh --nj "$nj" --cmd "$train_cmd" "$data/$split" "$data/lang" "$exp/kaldi/final" "$aligned"
    fi
    steps/get_ctm.sh --cmd "$train_cmd" "$data/$split" "$data/lang" "$aligned" "$exp/ali/$split"
  done
  rm -f "$exp/gmm/acoustic/model.json"
  siann import --language "$language" --lang "$data/lang" --mfcc-config "$exp/mfcc/train/mfcc.conf" \
    "$exp/kaldi/final" "$exp/gmm/acoustic"
}

stage_network() {
  steps/prepare_network.sh --cmd "$train_cmd" --lexicon "${lexicon:+$(linked lexicon "$lexicon")}" \
    --labels "$data/labels.tsv" --language "$language" \
    "$data/train" "$data/lang" "$exp/kaldi/final" "$exp/ali/train" "$exp/network/examples"
  if [ "$final" = gmm ]; then
    echo "  --epochs is 0, so no network is trained; the examples are there for --share-with" >&2
    return
  elif [ -z "$network" ]; then
    ../../local/setup.sh network
    python_job network train-network --epochs "$epochs" "$exp/network/training" "$exp/network/examples" \
      ${share_with:+"$(linked shared_examples "$share_with/network/examples")"}
  fi
  siann-recipe import-network "${network:-$exp}/network/training" "$exp/network/examples" "$exp/network/acoustic"
}
