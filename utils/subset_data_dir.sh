#!/usr/bin/env bash
# Takes COUNT utterances of a data directory, or all if it has fewer. By default they are evenly spread.
# Usage: utils/subset_data_dir.sh [option] DATA COUNT SUBSET
#        utils/subset_data_dir.sh --utt-list|--spk-list FILE DATA SUBSET
#  e.g.: utils/subset_data_dir.sh --shortest data/train 500 data/train_500short
# shellcheck disable=SC2034,SC2154  # The choice is read from given_options.
set -euo pipefail
first=false
last=false
shortest=false
short=false     # spread over the utterances of up to 8 s, which makes better monophones than the shortest
speakers=false  # whole speakers, until there are COUNT utterances
per_spk=false   # COUNT of each speaker
utt_list=       # the utterances that begin this file's lines
spk_list=       # the speakers that do
flags="first last shortest short speakers per-spk"
arguments=2-3
printf -v typed " %s " "$*"
. utils/parse_options.sh
. utils/outputs.sh
data=$1 subset=${*: -1}

[[ $typed != *" --shortest"[\ =]"true "* ]] || die "write --short for what --shortest true chose, or --shortest for Kaldi's choice"
mapfile -t choices < <(printf '%s\n' "${given_options[@]}" | sed '/=false$/d; /=$/d; /^$/d; s/=.*//')
[ "${#choices[@]}" -le 1 ] || die "--${choices[0]} and --${choices[1]} choose differently; give one"
case ${choices[0]:=spread}:$# in
  utt-list:2) command=(subset-listed -- id "$utt_list" "$data") ;;
  spk-list:2) command=(subset-listed -- speaker "$spk_list" "$data") ;;
  *-list:3) die "a list takes the place of COUNT; give only DATA and SUBSET" ;;
  *:2) die "expected DATA, COUNT and SUBSET after the option" ;;
  *) command=(subset-data -- "${choices[0]}" "$data" "$2") ;;
esac
keep_apart "$subset" "$data"
make_scratch "$subset"
siann-recipe "${command[@]}" "$scratch"
publish_scratch "$subset" text segments {feats,cmvn,vad}.scp utt2{dur,num_frames,lang,uniq,warp} spk2{gender,warp} \
  reco2{dur,file_and_channel} frame_shift
