#!/usr/bin/env bash
# English lexical stress: from a corpus to a model folder, exp/<name>/model, and exp/<name>/RESULTS.md.
# A run remembers its options; `--dict ""` clears one.
# Usage: ./run.sh [options]
#  e.g.: ./run.sh --corpus speechocean762
# shellcheck disable=SC2034,SC2154  # The shared stages use these options, and set data, exp and systems.
set -euo pipefail
recipe=$(dirname "$(realpath "$0")")
. "$recipe/../../local/recipe_options.sh"
method=default     # what the model folder applies unless told otherwise; docs/methods.md lists the methods
feature_set=       # one set for the thesis's two stages, such as medianP+D, in place of the whole grid
compare_gmm=false  # report the GMM, or --gmm, beside the network, which takes about five minutes more
labels=            # your own stress labels: a table of utt, word_index and stress
lexicon=           # entries in CMUdict's form, which replace CMUdict's
path_options+=(labels lexicon)
. "$recipe/utils/parse_options.sh"

job=stress language=en prosody=stress context=triphone sat=true gmm_size=(--leaves 1500 --gaussians 12000)
start_recipe

stress_stages() {
  stage 6 measure "Measure pitch, volume and duration" --after 4 5 --reads "$alignments" --options "compare-gmm=$compare_gmm"
  stage 7 grid "Run the thesis's two stages on every feature set" --after 6 --options "feature-set=$feature_set"
  stage 8 keywords "Fit and measure English keyword search" --after 4 5 --options "compare-gmm=$compare_gmm"
  stage 9 detector "Train and calibrate the default detector" --after 6 7 8 --options "method=$method" \
    --writes "$exp/model/model.json"
  stage 10 report "Report" --after 9 --report --writes "$exp"/{RESULTS.md,report.html}
}

run_stages shared_stages stress_stages
