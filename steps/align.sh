#!/usr/bin/env bash
# Aligns transcripts with any GMM directory, in two passes if it is speaker-adapted.
# Usage: steps/align.sh [options] DATA LANG MODEL_DIR DIR
#  e.g.: steps/align.sh data/test data/lang exp/sat exp/sat_ali_test
set -euo pipefail
. steps/alignment_options.sh
nj=2
beam=10.0
fmllr=auto              # true or false, to adapt to each speaker or not, whatever the model
fmllr_update_type=full  # or diag, offset or none
# shellcheck disable=SC2034
use_graphs=false        # changes nothing: the graphs are always compiled from LANG
arguments=4
. utils/parse_options.sh
data=$1 lang=$2 source=$3 dir=$4
. steps/gmm_common.sh

[[ $fmllr == @(auto|true|false) ]] || die "--fmllr takes auto, true or false, not '$fmllr'"
[ -f "$source/final.mdl" ] || die "$source has no final.mdl; name a trained GMM directory"
keep_apart "$dir" "$source"
check_phones "$source"
start_step
cp "$source"/{final.mdl,tree} "$dir"
if [ -f "$source/final.occs" ]; then cp "$source/final.occs" "$dir"; fi
copy_feature_options "$source"
write_features "$(model_features "$dir")"
compile_graphs
if [[ $fmllr == true || ($fmllr == auto && -f $source/final.alimdl) ]]; then
  first_model=$dir/final.mdl
  if [ -f "$source/final.alimdl" ]; then
    first_model=$dir/final.alimdl
    cp "$source/final.alimdl" "$dir"
  fi
  align "$first_model" "$beam"
  keep_plain_features
  adapt "$first_model" "$dir/final.mdl"
fi
align "$dir/final.mdl" "$beam"
finish_step
