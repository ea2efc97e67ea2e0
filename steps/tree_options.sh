# shellcheck shell=bash disable=SC2034  # steps/gmm_common.sh uses these.
# The options of every GMM step that builds a tree. Source this before utils/parse_options.sh.
. steps/training_options.sh
beam=10.0
context_opts=      # triphones by default; "--context-width=2 --central-position=0" gives right-context biphones
cluster_thresh=-1  # of build-tree
arguments=6

option_files+=("${BASH_SOURCE[0]}")
refusals+=(
  [4]="the arguments are Kaldi's: put the numbers of leaves and of Gaussians before DATA"
  [leaves]="it is now the first argument, as in Kaldi"
  [gaussians]="it is now the second argument, as in Kaldi"
  [context]='for biphones, write --context-opts "--context-width=2 --central-position=0"'
  [dimension]="it is now --dim, as in Kaldi"
)
