#!/usr/bin/env bash
# Decodes free-phone lattices, lat.N.gz. MODEL_FOLDER gives the log-likelihoods, from any kind of model; HMM_DIR has
# the matching final.mdl.
# Usage: steps/decode_phones.sh [options] GRAPH_DIR HMM_DIR MODEL_FOLDER DATA DIR
#  e.g.: steps/decode_phones.sh exp/lda/graph exp/lda exp/gmm/acoustic data/test exp/lda/decode_test
set -euo pipefail
nj=2
cmd=run.py
acoustic_scale=0.2  # 1.0 suits our network and a chain model
beam=11.0
lattice_beam=4.0
max_active=2000
arguments=5
. utils/parse_options.sh
graph=$1 hmm=$2 model=$3 data=$4 dir=$5
. utils/outputs.sh

nj=$(utils/split_data.sh "$data" "$nj")
keep_apart "$dir" "$hmm"
outputs "$dir" num_jobs lat.JOB.gz log/decode.JOB.log
$cmd JOB=1:"$nj" "$dir/log/decode.JOB.log" siann-recipe loglikes "$model" "$data/split$nj/JOB" \| \
  latgen-faster-mapped --acoustic-scale="$acoustic_scale" --beam="$beam" --lattice-beam="$lattice_beam" \
  --max-active="$max_active" --min-active=20 --allow-partial=true "$hmm/final.mdl" "$graph/HCLG.fst" ark:- ark:- \| \
  gzip -1 \> "$dir/lat.JOB.gz"
echo "$nj" >"$dir/num_jobs"
