#!/usr/bin/env bash
# Makes a lang directory from a dict directory, with its pronunciation and silence probabilities if it has any.
# Nothing is written to TMP_DIR.
# Usage: utils/prepare_lang.sh [options] DICT UNKNOWN_WORD TMP_DIR LANG
#  e.g.: utils/prepare_lang.sh data/dict "<unk>" data/local/lang data/lang
set -euo pipefail
position_dependent_phones=true  # mark phones with _B, _I, _E and _S
num_nonsil_states=3
num_sil_states=5
sil_prob=0.5                    # of silence after a word, unless DICT has lexiconp_silprob.txt
share_silence_phones=false      # give all silence and noise phones the same pdfs
phone_symbol_table=             # a phones.txt whose numbers to keep
arguments=4
declare -A refusals=(
  [3]="the arguments are Kaldi's: DICT UNKNOWN_WORD TMP_DIR LANG; add data/local/lang before the last"
  [unk-fst]="the unknown word is always one phone; Kaldi's script can give it a phone model"
)
. utils/parse_options.sh
lang=$4
. utils/outputs.sh

[ ! -f "$1/nonterminals.txt" ] || die "$1 has nonterminals.txt, and only Kaldi's script prepares for grammar decoding"
make_scratch "$lang"
siann-recipe write-lang --position-dependent-phones "$position_dependent_phones" --sil-prob "$sil_prob" \
  --num-nonsil-states "$num_nonsil_states" --num-sil-states "$num_sil_states" \
  --share-silence-phones "$share_silence_phones" ${phone_symbol_table:+--phone-symbol-table "$phone_symbol_table"} \
  -- "$1" "$2" "$scratch"
for name in L L_disambig; do
  fstcompile --isymbols="$scratch/phones.txt" --osymbols="$scratch/words.txt" "$scratch/$name.txt" |
    fstarcsort --sort_type=olabel >"$scratch/$name.fst"
  rm "$scratch/$name.txt"
done
publish_scratch "$lang" phones/word_boundary.{txt,int}
