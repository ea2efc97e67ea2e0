#!/usr/bin/env bash
# Writes timed N-best phone lists from any lattices, for each insertion penalty, and their phone error rates against
# the aligned phones in CTM_DIR.
# Usage: steps/get_nbest.sh [options] DATA HMM_DIR LATTICE_DIR CTM_DIR DIR
#  e.g.: steps/get_nbest.sh data/test exp/lda exp/lda/decode_test exp/ctm/test exp/nbest/test
set -euo pipefail
cmd=run.py
acoustic_scale=0.2
hypotheses=10
model=tw  # the model folder whose phones these are
penalties="0 2 4 6 9"
arguments=5
. utils/parse_options.sh
data=$1 hmm=$2 lattices=$3 ctm=$4 dir=$5
. utils/outputs.sh
read -ra penalty_list <<<"$penalties"

[ -f "$lattices/num_jobs" ] || die "$lattices holds no finished lattices; it needs lat.N.gz and num_jobs"
keep_apart "$dir" "$hmm"
lists=("${penalty_list[@]/#/nbest_}")
outputs "$dir" "${lists[@]/%/_JOB}" phones.txt frame_subsampling_factor error_rates.json failed.txt
cp "$hmm/phones.txt" "$dir"
if [ -f "$hmm/frame_subsampling_factor" ]; then cp "$hmm/frame_subsampling_factor" "$dir"; fi
for penalty in "${penalty_list[@]}"; do
  $cmd JOB=1:"$(cat "$lattices/num_jobs")" "$dir/log/nbest.JOB.log" \
    lattice-add-penalty --word-ins-penalty="$penalty" "ark:gunzip -c $lattices/lat.JOB.gz |" ark:- \| \
    lattice-to-nbest --acoustic-scale="$acoustic_scale" --n="$hypotheses" ark:- ark:- \| nbest-to-linear ark:- ark:- \| \
    ali-to-phones --write-lengths "$hmm/final.mdl" ark:- "ark,t:$dir/nbest_${penalty}_JOB"
done
siann-recipe score-nbest -- "$model" "$data" "$ctm" "$lattices" "$dir" "${penalty_list[@]}"
