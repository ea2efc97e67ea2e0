#!/usr/bin/env bash
# Writes a sorted, consistent copy of a data directory, and lists what it left out.
# Usage: utils/fix_data_dir.sh DATA COPY
#  e.g.: utils/fix_data_dir.sh ~/corpus data/train
set -euo pipefail
arguments=2
. utils/parse_options.sh

siann-recipe fix-data "$1" "$2"
