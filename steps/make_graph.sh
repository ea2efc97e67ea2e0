#!/usr/bin/env bash
# Builds the decoding graph HCLG.fst from a lang directory with G.fst, and a model's tree.
# Usage: steps/make_graph.sh [options] LANG MODEL_DIR DIR
#  e.g.: steps/make_graph.sh data/lang_phones exp/lda exp/lda/graph
set -euo pipefail
cmd=run.py
self_loop_scale=0.1
arguments=3
. utils/parse_options.sh
lang=$1 model=$2 dir=$3
. utils/outputs.sh

[ -f "$lang/G.fst" ] || die "$lang has no G.fst; utils/prepare_phone_lang.sh makes one for free phones"
tree_value() { tree-info --print-args=false "$model/tree" | sed -n "s/^$1 //p"; }

keep_apart "$dir" "$lang"
make_scratch "$dir"
$cmd "$dir/log/context.log" fsttablecompose "$lang/L_disambig.fst" "$lang/G.fst" \| \
  fstdeterminizestar --use-log=true \| fstminimizeencoded \| \
  fstcomposecontext --context-size="$(tree_value context-width)" --central-position="$(tree_value central-position)" \
  --read-disambig-syms="$lang/phones/disambig.int" "$scratch/contexts" \| fstarcsort \> "$scratch/CLG.fst"
$cmd "$dir/log/hmm.log" \
  make-h-transducer --disambig-syms-out="$scratch/marks" "$scratch/contexts" "$model/tree" "$model/final.mdl" \| \
  fsttablecompose - "$scratch/CLG.fst" \| fstdeterminizestar --use-log=true \| fstrmsymbols "$scratch/marks" \| \
  fstrmepslocal \| fstminimizeencoded \| \
  add-self-loops --self-loop-scale="$self_loop_scale" --reorder=true "$model/final.mdl" - "$scratch/HCLG.fst"
outputs "$dir" HCLG.fst {words,phones}.txt
cp "$lang"/{words,phones}.txt "$dir"
mv "$scratch/HCLG.fst" "$dir"
