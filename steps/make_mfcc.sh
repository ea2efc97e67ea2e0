#!/usr/bin/env bash
# Computes MFCCs and each speaker's CMVN statistics, and adds feats.scp, cmvn.scp and utt2dur to a data directory.
# Usage: steps/make_mfcc.sh [options] DATA FEATURE_DIR
#  e.g.: steps/make_mfcc.sh --nj 4 data/train exp/mfcc/train
set -euo pipefail
nj=2
cmd=run.py
mfcc_config=conf/mfcc.conf
pitch=false    # append Kaldi's three pitch features
pitch_config=  # options for compute-kaldi-pitch-feats
arguments=3
. utils/parse_options.sh
data=$1 dir=$3
. utils/outputs.sh

keep_apart "$dir" "$data"
mfcc_options=$(siann-recipe feature-options compute-mfcc-feats "$mfcc_config")
pitch_options=${pitch_config:+$(siann-recipe feature-options compute-kaldi-pitch-feats "$pitch_config")}
outputs "$dir" {mfcc,pitch}.conf feats.JOB.{ark,scp} cmvn.{ark,scp} failed.txt log/mfcc.JOB.log
outputs "$data" feats.scp cmvn.scp utt2dur
echo "$mfcc_options" >"$dir/mfcc.conf"
nj=$(utils/split_data.sh "$data" "$nj")

# Kaldi's own reader skips 24-bit, float and wrong-rate files without failing, and hears one channel of two.
audio="ark:siann-recipe wav-archive --mfcc-config $dir/mfcc.conf $data/split$nj/JOB |"
output=ark,scp:$dir/feats.JOB.ark,$dir/feats.JOB.scp
if $pitch; then
  echo "$pitch_options" >"$dir/pitch.conf"
  $cmd JOB=1:"$nj" "$dir/log/mfcc.JOB.log" \
    compute-mfcc-feats --config="$dir/mfcc.conf" "$audio" ark:- \| paste-feats --length-tolerance=2 ark:- \
    "ark,s,cs:${audio#ark:} compute-kaldi-pitch-feats --config=$dir/pitch.conf ark:- ark:- | process-kaldi-pitch-feats ark:- ark:- |" \
    "$output"
else
  $cmd JOB=1:"$nj" "$dir/log/mfcc.JOB.log" compute-mfcc-feats --config="$dir/mfcc.conf" "$audio" "$output"
fi
siann-recipe gather-features "$data" "$dir"
$cmd "$dir/log/cmvn.log" \
  compute-cmvn-stats --spk2utt="ark:$data/spk2utt" "scp:$data/feats.scp" "ark,scp:$dir/cmvn.ark,$dir/cmvn.scp"
cp "$dir/cmvn.scp" "$data/cmvn.scp"
