#!/usr/bin/env bash
# Makes a lang directory from a dict directory.
# Usage: utils/prepare_lang.sh [options] DICT UNKNOWN_WORD LANG
#  e.g.: utils/prepare_lang.sh data/dict "<unk>" data/lang
set -euo pipefail
position_dependent_phones=true  # mark phones with _B, _I, _E and _S
arguments=3
. utils/parse_options.sh
lang=$3

siann-recipe write-lang --position-dependent "$position_dependent_phones" "$1" "$2" "$lang"
for name in L L_disambig; do
  fstcompile --isymbols="$lang/phones.txt" --osymbols="$lang/words.txt" "$lang/$name.txt" |
    fstarcsort --sort_type=olabel >"$lang/$name.fst"
  rm "$lang/$name.txt"
done
