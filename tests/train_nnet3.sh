#!/usr/bin/env bash
# Trains a tiny nnet3 or chain model with Kaldi's programs alone, and leaves DIR as a stock recipe leaves its folder.
#   chain: 40 MFCCs, online CMVN and i-vectors, a left-biphone tree, one output in three frames
#   nnet3: 8 kHz filterbanks with pitch, CMVN by speaker, a recurrent layer, priors
# Usage: tests/train_nnet3.sh chain|nnet3 DATA LANG GMM_ALIGNMENTS DIR
set -euo pipefail
kind=$1 data=$(realpath "$2") lang=$(realpath "$3") gmm=$(realpath "$4") top=$5
width=${WIDTH:-96} epochs=${EPOCHS:-4} leaves=${LEAVES:-200}
alignments="ark:gunzip -c '$gmm'/ali.*.gz |"

# Usage: affine NAME INPUT INPUT_DIM OUTPUT_DIM [OPTIONS]
affine() {
  echo "component name=$1 type=NaturalGradientAffineComponent input-dim=$3 output-dim=$4 max-change=0.75" \
    "rank-in=10 rank-out=20 ${5:-}"
  echo "component-node name=$1 component=$1 input=$2"
}

# Usage: unit NAME INPUT TYPE [OPTIONS]
unit() {
  echo "component name=$1 type=${3}Component ${4:-dim=$width}"
  echo "component-node name=$1 component=$1 input=$2"
}

# Usage: layer NAME INPUT INPUT_DIM
layer() {
  affine "$1.affine" "$2" "$3" "$width"
  unit "$1.relu" "$1.affine" RectifiedLinear
  unit "$1" "$1.relu" BatchNorm
}

# Usage: output NAME INPUT [log-softmax]
output() {
  affine "$1.affine" "$2" "$width" "$pdfs" "param-stddev=0 bias-stddev=0"
  if [ -n "${3:-}" ]; then unit "$1.log-softmax" "$1.affine" LogSoftmax "dim=$pdfs"; fi
  echo "output-node name=$1 input=$1.${3:-affine}"
}

# Usage: spliced NODE OFFSET
spliced() { echo "Offset($1,-$2),$1,Offset($1,$2)"; }

# Kaldi seeds its shuffles from the machine, so no two runs would give one model. It shuffles the gaps between
# an utterance's chunks too, so each utterance is cut to whole chunks of 30 frames.
cut_to_chunks() {
  feat-to-len ark:input.ark ark,t:- | awk '{print $1, $1, 0, ($2 - $2 % 30) / 100 + 0.001}' >segments
  extract-feature-segments --snip-edges=false ark:input.ark segments ark:chunks.ark
}

# Usage: shuffled_egs SEED
shuffled_egs() {
  awk -v state="$1" '{state = (state * 16807 + 1) % 2147483647; print state, $0}' egs.scp | sort -n | cut -d ' ' -f 2-
}

count_pdfs() { pdfs=$(tree-info "$1" | sed -n 's/^num-pdfs //p'); }

train_extractor() {
  local spliced="ark:splice-feats --left-context=3 --right-context=3 ark:feats.ark ark:- |" projected normalised
  mkdir -p "$extractor" "$ivectors/conf"
  cp conf/online_cmvn.conf "$extractor"
  echo "--left-context=3 --right-context=3" >"$extractor/splice_opts"
  matrix-sum --binary=false ark:cmvn.ark "$extractor/global_cmvn.stats"
  est-pca --dim=20 --normalize-variance=true --normalize-mean=true "$spliced subsample-feats --n=9 ark:- ark:- |" \
    "$extractor/final.mat"
  projected="transform-feats $extractor/final.mat ark:- ark:- | subsample-feats --n=4 ark:- ark:- |"
  normalised="ark:apply-cmvn-online $extractor/global_cmvn.stats ark:feats.ark ark:- |"
  normalised+=" splice-feats --left-context=3 --right-context=3 ark:- ark:- | $projected"
  gmm-global-init-from-feats --num-threads=1 --num-gauss=16 --num-iters=5 "$normalised" "$extractor/final.dubm"
  ivector-extractor-init --ivector-dim=10 --use-weights=false "gmm-global-to-fgmm $extractor/final.dubm - |" 0.ie
  gmm-global-get-post --n=5 "$extractor/final.dubm" "$normalised" ark:posteriors
  ivector-extractor-acc-stats --num-threads=1 0.ie "$spliced $projected" ark:posteriors stats
  ivector-extractor-est --num-threads=1 0.ie stats "$extractor/final.ie"
  md5sum <"$extractor/final.ie" | cut -d ' ' -f 1 >"$extractor/final.ie.id"
  extraction_config "$extractor" "$ivectors/conf" 0
  echo 10 >"$ivectors/ivector_period"
  cp "$extractor/final.ie.id" "$ivectors"
  # A recipe also cuts its speakers into pairs of utterances, for the variety.
  awk '{for (i = 2; i <= NF; i += 2) print $1 "-" i, $i, $(i + 1)}' "$data/spk2utt" |
    ivector-extract-online2 --num-threads=1 --config="$ivectors/conf/ivector_extractor.conf" ark:- ark:feats.ark ark:ivectors.ark
}

