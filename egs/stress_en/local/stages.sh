# shellcheck shell=bash disable=SC2154  # run.sh sets the options.
# The stages that only this recipe has. Those that loop over `systems` put the GMM beside the network.

if ! $compare_gmm; then systems=("$final"); fi
own_lexicon=(${lexicon:+--lexicon "$(linked lexicon "$lexicon")"})

stage_measure() {
  for system in "${systems[@]}"; do
    $decode_cmd JOB=1:"$nj" "$exp/log/measure_$system.JOB.log" siann-recipe measure-stress "${own_lexicon[@]}" \
      ${alignments:+--alignments "$(linked alignments "$alignments")"} \
      "$exp/$system/acoustic" "$data" "$exp/ali/train/phones.ctm" "$exp/$system/measured" JOB "$nj"
    siann-recipe gather-stress "$exp/$system/measured" "$nj"
  done
}

stage_grid() {
  [[ $feature_set =~ ^[A-Za-z0-9+]*$ ]] || die "--feature-set takes names joined by +, such as medianP+D"
  python_job grid stress-grid ${feature_set:+--feature-set "$feature_set"} "$exp/$final/measured" "$exp/grid"
}

stage_keywords() {
  for system in "${systems[@]}"; do
    python_job "fit_keywords_$system" fit-keywords "${own_lexicon[@]}" "$exp/$system/acoustic" "$data/dev" "$exp/$system/spotter"
    python_job "keywords_$system" compare-keywords "${own_lexicon[@]}" "$exp/$system/spotter" "$data"
  done
}

stage_detector() {
  for system in "${systems[@]}"; do
    python_job "fit_stress_$system" fit-stress --method "$method" \
      "$exp/$system/spotter" "$exp/$system/measured" "$exp/grid" "$exp/$system/model"
  done
  siann-recipe copy-model "$exp/$final/model" "$exp/model"
}

stage_report() {
  for system in "${systems[@]}"; do
    siann-recipe compare-stress "$exp/$system/model" "$exp/$system/measured"
  done
  siann-recipe report-stress --command "$command" "$data" "$exp" "${systems[@]}"
  echo "  $recipe/$exp/RESULTS.md and report.html; the model is $exp/model" >&2
}
