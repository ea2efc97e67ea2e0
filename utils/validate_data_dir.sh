#!/usr/bin/env bash
# Lists all that is wrong with a data directory, by file and line.
# Usage: utils/validate_data_dir.sh DATA
#  e.g.: utils/validate_data_dir.sh data/train
set -euo pipefail
arguments=1
. utils/parse_options.sh

siann validate --data "$1"
