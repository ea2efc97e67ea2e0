#!/usr/bin/env bash
# Sets up the environment if need be, then runs both recipes on the synthetic demo corpus.
# Usage: ./run.sh [options]
# For real speech, use egs/stress_en/run.sh and egs/kws_tw/run.sh.
set -euo pipefail
stage=0
stop_stage=99
nj=2
arguments=0
root=$(dirname "$(realpath "$0")")
. "$root/utils/parse_options.sh"

for recipe in stress_en kws_tw; do
  echo "== egs/$recipe" >&2
  "$root/egs/$recipe/run.sh" --stage "$stage" --stop-stage "$stop_stage" --nj "$nj"
done