# Usage: extraction_config EXTRACTOR CONF_DIR MAX_COUNT
extraction_config() {
  cp conf/online_cmvn.conf "$2"
  tr ' ' '\n' <"$1/splice_opts" >"$2/splice.conf"
  printf -- '--%s\n' "cmvn-config=$2/online_cmvn.conf" ivector-period=10 "splice-config=$2/splice.conf" \
    "lda-matrix=$1/final.mat" "global-cmvn-stats=$1/global_cmvn.stats" "diag-ubm=$1/final.dubm" \
    "ivector-extractor=$1/final.ie" num-gselect=5 min-post=0.025 posterior-scale=0.1 max-remembered-frames=1000 \
    "max-count=$3" >"$2/ivector_extractor.conf"
}

build_chain_tree() {
  local context=(--context-width=2 --central-position=1) topo=data/lang_chain/topo
  mkdir -p "$tree"
  cp -RL "$lang" data/lang_chain
  cat >"$topo" <<TOPOLOGY
<Topology> <TopologyEntry> <ForPhones> $(sort -n "$lang"/phones/{,non}silence.int | xargs) </ForPhones>
<State> 0 <ForwardPdfClass> 0 <SelfLoopPdfClass> 1 <Transition> 0 0.5 <Transition> 1 0.5 </State>
<State> 1 </State> </TopologyEntry> </Topology>
TOPOLOGY
  gmm-init-mono --shared-phones="$lang/phones/sets.int" "$topo" 1 mono.mdl mono.tree
  convert-ali --frame-subsampling-factor=3 "$gmm/final.mdl" mono.mdl mono.tree "$alignments" ark:- |
    acc-tree-stats "${context[@]}" --ci-phones="$(cat "$lang/phones/context_indep.csl")" mono.mdl \
      "ark:select-feats 0-12 ark:input.ark ark:- | subsample-feats --n=3 ark:- ark:- |" ark:- stats
  cluster-phones "${context[@]}" --pdf-class-list=0 stats "$lang/phones/sets.int" questions
  compile-questions "${context[@]}" "$topo" questions compiled_questions
  build-tree "${context[@]}" --max-leaves="$leaves" --thresh=10 --cluster-thresh=0 \
    stats "$lang/phones/roots.int" compiled_questions "$topo" "$tree/tree"
  gmm-init-model "$tree/tree" stats "$topo" "$tree/final.mdl"
  cp "$lang/phones.txt" "$tree"
}

