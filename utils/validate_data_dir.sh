#!/usr/bin/env bash
# Checks that a data directory's tables are sorted and agree. `siann validate` checks its audio and words.
# Usage: utils/validate_data_dir.sh [options] DATA
#  e.g.: utils/validate_data_dir.sh --no-feats data/train
set -euo pipefail
no_feats=false     # it need have no feats.scp
no_text=false      # it need have no text
no_spk_sort=false  # its ids need not sort as their speakers do
non_print=false    # its text may hold unprintable characters
flags="no-feats no-text no-spk-sort non-print"
arguments=1
declare -A refusals=([no-wav]="siann's scripts read wav.scp in every data directory")
# Kaldi's script also takes its options after the directory.
if [[ $# -gt 1 && $1 != -* ]]; then set -- "${@:2}" "$1"; fi
. utils/parse_options.sh
. utils/find_programs.sh

siann-recipe validate-data --no-feats "$no_feats" --no-text "$no_text" --no-spk-sort "$no_spk_sort" \
  --non-print "$non_print" -- "$1"
