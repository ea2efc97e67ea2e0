#!/usr/bin/env bash
# Times siann and its peers in one run, on the same real audio and cores, and prints Markdown tables.
# Usage: benchmarks/run.sh [options] SPEECHOCEAN762_DIR
#  e.g.: benchmarks/run.sh --kaldi ~/kaldi --jobs "keywords pitch" egs/stress_en/downloads/speechocean762
set -euo pipefail
jobs=all     # or some of: keywords pitch alignment stress start_up scaling training commands recipes
kaldi=       # a Kaldi checkout; without one, the stock scripts are left out
words=       # a data directory of isolated words, to measure word boundaries on
placenames=  # the tw_placenames corpus, to time kws_tw on
arguments=1
root=$(dirname "$(dirname "$(realpath "$0")")")
. "$root/utils/parse_options.sh"

"$root/local/setup.sh" network peers
. "$root/path.sh"
read -ra job_list <<<"$jobs"
exec "$root/.env/bin/python" "$root/benchmarks/compare.py" ${kaldi:+--kaldi "$kaldi"} ${words:+--words "$words"} \
  ${placenames:+--placenames "$placenames"} "$1" "${job_list[@]}"
