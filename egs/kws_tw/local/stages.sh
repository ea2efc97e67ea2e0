# shellcheck shell=bash disable=SC2154  # run.sh sets the options.
# The stages that only this recipe has. Those that loop over `systems` put the Kaldi model beside the network.

[[ -z $lattices || -n $gmm ]] || die "--lattices needs --gmm, the model that they were decoded with"

# Each list's results have a folder of their own, so the name includes a checksum of the list and the method.
list=$(basename "${keywords:-default}" | tr -c 'A-Za-z0-9_\200-\377\n-' _)
list=${list%_txt}-$({ echo "$method" && cat "${keywords:-/dev/null}"; } | cksum | cut -d ' ' -f 1)

# Prints the list that ships for this corpus. Any other corpus is searched for its commonest words.
benchmark_list() {
  local kind
  kind=$(cut -d '"' -f 4 "$data/corpus.json" 2>/dev/null || true)
  if [ -f "keywords/$kind.txt" ]; then echo "keywords/$kind.txt"; fi
}

stage_lattices() {
  local split hmm scale self_loop_scale given decoded
  utils/prepare_phone_lang.sh --bigram "$exp/ali/train/phones.ctm" "$data/lang" "$exp/phone_lang"
  for system in "${systems[@]}"; do
    hmm=$exp/kaldi/final scale=0.2 self_loop_scale=0.1 given=$lattices
    if [ "$system" = network ]; then
      hmm=$exp/network/examples scale=1.0 given=
    elif [ -f "$hmm/frame_subsampling_factor" ]; then
      scale=1.0 self_loop_scale=1.0
      # Stock recipes write a chain model's lattices with --post-decode-acwt 10.
      if [ -n "$given" ]; then scale=0.1; fi
    fi
    if [ -z "$given" ]; then
      steps/make_graph.sh --cmd "$train_cmd" --self-loop-scale "$self_loop_scale" "$exp/phone_lang" "$hmm" "$exp/$system/graph"
    fi
    for split in dev test; do
      decoded=$exp/$system/decode_$split
      if [ -n "$given" ]; then
        decoded=$(linked lattices "$lattices")/$split
      else
        steps/decode_phones.sh --nj "$nj" --cmd "$decode_cmd" --acoustic-scale "$scale" \
          "$exp/$system/graph" "$hmm" "$exp/$system/acoustic" "$data/$split" "$decoded"
      fi
      steps/get_nbest.sh --cmd "$decode_cmd" --acoustic-scale "$scale" --model "$exp/$system/acoustic" \
        "$data/$split" "$hmm" "$decoded" "$exp/ali/$split" "$exp/$system/nbest_$split"
    done
  done
}

stage_verifiers() {
  local aligned=$exp/ali
  if [ -n "$alignments" ]; then aligned=$(linked alignments "$alignments"); fi
  python_job tone fit-tone "$exp/$kaldi_system/acoustic" "$data" "$aligned" "$exp/tone"
  for system in "${systems[@]}"; do
    python_job "fit_$system" fit-keywords --tone "$exp/tone" --nbest "$exp/$system/nbest_dev" \
      "$exp/$system/acoustic" "$data/dev" "$exp/$system/model"
  done
  siann-recipe copy-model "$exp/$final/model" "$exp/model"
  python_job index write-index "$exp/$final/model" "$data/test" "$exp/index"
}

stage_compare() {
  local benchmark
  benchmark=$(benchmark_list)
  for system in "${systems[@]}"; do
    python_job "compare_$system" compare-keywords ${benchmark:+--keywords "$benchmark"} --nbest "$exp/$system/nbest_test" \
      "$exp/$system/model" "$data"
  done
  siann-recipe report-keywords --command "$command" "$data" "$exp" "${systems[@]}"
}

stage_search() {
  local searched=${keywords:-$(benchmark_list)}
  siann-recipe search-index --nj "$nj" ${searched:+--keywords "$searched"} --method "$method" --command "$command" \
    "$data" "$exp" "$exp/search/$list"
  echo "  $recipe/$exp/RESULTS.md and report.html; the model is $exp/model" >&2
}