train_chain() {
  local dir=exp/chain/tdnn1a_sp tree=exp/chain/tree_sp extractor=exp/nnet3/extractor ivectors=exp/nnet3/ivectors_train_hires
  local online
  build_features ark:base.ark
  train_extractor
  mkdir -p "$dir"
  echo --config=conf/online_cmvn.conf >"$dir/cmvn_opts"
  touch "$dir/online_cmvn"
  cp "$extractor"/{global_cmvn.stats,final.ie.id} "$dir"
  apply-cmvn-online --spk2utt="ark:$data/spk2utt" "$dir/global_cmvn.stats" ark:feats.ark ark:input.ark
  build_chain_tree
  cp "$tree"/{tree,phones.txt} "$dir"
  count_pdfs "$dir/tree"
  echo 3 >"$dir/frame_subsampling_factor"
  copy-transition-model "$tree/final.mdl" "$dir/0.trans_mdl"
  ali-to-phones "$gmm/final.mdl" "$alignments" ark:- |
    chain-est-phone-lm --ngram-order=2 --no-prune-ngram-order=2 --num-extra-lm-states=0 ark:- "$dir/phone_lm.fst"
  chain-make-den-fst "$dir"/{tree,0.trans_mdl,phone_lm.fst,den.fst,normalization.fst}
  {
    printf 'input-node name=%s\n' "ivector dim=10" "input dim=40"
    unit scaled input BatchNorm dim=40
    layer tdnn1 "Append($(spliced scaled 1),Scale(0.2,ReplaceIndex(ivector,t,0)))" 130
    layer tdnn2 "Append($(spliced tdnn1 3))" $((3 * width))
    unit dropout tdnn2 GeneralDropout "dim=$width dropout-proportion=0.1 continuous=true"
    layer tdnn3 "Append($(spliced dropout 3))" $((3 * width))
    output output tdnn3
    output output-xent tdnn3 log-softmax
  } | nnet3-init - 0.raw
  cut_to_chunks
  ali-to-phones --write-lengths=true "$gmm/final.mdl" "$alignments" ark,t:- |
    awk '{left = 0; for (i = 3; i <= NF; i += 3) left += $i; left -= left % 30; printf "%s", $1
      for (i = 3; left > 0; i += 3) {n = left - $i < 3 ? left : $i; printf "%s %s %d", (i > 3 ? " ;" : ""), $(i - 1), n; left -= n}
      print ""}' |
    chain-get-supervision --frame-subsampling-factor=3 --left-tolerance=2 --right-tolerance=2 "$dir"/{tree,0.trans_mdl} ark:- ark:- |
    nnet3-chain-get-egs --frame-subsampling-factor=3 --left-context=8 --right-context=8 --num-frames=30 \
      --online-ivectors=ark:ivectors.ark --online-ivector-period=10 "$dir/normalization.fst" ark:chunks.ark ark:- ark,scp:egs,egs.scp
  for ((epoch = 0; epoch < epochs; epoch++)); do
    shuffled_egs $epoch | nnet3-chain-copy-egs --frame-shift=$((epoch % 3 - 1)) scp:- ark:- |
      nnet3-chain-merge-egs --minibatch-size=16 ark:- ark:- |
      nnet3-chain-train --use-gpu=no --xent-regularize=0.1 --leaky-hmm-coefficient=0.1 --l2-regularize=0.0005 \
        "nnet3-copy --learning-rate=$((4000 / (1 + epoch)))e-6 $epoch.raw - |" "$dir/den.fst" ark:- $((epoch + 1)).raw
  done
  nnet3-am-init "$dir/0.trans_mdl" "$epochs.raw" "$dir/final.mdl"

  # An online directory's configuration has absolute paths, which are those of the machine that made it.
  online=${dir}_online
  mkdir -p "$online"/{conf,ivector_extractor}
  cp "$dir"/{final.mdl,tree,phones.txt,frame_subsampling_factor,online_cmvn,global_cmvn.stats} "$online"
  cp "$extractor"/{final.{mat,ie,dubm},global_cmvn.stats,splice_opts,online_cmvn.conf} "$online/ivector_extractor"
  cp conf/mfcc_hires.conf "$online/conf/mfcc.conf"
  extraction_config "$online/ivector_extractor" "$online/conf" 100
  printf -- '--%s\n' feature-type=mfcc "mfcc-config=$online/conf/mfcc.conf" \
    "ivector-extraction-config=$online/conf/ivector_extractor.conf" endpoint.silence-phones=1:2 \
    "cmvn-config=$online/conf/online_cmvn.conf" "global-cmvn-stats=$online/global_cmvn.stats" >"$online/conf/online.conf"
  sed -i "s|=exp/|=/export/s5/exp/|" "$online"/conf/{online,ivector_extractor}.conf
}

