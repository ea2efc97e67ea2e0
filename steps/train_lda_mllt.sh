#!/usr/bin/env bash
# Trains context-dependent phones on spliced features, reduced by LDA and decorrelated by MLLT.
# Usage: steps/train_lda_mllt.sh [options] DATA LANG ALIGNMENTS DIR
#  e.g.: steps/train_lda_mllt.sh data/train data/lang exp/deltas_ali exp/lda
set -euo pipefail
cmd=run.py
context=triphone  # or biphone, for right-context biphones
leaves=1500
gaussians=10000
iterations=10
dimension=40
splice_opts="--left-context=3 --right-context=3"
arguments=4
. utils/parse_options.sh
data=$1 lang=$2 source=$3 dir=$4
. steps/gmm_common.sh

update_mllt() {
  each_job mllt_stats gmm-acc-mllt --rand-prune=8 "$dir/final.mdl" "$feats" "$(speech_posteriors "$dir/final.mdl")" \
    "$scratch/mllt.JOB"
  one_job mllt est-mllt "$scratch/rotation" "$scratch/mllt.*" \&\& \
    gmm-transform-means "$scratch/rotation" "$dir/final.mdl" "$dir/final.mdl" \&\& \
    compose-transforms "$scratch/rotation" "$dir/final.mat" "$dir/final.mat"
  write_features "$(model_features "$dir")"
}

before_iteration() {
  if (($1 >= 2 && $1 <= 4)); then update_mllt; fi
  if (($1 == iterations * 2 / 3 + 1)); then align "$dir/final.mdl"; fi
}

start_from_alignments "$source"
echo "$splice_opts" >"$dir/splice_opts"
each_job lda_stats acc-lda --rand-prune=4 "$source/final.mdl" "$(input_features splice "$dir")" \
  "$(speech_posteriors "$source/final.mdl")" "$scratch/lda.JOB"
one_job lda est-lda --dim="$dimension" "$dir/final.mat" "$scratch/lda.*"
write_features "$(model_features "$dir")"
build_tree "$source/final.mdl"
compile_graphs
train_iterations "$leaves"
finish_step
