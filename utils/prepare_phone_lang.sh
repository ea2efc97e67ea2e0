#!/usr/bin/env bash
# Makes a lang directory for free-phone decoding: a flat loop, or a bigram learnt from aligned phones.
# Usage: utils/prepare_phone_lang.sh [options] LANG PHONE_LANG
#  e.g.: utils/prepare_phone_lang.sh --bigram exp/tri_ali/phones.ctm data/lang data/lang_phones
set -euo pipefail
bigram=  # a phone CTM to count phone pairs in
arguments=2
. utils/parse_options.sh
lang=$1 dir=$2
. utils/outputs.sh

keep_apart "$dir" "$lang"
make_scratch "$dir"
siann-recipe write-phone-loop ${bigram:+--bigram "$bigram"} "$lang" "$scratch"
mkdir "$scratch/phones"
cp "$lang/phones.txt" "$scratch"
cp "$lang/phones/disambig.int" "$scratch/phones"
fstcompile --isymbols="$lang/phones.txt" --osymbols="$scratch/words.txt" "$scratch/L_disambig.txt" |
  fstarcsort --sort_type=olabel >"$scratch/L_disambig.fst"
fstcompile --isymbols="$scratch/words.txt" --osymbols="$scratch/words.txt" "$scratch/G.txt" | fstarcsort >"$scratch/G.fst"
publish_scratch "$dir"