train_nnet3() {
  local dir=exp/nnet3/rnn1a
  build_features "ark:paste-feats --length-tolerance=2 ark:base.ark ark:pitch.ark ark:- |"
  mkdir -p "$dir"
  echo "--norm-means=true --norm-vars=false" >"$dir/cmvn_opts"
  apply-cmvn --utt2spk="ark:$data/utt2spk" ark:cmvn.ark ark:feats.ark ark:input.ark
  cp "$gmm/tree" "$lang/phones.txt" "$dir"
  count_pdfs "$dir/tree"
  {
    echo "input-node name=input dim=27"
    unit scaled input BatchNorm dim=27
    layer tdnn1 "Append($(spliced scaled 2))" 81
    affine rnn.affine "Append(tdnn1,Offset(tdnn1,3),IfDefined(Offset(rnn,-3)))" $((3 * width)) "$width"
    unit rnn rnn.affine Tanh
    output output rnn log-softmax
  } | nnet3-init - 0.raw
  cut_to_chunks
  ali-to-pdf "$gmm/final.mdl" "$alignments" ark,t:- | awk '{NF -= (NF - 1) % 30; print}' >pdfs.ark
  # The network's own context is 2 and 5. The rest is for the recurrence to settle.
  nnet3-get-egs --num-pdfs="$pdfs" --left-context=11 --right-context=5 --num-frames=30 ark:chunks.ark \
    "ark:ali-to-post ark:pdfs.ark ark:- |" ark,scp:egs,egs.scp
  for ((epoch = 0; epoch < (epochs + 1) / 2; epoch++)); do
    shuffled_egs $epoch | nnet3-merge-egs --minibatch-size=16 scp:- ark:- |
      nnet3-train --use-gpu=no "nnet3-copy --learning-rate=$((3000 / (1 + epoch)))e-6 $epoch.raw - |" ark:- $((epoch + 1)).raw
  done
  # As in stock recipes, the priors are the network's mean posteriors.
  nnet3-merge-egs ark:egs ark:- |
    nnet3-compute-from-egs --use-gpu=no --apply-exp=true "$epoch.raw" ark:- ark:- | matrix-sum-rows ark:- ark:- |
    vector-sum ark:- counts
  nnet3-am-init "$gmm/final.mdl" "$epoch.raw" - | nnet3-am-adjust-priors - counts "$dir/final.mdl"
}

build_features() {
  copy-feats "$1" ark:feats.ark
  compute-cmvn-stats --spk2utt="ark:$data/spk2utt" ark:feats.ark ark:cmvn.ark
}

mkdir -p "$top"/{conf,data}
cp -RL "$lang" "$top/data/lang"
echo "--use-energy=false  # only non-default option." >"$top/conf/mfcc.conf"
# The paths in wav.scp count from here.
if [ "$kind" = chain ]; then
  printf -- '--%s\n' use-energy=false num-mel-bins=40 num-ceps=40 "low-freq=20  # Hz" high-freq=-400 dither=0 >"$top/conf/mfcc_hires.conf"
  echo "# apply-cmvn-online keeps its defaults" >"$top/conf/online_cmvn.conf"
  compute-mfcc-feats --config="$top/conf/mfcc_hires.conf" "scp:$data/wav.scp" "ark:$top/base.ark"
else
  printf -- '--%s\n' sample-frequency=8000 num-mel-bins=24 dither=0 >"$top/conf/fbank.conf"
  echo --sample-frequency=8000 >"$top/conf/pitch.conf"
  awk '{print $1, "sox -D", $2, "-r 8000 -t wav - |"}' "$data/wav.scp" | wav-copy scp:- "ark:$top/audio.ark"
  compute-fbank-feats --config="$top/conf/fbank.conf" "ark:$top/audio.ark" "ark:$top/base.ark"
  compute-kaldi-pitch-feats --config="$top/conf/pitch.conf" "ark:$top/audio.ark" ark:- |
    process-kaldi-pitch-feats ark:- "ark:$top/pitch.ark"
fi
cd "$top"
"train_$kind"
find . -maxdepth 1 -type f -delete
