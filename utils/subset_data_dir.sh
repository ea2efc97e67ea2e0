#!/usr/bin/env bash
# Takes COUNT utterances, evenly spread over a data directory.
# Usage: utils/subset_data_dir.sh [options] DATA COUNT SUBSET
#  e.g.: utils/subset_data_dir.sh --shortest true data/train 500 data/train_short
set -euo pipefail
shortest=false  # choose among the short utterances; needs utt2dur
arguments=3
. utils/parse_options.sh
. utils/outputs.sh

keep_apart "$3" "$1"
make_scratch "$3"
siann-recipe subset-data --shortest "$shortest" "$1" "$2" "$scratch"
publish_scratch "$3" segments feats.scp cmvn.scp utt2dur spk2gender reco2file_and_channel
