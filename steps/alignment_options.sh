# shellcheck shell=bash disable=SC2034  # steps/gmm_common.sh uses these.
# The options of every GMM step that aligns. Source this before utils/parse_options.sh.
cmd=run.py
boost_silence=1.0  # multiplies the optional silence's likelihood in alignment
retry_beam=40.0
careful=false      # of gmm-align-compiled
scale_opts="--transition-scale=1.0 --acoustic-scale=0.1 --self-loop-scale=0.1"

option_files+=("${BASH_SOURCE[0]}")
declare -A refusals=([stage]="the step keeps no half-finished work, so it always runs whole; leave the option out")
