#!/usr/bin/env bash
# The whole GMM schedule: monophones and a first tree on subsets, then LDA+MLLT and, if wanted, SAT on everything.
# The last model is DIR/lda or DIR/sat, with alignments of DATA beside it.
# Usage: steps/train_gmm.sh [options] DATA LANG DIR
#  e.g.: steps/train_gmm.sh --context biphone --sat false data/train data/lang exp
set -euo pipefail
nj=2
cmd=run.py
context=triphone  # or biphone, for right-context biphones
leaves=1500
gaussians=12000
sat=true  # end with speaker-adapted training
mono_utterances=1500
deltas_utterances=1000
arguments=3
. utils/parse_options.sh
data=$1 lang=$2 dir=$3
case $context in
  triphone) context_opts="--context-width=3 --central-position=1" ;;
  biphone) context_opts="--context-width=2 --central-position=0" ;;
  *) die "--context takes triphone or biphone, not '$context'" ;;
esac
options=(--cmd "$cmd" --context-opts "$context_opts")
lda_options=("${options[@]}" --splice-opts "--left-context=3 --right-context=3")

utils/subset_data_dir.sh --short "$data" "$mono_utterances" "$dir/subsets/mono"
utils/subset_data_dir.sh "$data" "$deltas_utterances" "$dir/subsets/deltas"
steps/train_mono.sh --nj "$nj" --cmd "$cmd" "$dir/subsets/mono" "$lang" "$dir/mono"
steps/align.sh --nj "$nj" --cmd "$cmd" "$dir/subsets/deltas" "$lang" "$dir/mono" "$dir/mono_ali"
steps/train_deltas.sh "${options[@]}" $((leaves / 2)) $((gaussians / 3)) \
  "$dir/subsets/deltas" "$lang" "$dir/mono_ali" "$dir/deltas"
steps/align.sh --nj "$nj" --cmd "$cmd" "$data" "$lang" "$dir/deltas" "$dir/deltas_ali"
if $sat; then
  # This model only hands its transform and alignments on, so it can be small.
  steps/train_lda_mllt.sh "${lda_options[@]}" --num-iters 8 $((leaves * 2 / 3)) $((gaussians / 2)) \
    "$data" "$lang" "$dir/deltas_ali" "$dir/lda"
  steps/train_sat.sh "${options[@]}" "$leaves" "$gaussians" "$data" "$lang" "$dir/lda" "$dir/sat"
else
  steps/train_lda_mllt.sh "${lda_options[@]}" --num-iters 14 "$leaves" "$gaussians" \
    "$data" "$lang" "$dir/deltas_ali" "$dir/lda"
fi
