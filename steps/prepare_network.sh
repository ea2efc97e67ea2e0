#!/usr/bin/env bash
# Makes a network's training examples, and its HMM: three context-independent states a phone, since the network
# hears the context itself.
# Usage: steps/prepare_network.sh [options] DATA LANG ALIGNMENTS CTM_DIR DIR
#  e.g.: steps/prepare_network.sh --model tw data/train data/lang exp/lda exp/ctm/train exp/examples
set -euo pipefail
cmd=run.py
model=en  # the model folder that reads the transcripts
labels=   # stress labels
lexicon=  # more entries for it
arguments=5
. utils/parse_options.sh
data=$1 lang=$2 source=$3 ctm=$4 dir=$5
. utils/outputs.sh

keep_apart "$dir" "$lang" "$source" "$ctm"
outputs "$dir" phones.txt tree final.mdl states.ark {audio,pulses,frames,units}.bin examples.json failed.txt
make_scratch "$dir"
cp "$lang/phones.txt" "$dir"
parts=$(seq -f "$source/ali.%g.gz" -s ' ' "$(cat "$source/num_jobs")")
alignments="ark:gunzip -c $parts |" topology=$lang/topo
convert=(convert-ali "$source/final.mdl" "$scratch/final.mdl" "$scratch/tree" "$alignments" "ark:$scratch/ali.ark")
if [ -f "$source/frame_subsampling_factor" ]; then
  # A chain model says where each phone is, but has no states within it.
  topology=$scratch/topo
  siann-recipe write-topology "$lang" "$topology"
  convert=(ali-to-phones --write-lengths "$source/final.mdl" "$alignments" "ark,t:-" \|
    siann-recipe share-among-states "$source" "$scratch" "$lang" \> "$scratch/ali.ark")
fi
$cmd "$dir/log/states.log" \
  gmm-init-mono --shared-phones="$lang/phones/sets.int" "$topology" 1 "$scratch/final.mdl" "$scratch/tree" \&\& \
  "${convert[@]}" \&\& cp "$scratch/tree" "$dir" \&\& \
  train-transitions "$scratch/final.mdl" "ark:$scratch/ali.ark" "$dir/final.mdl" \&\& \
  ali-to-pdf "$dir/final.mdl" "ark:$scratch/ali.ark" "ark:$dir/states.ark"
$cmd "$dir/log/examples.log" siann-recipe write-examples ${labels:+--labels "$labels"} ${lexicon:+--lexicon "$lexicon"} \
  "$model" "$data" "$ctm" "$dir"
grep '^  ' "$dir/log/examples.log" >&2
rm "$dir/states.ark"
