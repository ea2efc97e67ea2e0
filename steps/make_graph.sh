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

[ -f "$lang/G.fst" ] || die "$lang has no G.fst; utils/prepare_phone_lang.sh makes one for free phones"
tree_value() { tree-info --print-args=false "$model/tree" | sed -n "s/^$1 //p"; }

mkdir -p "$dir/tmp"
cp "$lang"/{words,phones}.txt "$dir"
$cmd "$dir/log/context.log" fsttablecompose "$lang/L_disambig.fst" "$lang/G.fst" \| \
  fstdeterminizestar --use-log=true \| fstminimizeencoded \| \
  fstcomposecontext --context-size="$(tree_value context-width)" --central-position="$(tree_value central-position)" \
  --read-disambig-syms="$lang/phones/disambig.int" "$dir/tmp/contexts" \| fstarcsort \> "$dir/tmp/CLG.fst"
$cmd "$dir/log/hmm.log" \
  make-h-transducer --disambig-syms-out="$dir/tmp/marks" "$dir/tmp/contexts" "$model/tree" "$model/final.mdl" \| \
  fsttablecompose - "$dir/tmp/CLG.fst" \| fstdeterminizestar --use-log=true \| fstrmsymbols "$dir/tmp/marks" \| \
  fstrmepslocal \| fstminimizeencoded \| \
  add-self-loops --self-loop-scale="$self_loop_scale" --reorder=true "$model/final.mdl" - "$dir/tmp/HCLG.fst"
mv "$dir/tmp/HCLG.fst" "$dir"
rm -r "$dir/tmp"
