#!/usr/bin/env bash
# Trains context-dependent phones on CMVN and deltas.
# Usage: steps/train_deltas.sh [options] DATA LANG ALIGNMENTS DIR
#  e.g.: steps/train_deltas.sh data/train data/lang exp/mono_ali exp/deltas
set -euo pipefail
cmd=run.py
context=triphone  # or biphone, for right-context biphones
leaves=800
gaussians=4000
iterations=6
arguments=4
. utils/parse_options.sh
data=$1 lang=$2 source=$3 dir=$4
. steps/gmm_common.sh

before_iteration() {
  if (($1 == (iterations + 1) / 2 + 1)); then align "$dir/final.mdl"; fi
}

start_from_alignments "$source"
write_features "$(model_features "$dir")"
build_tree "$source/final.mdl"
compile_graphs
train_iterations "$leaves"
finish_step
