#!/usr/bin/env bash
# Trains monophones from a flat start, on CMVN and deltas. A thousand or two varied utterances are enough.
# Usage: steps/train_mono.sh [options] DATA LANG DIR
#  e.g.: steps/train_mono.sh data/train_1k data/lang exp/mono
set -euo pipefail
. steps/training_options.sh
nj=2
num_iters=20
totgauss=700
initial_beam=6.0  # of the first iteration
regular_beam=     # of the others; by default 6, and 10 in the last
cmvn_opts=        # for apply-cmvn
delta_opts=       # for add-deltas
arguments=3
refusals+=([gaussians]="it is now --totgauss, as in Kaldi")
. utils/parse_options.sh
data=$1 lang=$2 dir=$3
. steps/gmm_common.sh

settle_schedule 40
settle_list realign_iters {1..8} "$(seq -s ' ' 10 2 "$num_iters")"

before_iteration() {
  if (($1 == num_iters)); then
    write_features "$(model_features "$dir")"
    align "$dir/final.mdl" "${regular_beam:-10}"
  elif is_among "$1" "$realign_iters"; then
    if (($1 == 1)); then align "$dir/final.mdl" "$initial_beam"; else align "$dir/final.mdl" "${regular_beam:-6}"; fi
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
