#!/usr/bin/env bash
# Sorts a data directory and keeps the utterances that all its tables have; the old tables go to DATA/.backup/<n>.
# Given COPY, it writes there instead, and puts the speakers before the ids if Kaldi's order needs that.
# Usage: utils/fix_data_dir.sh [options] DATA [COPY]
#  e.g.: utils/fix_data_dir.sh data/train
set -euo pipefail
utt_extra_files=  # other tables to fix in place, whose keys are utterances
spk_extra_files=  # and those whose keys are speakers
arguments=1-2
. utils/parse_options.sh
. utils/find_programs.sh

if [ $# -eq 2 ]; then
  [ -z "$utt_extra_files$spk_extra_files" ] || die "extra files are only fixed in place; leave out COPY"
  exec siann-recipe fix-data -- "$1" "$2"
fi
# A step's results, such as feats.scp, are still the step's to replace after this.
results=$(utils/ownership.py list "$1")
siann-recipe fix-data-in-place --utt-extra-files "$utt_extra_files" --spk-extra-files "$spk_extra_files" -- "$1"
if [ -n "$results" ]; then utils/ownership.py note "$1" <<<"$results"; fi
