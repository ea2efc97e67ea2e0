# shellcheck shell=bash disable=SC2034,SC2154  # The step declares num_iters, and steps/gmm_common.sh uses these.
# The options of every GMM step that trains, and its schedule. Source this before utils/parse_options.sh.
. steps/alignment_options.sh
realign_iters=auto  # the iterations that align again, as in "10 20 30"
max_iter_inc=auto   # the last iteration that adds Gaussians; two thirds of the way by default
power=0.25          # a state's share of the Gaussians is its count to this power

option_files+=("${BASH_SOURCE[0]}")
refusals+=(
  [iterations]="it is now --num-iters, as in Kaldi"
  [norm-vars]='write --cmvn-opts "--norm-vars=true"'
)

is_among() { [[ " $2 " =~ [[:space:]]$1[[:space:]] ]]; }

is_given() { [[ $(printf "\n%s" "${given_options[@]}") =~ $'\n'($1)= ]]; }

# A line that names iterations but not their number was written for Kaldi's longer schedule.
# Usage: settle_schedule KALDIS_NUM_ITERS
settle_schedule() {
  if is_given '(realign|mllt|fmllr)-iters|max-iter-inc' && ! is_given num-iters; then num_iters=$1; fi
  if [ "$max_iter_inc" = auto ]; then max_iter_inc=$(((2 * num_iters + 2) / 3)); fi
  [ "$num_iters" -ge 1 ] || die "--num-iters must be 1 or more"
  [[ $max_iter_inc =~ ^[1-9][0-9]*$ ]] || die "--max-iter-inc takes a whole number above 0, not '$max_iter_inc'"
}

# Usage: settle_list VARIABLE DEFAULT_ITERATION...
settle_list() {
  if [ "${!1}" = auto ]; then
    printf -v "$1" %s "${*:2}"
  elif [[ ${!1} == *[^0-9[:space:]]* ]]; then
    die "--${1//_/-} takes numbers with spaces between them, not '${!1}'"
  fi
}
