#!/usr/bin/env bash
# Trains a speaker-adapted model with fMLLR, and final.alimdl for a first pass without adaptation.
# Usage: steps/train_sat.sh [options] DATA LANG ALIGNMENTS DIR
#  e.g.: steps/train_sat.sh data/train data/lang exp/lda exp/sat
set -euo pipefail
cmd=run.py
context=triphone  # or biphone, for right-context biphones
leaves=1500
gaussians=12000
iterations=14
arguments=4
. utils/parse_options.sh
data=$1 lang=$2 source=$3 dir=$4
. steps/gmm_common.sh

before_iteration() {
  if (($1 == 4)); then adapt "$dir/final.mdl"; fi
  if (($1 == iterations / 2 || $1 == iterations - 2)); then align "$dir/final.mdl"; fi
}

start_from_alignments "$source"
copy_feature_options "$source"
write_features "$(model_features "$dir")"
keep_plain_features
adapt "$source/final.mdl"
build_tree "$source/final.mdl"
compile_graphs
train_iterations "$leaves"
each_job plain_stats gmm-acc-stats-twofeats "$dir/final.mdl" "$feats" "ark,s,cs:$scratch/plain.JOB.ark" \
  "$ali ali-to-post ark:- ark:- |" "$scratch/stats.JOB"
one_job plain_model gmm-est --remove-low-count-gaussians=false "$dir/final.mdl" "gmm-sum-accs - $scratch/stats.* |" \
  "$dir/final.alimdl"
finish_step
