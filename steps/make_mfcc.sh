#!/usr/bin/env bash
# Computes MFCCs and each speaker's CMVN statistics, and adds feats.scp and cmvn.scp to a data directory.
# LOG_DIR is DATA/log by default, and FEATURE_DIR is DATA/data. Data directories of different names may share both.
# Usage: steps/make_mfcc.sh [options] DATA [LOG_DIR [FEATURE_DIR]]
#  e.g.: steps/make_mfcc.sh --nj 4 data/train exp/make_mfcc/train mfcc
set -euo pipefail
nj=2
cmd=run.py
mfcc_config=conf/mfcc.conf
compress=false  # keep about a byte for each value
write_utt2num_frames=true
write_utt2dur=true
pitch=false     # append Kaldi's three pitch features
pitch_config=   # options for compute-kaldi-pitch-feats
arguments=1-3
. utils/parse_options.sh
data=$1 logs=${2:-$1/log} dir=${3:-$1/data}
. utils/outputs.sh
name=$(basename "$data")
archive=raw_mfcc_$name.JOB log=make_mfcc_$name.JOB.log failed=failed_$name.txt

keep_apart "$dir" "$data"
mfcc_options=$(siann-recipe feature-options compute-mfcc-feats "$mfcc_config")
pitch_options=${pitch_config:+$(siann-recipe feature-options compute-kaldi-pitch-feats "$pitch_config")}
[ -f "$data/wav.scp" ] || die "$data has no wav.scp; \`siann prepare\` makes a data directory from a folder or table"
[[ -f $data/utt2spk && -f $data/spk2utt ]] || die "$data needs utt2spk and spk2utt; run utils/fix_data_dir.sh on it"
tables=(feats.scp cmvn.scp frame_shift utt2num_frames)
if $write_utt2dur; then tables+=(utt2dur); fi
outputs "$dir" {mfcc,pitch}.conf "$archive".{ark,scp} "$failed"
outputs "$data" "${tables[@]}" conf/{mfcc,pitch}.conf
mkdir -p "$data/conf"
# The jobs read the data directory's copies, as another data set may write to the same FEATURE_DIR.
echo "$mfcc_options" | tee "$dir/mfcc.conf" >"$data/conf/mfcc.conf"
nj=$(utils/split_data.sh "$data" "$nj")

# Kaldi's own reader skips 24-bit, float and wrong-rate files without failing, and hears one channel of two.
audio="siann-recipe wav-archive --mfcc-config $data/conf/mfcc.conf $data/split$nj/JOB |"
features=(compute-mfcc-feats --config="$data/conf/mfcc.conf")
if [ -f "$data/spk2warp" ]; then
  features+=(--vtln-map="ark:$data/spk2warp" --utt2spk="ark:$data/utt2spk")
elif [ -f "$data/utt2warp" ]; then
  features+=(--vtln-map="ark:$data/utt2warp")
fi
features+=("ark:$audio" ark:-)
if $pitch; then
  echo "$pitch_options" | tee "$dir/pitch.conf" >"$data/conf/pitch.conf"
  pitches="$audio compute-kaldi-pitch-feats --config=$data/conf/pitch.conf ark:- ark:- |"
  features+=(\| paste-feats --length-tolerance=2 ark:- "ark,s,cs:$pitches process-kaldi-pitch-feats ark:- ark:- |" ark:-)
fi
$cmd JOB=1:"$nj" "$logs/$log" "${features[@]}" \| \
  copy-feats --compress="$compress" ark:- "ark,scp:$dir/$archive.ark,$dir/$archive.scp"
siann-recipe gather-features --write-utt2num-frames "$write_utt2num_frames" --write-utt2dur "$write_utt2dur" -- \
  "$data" "$nj" "$dir/$archive.scp" "$logs/$log" "$dir/$failed" "$data/conf/mfcc.conf"

if [ -s "$dir/$failed" ]; then
  # As in Kaldi, a run.sh may lose one utterance in twenty and fix the directory next. A recipe's stages do not.
  if [ -L .recipe ] || (($(wc -l <"$dir/$failed") * 20 > $(wc -l <"$data/utt2spk"))); then
    die "mend or remove the utterances listed in $dir/$failed"
  fi
  echo "  to go on without them, run utils/fix_data_dir.sh $data" >&2
fi
steps/compute_cmvn_stats.sh --cmd "$cmd" "$data" "$logs" "$dir"
