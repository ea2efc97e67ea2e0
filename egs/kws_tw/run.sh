#!/usr/bin/env bash
# Taiwanese keyword spotting: from a corpus to a model folder, exp/<name>/model, and exp/<name>/RESULTS.md.
# Usage: ./run.sh [options]
#  e.g.: ./run.sh --corpus tw_placenames
#        ./run.sh --corpus tw_placenames --stage 9 --keywords new.txt
# shellcheck disable=SC2034,SC2154  # The shared stages use these options, and set data, exp and systems.
set -euo pipefail
corpus=demo           # demo, tw_placenames (downloaded), or a folder
name=                 # of the folders under data/ and exp/; the corpus's by default
stage=0
stop_stage=99
nj=2
keywords=             # the list to search for; by default, the one that the methods are compared on
method=default        # of the search; docs/methods.md lists the methods
epochs=2              # of network training; 0 for the GMM alone, without PyTorch
more_train=           # more training speech
unseen=               # other speech to report on, never trained on
dict=                 # your own dict directory
unknown_word="<unk>"  # its word for unknown words
lang=                 # your own lang directory
gmm=                  # your own trained GMM directory; needs --lang
mfcc_config=          # conf/mfcc.conf by default
pitch=false           # append Kaldi's pitch features for the GMM
pitch_config=         # their options
alignments=           # your own CTM or TextGrid alignments, to learn the tones from
lattices=             # your own phone lattices from --gmm: a folder with dev/ and test/
share_with=           # the other recipe's exp/<name>, so that one network learns both languages
network=              # the exp/<name> of a run whose network shared with this one
arguments=0
recipe=$(dirname "$(realpath "$0")")
. "$recipe/../../local/acoustic_stages.sh"
. "$recipe/utils/parse_options.sh"

language=tw context=biphone sat=false gmm_size=(--leaves 800 --gaussians 8000)
start_recipe keywords lattices
. local/stages.sh

own_stages() {
  stage 6 lattices "Decode free-phone lattices and N-best lists" --after 4 5 --reads "$lattices"
  stage 7 verifiers "Fit the cost tables, verifiers and thresholds" --after 6 --reads "$alignments" \
    --writes "$exp/model/model.json"
  stage 8 compare "Compare every method" --after 7 --reads "$(benchmark_list)" --report \
    --writes "$exp"/{report.html,comparisons.md}
  stage 9 search "Search for the keywords" --after 7 8 --reads "$keywords" --report --variant ".$list" \
    --writes "$exp/search/$list"/{hits.tsv,pronunciations.txt,RESULTS.md} "$exp/RESULTS.md"
}

run_stages shared_stages own_stages
