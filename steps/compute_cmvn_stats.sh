#!/usr/bin/env bash
# Computes each speaker's CMVN statistics, and adds cmvn.scp to a data directory. steps/make_mfcc.sh does so too.
# LOG_DIR is DATA/log by default, and CMVN_DIR is DATA/data.
# Usage: steps/compute_cmvn_stats.sh [options] DATA [LOG_DIR [CMVN_DIR]]
#  e.g.: steps/compute_cmvn_stats.sh data/train exp/make_mfcc/train mfcc
set -euo pipefail
cmd=run.py
fake=false  # write statistics that normalise nothing
fake_dims=  # or that leave these dimensions alone, as in 13:14:15
flags="fake"
arguments=1-3
declare -A refusals=([two-channel]="each speaker's statistics count all of their frames; Kaldi's script can compare channels")
. utils/parse_options.sh
data=$1 logs=${2:-$1/log} dir=${3:-$1/data}
. utils/outputs.sh
name=cmvn_$(basename "$data")

[ -f "$data/feats.scp" ] || die "$data has no features; run steps/make_mfcc.sh on it"
[ -f "$data/spk2utt" ] || die "$data has no spk2utt; run utils/fix_data_dir.sh on it"
keep_apart "$dir" "$data"
if $fake; then fake_dims=$(seq -s : 0 $(($(feat-to-dim --print-args=false "scp:$data/feats.scp" -) - 1))); fi
outputs "$dir" "$name".{ark,scp}
outputs "$data" cmvn.scp
$cmd "$logs/$name.log" compute-cmvn-stats --spk2utt="ark:$data/spk2utt" "scp:$data/feats.scp" ark:- \| \
  modify-cmvn-stats "$fake_dims" ark:- "ark,scp:$dir/$name.ark,$dir/$name.scp"
cp "$dir/$name.scp" "$data/cmvn.scp"
