#!/usr/bin/env bash
# Trains monophones from a flat start, on CMVN and deltas. A few hundred short utterances are enough.
# Usage: steps/train_mono.sh [options] DATA LANG DIR
#  e.g.: steps/train_mono.sh data/train_short data/lang exp/mono
set -euo pipefail
nj=2
cmd=run.py
iterations=18
gaussians=700
arguments=3
. utils/parse_options.sh
data=$1 lang=$2 dir=$3
. steps/gmm_common.sh

before_iteration() {
  if (($1 <= 8 || $1 % 2 == 0)); then align "$dir/final.mdl" $(($1 <= 2 ? 6 : 10)); fi
}

start_step
write_features "$(model_features "$dir")"
one_job init gmm-init-mono --shared-phones="$lang/phones/sets.int" --train-feats="ark:$dir/tmp/feats.1.ark" \
  "$lang/topo" "$(feat-to-dim --print-args=false "ark:$dir/tmp/feats.1.ark" -)" "$dir/final.mdl" "$dir/tree"
compile_graphs
each_job flat_start align-equal-compiled "ark:$dir/tmp/graphs.JOB" "$feats" "${write_ali[@]}"
reestimate 0 --min-gaussian-occupancy=3
train_iterations 0
finish_step
