#!/usr/bin/env bash
# Writes the alignments of a directory as words.ctm, phones.ctm and one TextGrid for each recording.
# Usage: steps/export_alignments.sh [options] DATA LANG ALIGNMENTS DIR
#  e.g.: steps/export_alignments.sh data/test data/lang exp/sat_ali_test exp/ctm/test
set -euo pipefail
cmd=run.py
arguments=4
. utils/parse_options.sh
data=$1 lang=$2 source=$3 dir=$4
. utils/outputs.sh

nj=$(utils/split_data.sh "$data" "$(cat "$source/num_jobs")")
mapfile -t grids < <(sed 's/[[:space:]].*//; s/%/%25/g; s|/|%2F|g; s/\\/%5C/g; s|.*|textgrids/&.TextGrid|' "$data"/split"$nj"/*/wav.scp)
outputs "$dir" {words,phones}.ctm failed.txt tmp/words.JOB log/ctm.JOB.log "${grids[@]}"
mkdir -p "$dir/tmp"
make_scratch "$dir"
# Every job gets every transcript, so it does not matter where the aligner cut the data.
$cmd "$dir/log/text.log" siann-recipe number-text "$lang" "$data" \| sort \> "$scratch/text"
$cmd JOB=1:"$nj" "$dir/log/ctm.JOB.log" \
  linear-to-nbest "ark:gunzip -c $source/ali.JOB.gz |" "ark,s,cs:$scratch/text" "" "" ark:- \| \
  lattice-align-words-lexicon "$lang/phones/align_lexicon.int" "$source/final.mdl" ark:- ark:- \| \
  lattice-1best ark:- ark:- \| nbest-to-prons --print-lengths-per-phone=true "$source/final.mdl" ark:- "$dir/tmp/words.JOB"
siann-recipe write-alignments "$data" "$lang" "$source" "$dir"
for ((job = 1; job <= nj; job++)); do rm "$dir/tmp/words.$job"; done
rmdir "$dir/tmp" 2>/dev/null || true
