#!/usr/bin/env bash
# Trains context-dependent phones on spliced features, reduced by LDA and decorrelated by MLLT.
# Usage: steps/train_lda_mllt.sh [options] LEAVES GAUSSIANS DATA LANG ALIGNMENTS DIR
#  e.g.: steps/train_lda_mllt.sh 2500 15000 data/train data/lang exp/tri1_ali exp/tri2
set -euo pipefail
. steps/tree_options.sh
num_iters=10
mllt_iters=auto  # the iterations that update MLLT
dim=40
cmvn_opts=       # for apply-cmvn
splice_opts=     # for splice-feats, which takes four frames on each side by default
. utils/parse_options.sh
leaves=$1 totgauss=$2 data=$3 lang=$4 source=$5 dir=$6
. steps/gmm_common.sh

settle_schedule 35
settle_list realign_iters $((num_iters * 2 / 3 + 1))
settle_list mllt_iters 2 3 4

update_mllt() {
  each_job mllt_stats gmm-acc-mllt --rand-prune=8 "$dir/final.mdl" "$feats" "$(speech_posteriors "$dir/final.mdl")" \
    "$scratch/mllt.JOB"
  one_job mllt est-mllt "$scratch/rotation" "$scratch/mllt.*" \&\& \
    gmm-transform-means "$scratch/rotation" "$dir/final.mdl" "$dir/final.mdl" \&\& \
    compose-transforms "$scratch/rotation" "$dir/final.mat" "$dir/final.mat"
  write_features "$(model_features "$dir")"
}

before_iteration() {
  if is_among "$1" "$mllt_iters"; then update_mllt; fi
  if is_among "$1" "$realign_iters"; then align "$dir/final.mdl" "$beam"; fi
}

start_from_alignments "$source"
echo "$splice_opts" >"$dir/splice_opts"
each_job lda_stats acc-lda --rand-prune=4 "$source/final.mdl" "$(input_features splice "$dir")" \
  "$(speech_posteriors "$source/final.mdl")" "$scratch/lda.JOB"
one_job lda est-lda --dim="$dim" --write-full-matrix="$dir/full.mat" "$dir/final.mat" "$scratch/lda.*"
write_features "$(model_features "$dir")"
build_tree "$source/final.mdl"
compile_graphs
train_iterations "$leaves"
finish_step
