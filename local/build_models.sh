#!/usr/bin/env bash
# Trains the two shipped models, and puts them and their reports in place. docs/recipes.md says what CORPORA holds.
# Usage: local/build_models.sh [options] CORPORA
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
stage=0  # 0 prepares English; 1 prepares Taiwanese and trains the network; 2 and 3 fit each language's heads
nj=2
# shellcheck disable=SC2034
arguments=1
. "$root/utils/parse_options.sh"
corpora=$(realpath "$1")
english=("$root/egs/stress_en/run.sh" --name en --nj "$nj") taiwanese=("$root/egs/kws_tw/run.sh" --name tw --nj "$nj")

for name in speechocean762 cmu_arctic train-clean-5 train_100_clean librispeech_dev words_en \
  tw_placenames tw_dictionary tw_unseen noise; do
  [ -d "$corpora/$name" ] || die "$corpora has no folder $name; docs/recipes.md lists them all"
done

if [ "$stage" -le 0 ]; then
  "${english[@]}" --reuse-options false --corpus "$corpora/speechocean762" --more-train "$corpora/cmu_arctic" \
    --more-train "$corpora/train-clean-5" --more-train "$corpora/train_100_clean" \
    --more-dev "$corpora/librispeech_dev" --unseen "$corpora/words_en" --epochs 0 --stop-stage 5
fi
if [ "$stage" -le 1 ]; then
  "${taiwanese[@]}" --reuse-options false --corpus "$corpora/tw_placenames" --more-train "$corpora/tw_dictionary" \
    --unseen "$corpora/tw_unseen" --noise "$corpora/noise" --share-with "$root/egs/stress_en/exp/en" --epochs 6 --stop-stage 5
fi
if [ "$stage" -le 2 ]; then "${taiwanese[@]}" --stage 6; fi
if [ "$stage" -le 3 ]; then "${english[@]}" --stage 5 --network "$root/egs/kws_tw/exp/tw"; fi

for run in stress_en/exp/en kws_tw/exp/tw; do
  find "$root/egs/$run/model" -type f ! -name README.md -exec cp -t "$root/python/siann/models/${run##*/}" {} +
  cp "$root/egs/$run/RESULTS.md" "$root/egs/${run%%/*}"
done
