# shellcheck shell=bash disable=SC2154  # run.sh sets the options.
# The stages that only this recipe has. Those that loop over `systems` put the Kaldi model beside the network.

if ! $compare_gmm; then systems=("$final"); fi

stage_measure() {
  lexicon=${lexicon:+$(linked lexicon "$lexicon")}
  for system in "${systems[@]}"; do
    $decode_cmd JOB=1:"$nj" "$exp/log/measure_$system.JOB.log" siann-recipe measure-stress ${lexicon:+--lexicon "$lexicon"} \
      ${alignments:+--alignments "$(linked alignments "$alignments")"} \
      "$exp/$system/acoustic" "$data" "$exp/ali/train/phones.ctm" "$exp/$system/measured" JOB "$nj"
    siann-recipe gather-stress "$exp/$system/measured" "$nj"
  done
}

stage_grid() {
  python_job grid stress-grid ${feature_set:+--feature-set "$feature_set"} "$exp/$final/measured" "$exp/grid"
}

stage_keywords() {
  lexicon=${lexicon:+$(linked lexicon "$lexicon")}
  for system in "${systems[@]}"; do
    python_job "fit_keywords_$system" fit-keywords ${lexicon:+--lexicon "$lexicon"} \
      "$exp/$system/acoustic" "$data/dev" "$exp/$system/spotter"
    python_job "keywords_$system" compare-keywords ${lexicon:+--lexicon "$lexicon"} "$exp/$system/spotter" "$data"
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
