#!/usr/bin/env bash
# Makes a lang directory for free-phone decoding: a flat loop, or a bigram learnt from aligned phones.
# Usage: utils/prepare_phone_lang.sh [options] LANG PHONE_LANG
#  e.g.: utils/prepare_phone_lang.sh --bigram exp/tri_ali/phones.ctm data/lang data/lang_phones
set -euo pipefail
bigram=  # a phone CTM to count phone pairs in
arguments=2
. utils/parse_options.sh
lang=$1 dir=$2

mkdir -p "$dir/phones"
cp "$lang/phones.txt" "$dir"
cp "$lang/phones/disambig.int" "$dir/phones"
siann-recipe write-phone-loop ${bigram:+--bigram "$bigram"} "$lang" "$dir"
fstcompile --isymbols="$dir/phones.txt" --osymbols="$dir/words.txt" "$dir/L_disambig.txt" |
  fstarcsort --sort_type=olabel >"$dir/L_disambig.fst"
fstcompile --isymbols="$dir/words.txt" --osymbols="$dir/words.txt" "$dir/G.txt" | fstarcsort >"$dir/G.fst"
