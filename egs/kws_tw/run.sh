#!/usr/bin/env bash
# Taiwanese keyword spotting: from a corpus to a model folder, exp/<name>/model, and exp/<name>/RESULTS.md.
# A run remembers its options; `--dict ""` clears one.
# Usage: ./run.sh [options]
#  e.g.: ./run.sh --corpus tw_placenames
#        ./run.sh --corpus tw_placenames --stage 9 --keywords new.txt
# shellcheck disable=SC2034,SC2154  # The shared stages use these options, and set data, exp and systems.
set -euo pipefail
recipe=$(dirname "$(realpath "$0")")
. "$recipe/../../local/recipe_options.sh"
keywords=       # the list to search for; by default, the one that the methods are compared on
method=default  # of the search; docs/methods.md lists the methods
lattices=       # your own phone lattices from --gmm: a folder with dev/ and test/
path_options+=(keywords lattices)
. "$recipe/utils/parse_options.sh"

job=kws language=tw prosody='' context=biphone sat=false gmm_size=(--leaves 800 --gaussians 8000)
start_recipe

keyword_stages() {
  stage 6 lattices "Decode free-phone lattices and N-best lists" --after 4 5 --reads "$lattices"
  stage 7 verifiers "Fit the cost tables, verifiers and thresholds" --after 6 --reads "$alignments" \
    --writes "$exp/model/model.json"
  stage 8 compare "Compare every method" --after 7 --reads "$(benchmark_list)" --report \
    --writes "$exp"/{report.html,comparisons.md}
  stage 9 search "Search for the keywords" --after 7 8 --reads "$keywords" --report --variant ".$list" \
    --writes "$exp/search/$list"/{hits.tsv,pronunciations.txt,RESULTS.md} "$exp/RESULTS.md"
}

run_stages shared_stages keyword_stages
