#!/usr/bin/env bash
# English lexical stress: from a corpus to a model folder, exp/<name>/model, and exp/<name>/RESULTS.md.
# Usage: ./run.sh [options]
#  e.g.: ./run.sh --corpus speechocean762
# shellcheck disable=SC2034  # The shared stages use these options too.
set -euo pipefail
corpus=demo    # demo, speechocean762 (downloaded), or a folder
name=          # of the folders under data/ and exp/; the corpus's by default
stage=0
stop_stage=99
nj=2
method=default # the method that the model folder applies unless told otherwise; docs/stress.md lists them
epochs=6       # of network training; 0 for the GMM alone, without PyTorch
more_train=    # more training speech, as a data directory
unseen=        # other speech to report on, as a data directory; never trained on
labels=        # your own stress labels: a table of utt, word_index, stress
lexicon=       # entries in CMUdict's form, which replace CMUdict's
dict=          # your own dict directory
unknown_word="<unk>"  # its word for unknown words
lang=          # your own lang directory
gmm=           # your own trained GMM directory; needs --lang
mfcc_config=   # conf/mfcc.conf by default
pitch=false    # append Kaldi's pitch features for the GMM
pitch_config=  # their options
alignments=    # your own CTM or TextGrid alignments, in place of the models'
share_with=    # the other recipe's exp/<name>: one network then learns both languages
network=       # the exp/<name> of a run that trained a network for this language too
arguments=0
recipe=$(dirname "$(realpath "$0")")
. "$recipe/utils/parse_options.sh"
. "$recipe/../../local/acoustic_stages.sh"

language=en context=triphone sat=true gmm_size=(--leaves 1500 --gaussians 12000)
start_recipe labels lexicon
set -- ; [ "$PWD" = "$recipe" ]

stage 0 corpus "Prepare the corpus" --reads "$corpus" "$more_train" "$unseen" "$labels" "$lexicon" \
  --options "corpus=$(basename "$corpus")" "own-lexicon=${dict:+dict}${lang:+lang}" --writes "$data"
stage 1 lang "Make the lexicon and lang directory" --after 0 --reads "$dict" "$lang" --options "unknown-word=$unknown_word" --writes "$data"
stage 2 features "Compute MFCCs and CMVN" --after 0 --reads "$mfcc_config" "$pitch_config" --options "pitch=$pitch" --writes "$data" "$exp/mfcc"
stage 3 gmm "Train the GMM-HMMs" --after 1 2 --reads "$gmm" --writes "$exp/kaldi"
stage 4 align "Align to CTM and TextGrid" --after 3 --writes "$exp/ali" "$exp/gmm/acoustic"
