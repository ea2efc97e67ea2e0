#!/usr/bin/env bash
# Takes COUNT utterances, evenly spread over a data directory.
# Usage: utils/subset_data_dir.sh [options] DATA COUNT SUBSET
#  e.g.: utils/subset_data_dir.sh --shortest true data/train 500 data/train_short
set -euo pipefail
shortest=false  # choose among the short utterances; needs utt2dur
arguments=3
. utils/parse_options.sh

siann-recipe subset-data --shortest "$shortest" "$1" "$2" "$3"
