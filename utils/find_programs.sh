# shellcheck shell=bash
# Source this in a script that a user's run.sh may call, which in Kaldi's recipes need not have sourced path.sh.

if ! command -v siann-recipe >/dev/null; then
  # Few such files are written for strict mode.
  set +eu
  if [ -f path.sh ]; then . ./path.sh; fi
  set -eu
  . "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../path.sh"
  command -v siann-recipe >/dev/null || die "siann is not installed; run $SIANN_ROOT/local/setup.sh"
fi
export LC_ALL=C

if [ -n "${cmd:-}" ] && ! command -v "${cmd%% *}" >/dev/null; then
  # Kaldi's programs are often installed without its scripts, and run.py does what run.pl does.
  [ "${cmd%% *}" = run.pl ] || die "--cmd: there is no program '${cmd%% *}'; put it on PATH, or use run.py or slurm.py"
  cmd=run.py${cmd#run.pl}
fi
