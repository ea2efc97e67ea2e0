#!/usr/bin/env bash
# Aligns transcripts with an imported model of any kind, from the audio: MODEL_FOLDER gives the log-likelihoods, and
# MODEL_DIR, which it was imported from, the tree and transitions. A chain model's alignments have its own frame rate.
# Usage: steps/align_mapped.sh [options] DATA LANG MODEL_DIR MODEL_FOLDER DIR
#  e.g.: steps/align_mapped.sh data/test data/lang exp/chain/tdnn1a my_model exp/chain/ali_test
set -euo pipefail
nj=2
cmd=run.py
beam=10.0
retry_beam=200.0  # a chain model's scores spread widely
arguments=5
. utils/parse_options.sh
data=$1 lang=$2 source=$3 model=$4 dir=$5
. steps/gmm_common.sh

[ -f "$source/final.mdl" ] || die "$source has no final.mdl; name the directory that $model was imported from"
keep_apart "$dir" "$source" "$lang" "$model"
check_phones "$source"
nj=$(utils/split_data.sh "$data" "$nj")
outputs "$dir" ali.JOB.gz final.mdl tree frame_subsampling_factor num_jobs phones.txt failed.txt counts.json \
  log/align.JOB.log
make_scratch "$dir"
cp "$source"/{final.mdl,tree} "$lang/phones.txt" "$dir"
echo "$nj" >"$dir/num_jobs"
scale=0.1
# Later steps know a chain model by this file. Its transitions, unlike others, are stored as tuples.
if grep -qs '[2-9]' "$source/frame_subsampling_factor" || grep -qaF '<Tuples>' "$source/final.mdl"; then
  cp "$source/frame_subsampling_factor" "$dir"
  scale=1.0
fi
each_job graphs siann-recipe number-text "$lang" "$data/split$nj/JOB" \| \
  compile-train-graphs --read-disambig-syms="$lang/phones/disambig.int" --transition-scale=0 --self-loop-scale=0 \
  "$dir/tree" "$dir/final.mdl" "$lang/L.fst" ark:- "ark,scp:$scratch/graphs.JOB.ark,$scratch/graphs.JOB.scp"
each_job align siann-recipe loglikes --adapt "$model" "$data/split$nj/JOB" \| \
  align-compiled-mapped --transition-scale=1.0 --acoustic-scale="$scale" --self-loop-scale="$scale" --beam="$beam" \
  --retry-beam="$retry_beam" "$dir/final.mdl" "scp:$scratch/graphs.JOB.scp" ark:- "${write_ali[@]}"
finish_step
