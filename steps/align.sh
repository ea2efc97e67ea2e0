#!/usr/bin/env bash
# Aligns transcripts with any GMM directory, in two passes if it is speaker-adapted.
# Usage: steps/align.sh [options] DATA LANG MODEL_DIR DIR
#  e.g.: steps/align.sh data/test data/lang exp/sat exp/sat_ali_test
set -euo pipefail
nj=2
cmd=run.py
arguments=4
. utils/parse_options.sh
data=$1 lang=$2 source=$3 dir=$4
. steps/gmm_common.sh

[ -f "$source/final.mdl" ] || die "$source has no final.mdl; name a trained GMM directory"
keep_apart "$dir" "$source"
if [ -f "$source/phones.txt" ] && ! cmp -s <(grep -v '^#' "$source/phones.txt") <(grep -v '^#' "$lang/phones.txt"); then
  die "$source was trained with other phones than $lang; give the lang directory that it was trained with"
fi
start_step
cp "$source"/{final.mdl,tree} "$dir"
copy_feature_options "$source"
write_features "$(model_features "$dir")"
compile_graphs
if [ -f "$source/final.alimdl" ]; then
  cp "$source/final.alimdl" "$dir"
  align "$dir/final.alimdl"
  keep_plain_features
  adapt "$dir/final.alimdl" "$dir/final.mdl"
fi
align "$dir/final.mdl"
finish_step
