#!/usr/bin/env bash
# Trains monophones from a flat start, on CMVN and deltas. A thousand or two varied utterances are enough.
# Usage: steps/train_mono.sh [options] DATA LANG DIR
#  e.g.: steps/train_mono.sh data/train_1k data/lang exp/mono
set -euo pipefail
nj=2
cmd=run.py
iterations=20
gaussians=700
arguments=3
. utils/parse_options.sh
data=$1 lang=$2 dir=$3
. steps/gmm_common.sh

before_iteration() {
  if (($1 == iterations)); then
    write_features "$(model_features "$dir")"
    align "$dir/final.mdl"
  elif (($1 <= 8 || $1 % 2 == 0)); then
    align "$dir/final.mdl" 6
  fi
}

start_step
# Until the last iteration, only every other frame is used. That halves the work, and no phone can shrink to nothing.
write_features "$(model_features "$dir") subsample-feats --n=2 ark:- ark:- |"
one_job init gmm-init-mono --shared-phones="$lang/phones/sets.int" --train-feats="ark:$scratch/feats.1.ark" \
  "$lang/topo" "$(feat-to-dim --print-args=false "ark:$scratch/feats.1.ark" -)" "$dir/final.mdl" "$dir/tree"
compile_graphs
each_job flat_start align-equal-compiled "ark:$scratch/graphs.JOB" "$feats" "${write_ali[@]}"
reestimate 0 --min-gaussian-occupancy=3
train_iterations 0
finish_step
