#!/usr/bin/env bash
# Splits a data directory by speaker into DATA/split<N>/<j>, and prints N: at most the number of speakers.
# Usage: utils/split_data.sh [options] DATA JOBS
#  e.g.: utils/split_data.sh data/train 4
set -euo pipefail
per_utt=false  # split by utterance, into DATA/split<N>utt/<j>
flags="per-utt"
arguments=2
. utils/parse_options.sh
. utils/find_programs.sh

siann-recipe split-data --per-utt "$per_utt" -- "$1" "$2"
