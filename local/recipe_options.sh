# shellcheck shell=bash disable=SC2034  # The stages use these.
# The options that both recipes have. A recipe sources this, declares its own, and calls start_recipe.
corpus=demo           # demo, a corpus to download, or a folder
name=                 # of the folders under data/ and exp/; the corpus's by default
stage=0
stop_stage=99
nj=2
reuse_options=true    # take the options that are not given from the earlier runs of this name
epochs=2              # of network training; 0 for the GMM or --gmm alone, without PyTorch
more_train=()         # more training speech; may be given several times
more_dev=()           # more development speech, which thresholds are fitted on; the same
noise=                # a folder of noise recordings, for the network to hear behind its speech
unseen=               # other speech to report on, never trained on
dict=                 # your own dict directory, or just its lexicon, in any language and phones
unknown_word="<unk>"  # its word for unknown words
lang=                 # your own lang directory
gmm=                  # your own trained GMM, nnet3 or chain directory; needs --lang
mfcc_config=          # by default conf/mfcc.conf, and for --gmm the file in its own recipe's conf/ that fits it
pitch=false           # append Kaldi's pitch features for the GMM that is trained
pitch_config=         # their options
fbank_config=         # for --gmm, as in `siann import`, if it is not found
plp_config=           # the same
online_pitch_config=  # the same
pitch_postprocess_config=  # the same
ivector_extractor=    # the same
alignments=           # your own CTM or TextGrid alignments, to measure syllables and tones by
share_with=           # the other recipe's exp/<name>, so that one network learns both languages
network=              # the exp/<name> of a run whose network shared with this one
arguments=0

# Those that name a file or folder. A recipe adds its own.
path_options+=(corpus more-train more-dev noise unseen dict lang gmm mfcc-config pitch-config alignments share-with network)
path_options+=(fbank-config plp-config online-pitch-config pitch-postprocess-config ivector-extractor)
option_files+=("${BASH_SOURCE[0]}")
. "$(dirname "${BASH_SOURCE[0]}")/acoustic_stages.sh"
