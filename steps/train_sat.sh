#!/usr/bin/env bash
# Trains a speaker-adapted model with fMLLR, and final.alimdl for a first pass without adaptation.
# Usage: steps/train_sat.sh [options] LEAVES GAUSSIANS DATA LANG ALIGNMENTS DIR
#  e.g.: steps/train_sat.sh 2500 15000 data/train data/lang exp/tri2_ali exp/tri3
set -euo pipefail
. steps/tree_options.sh
num_iters=14
fmllr_iters=auto        # the iterations that estimate the transforms again
fmllr_update_type=full  # or diag, offset or none
silence_weight=0.0      # in estimating them
. utils/parse_options.sh
leaves=$1 totgauss=$2 data=$3 lang=$4 source=$5 dir=$6
. steps/gmm_common.sh

settle_schedule 35
settle_list realign_iters $((num_iters / 2)) $((num_iters - 2))
settle_list fmllr_iters 4

before_iteration() {
  if is_among "$1" "$fmllr_iters"; then adapt "$dir/final.mdl"; fi
  if is_among "$1" "$realign_iters"; then align "$dir/final.mdl" "$beam"; fi
}

start_from_alignments "$source"
copy_feature_options "$source"
write_features "$(model_features "$dir")"
keep_plain_features
if [ -f "$source/trans.1" ]; then
  each_job transforms cp "$source/trans.JOB" "$dir" \&\& "${apply_transforms[@]}"
else
  adapt "$source/final.mdl"
fi
build_tree "$source/final.mdl"
compile_graphs
train_iterations "$leaves"
each_job plain_stats gmm-acc-stats-twofeats "$dir/final.mdl" "$feats" "ark,s,cs:$scratch/plain.JOB.ark" \
  "$ali ali-to-post ark:- ark:- |" "$scratch/stats.JOB"
one_job plain_model gmm-est --remove-low-count-gaussians=false "$dir/final.mdl" "gmm-sum-accs - $scratch/stats.* |" \
  "$dir/final.alimdl"
finish_step
