#!/usr/bin/env bash
# Makes a lang directory from a dict directory.
# Usage: utils/prepare_lang.sh [options] DICT UNKNOWN_WORD TMP_DIR LANG
#  e.g.: utils/prepare_lang.sh data/dict "<unk>" data/local/lang data/lang
set -euo pipefail
position_dependent_phones=true  # mark phones with _B, _I, _E and _S
arguments=4
declare -A refusals=([3]="the arguments are Kaldi's: DICT UNKNOWN_WORD TMP_DIR LANG; add data/local/lang before the last")
. utils/parse_options.sh
lang=$4
. utils/outputs.sh

make_scratch "$lang"
siann-recipe write-lang --position-dependent "$position_dependent_phones" "$1" "$2" "$scratch"
for name in L L_disambig; do
  fstcompile --isymbols="$scratch/phones.txt" --osymbols="$scratch/words.txt" "$scratch/$name.txt" |
    fstarcsort --sort_type=olabel >"$scratch/$name.fst"
  rm "$scratch/$name.txt"
done
publish_scratch "$lang" phones/word_boundary.{txt,int}
