#!/usr/bin/env bash
# Trains context-dependent phones on CMVN and deltas.
# Usage: steps/train_deltas.sh [options] LEAVES GAUSSIANS DATA LANG ALIGNMENTS DIR
#  e.g.: steps/train_deltas.sh 2000 10000 data/train data/lang exp/mono_ali exp/tri1
set -euo pipefail
. steps/tree_options.sh
num_iters=6
cmvn_opts=   # for apply-cmvn
delta_opts=  # for add-deltas
. utils/parse_options.sh
leaves=$1 totgauss=$2 data=$3 lang=$4 source=$5 dir=$6
. steps/gmm_common.sh

settle_schedule 35
settle_list realign_iters $(((num_iters + 1) / 2 + 1))

before_iteration() {
  if is_among "$1" "$realign_iters"; then align "$dir/final.mdl" "$beam"; fi
}

start_from_alignments "$source"
write_features "$(model_features "$dir")"
build_tree "$source/final.mdl"
compile_graphs
train_iterations "$leaves"
finish_step
