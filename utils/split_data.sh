#!/usr/bin/env bash
# Splits a data directory by speaker into DATA/split<N>/<j>, and prints N: at most the number of speakers.
# Usage: utils/split_data.sh DATA JOBS
#  e.g.: utils/split_data.sh data/train 4
set -euo pipefail
arguments=2
. utils/parse_options.sh

siann-recipe split-data "$1" "$2"
