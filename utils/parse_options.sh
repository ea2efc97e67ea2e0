# shellcheck shell=bash
# Source this after a script's defaults: `--foo-bar value` or `--foo-bar=value` sets its variable foo_bar.
# `--config FILE` is read first, so the command line wins.
#
# As in Kaldi, any variable that is set is an option, the config file is Bash, and `--help` prints $help_message.
# A script that sets `arguments`, to a count or a range such as 1-3, gets the checks of utils/strict_options.sh instead.

options_die() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

options_usage() {
  if [ -n "${help_message:-}" ]; then printf '%b\n' "$help_message"; else options_heading; fi
}

options_heading() { sed -n '/^# shellcheck/d; 2,/^[^#]/s/^# \{0,1\}//p' "$0"; }

options_read_config() {
  # shellcheck disable=SC2034  # Kaldi's scripts pass it on to those that they call.
  config=$1
  # shellcheck disable=SC1090
  . "$1"
}

# Usage: options_set NAME VALUE
options_set() {
  local option_variable=${1//-/_}
  [[ $option_variable =~ ^[A-Za-z_][A-Za-z0-9_]*$ && -n ${!option_variable+set} ]] || options_die "there is no option --$1"
  if [[ ${!option_variable} =~ ^(true|false)$ && ! $2 =~ ^(true|false)$ ]]; then
    options_die "--$1 takes true or false, not '$2'"
  elif [[ $1 == *stage && ${!option_variable} =~ ^-?[0-9]+$ && ! $2 =~ ^-?[0-9.]+$ ]]; then
    options_die "--$1 takes a number, not '$2'"
  fi
  printf -v "$option_variable" %s "$2"
}

options_is_flag() { false; }
options_check_arguments() { true; }

# shellcheck source=utils/strict_options.sh
if [[ ${arguments:-} =~ ^[0-9]+(-[0-9]+)?$ ]]; then . "$(dirname "${BASH_SOURCE[0]}")/strict_options.sh"; fi

options_typed=()
while [[ ${1:-} == --* || ${1:-} == -h ]]; do
  case $1 in
    --help | -h) options_usage; exit 0 ;;
    --) shift; break ;;
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
    *) if options_is_flag "${1#--}" && [[ ! ${2:-} =~ ^(true|false)$ ]]; then set -- "$1" true "${@:2}"; fi ;;
  esac
  [ $# -ge 2 ] || options_die "$1 needs a value"
  if [ "$1" = --config ]; then
    [ -r "$2" ] && [ ! -d "$2" ] || options_die "$2: no such file for --config"
    options_read_config "$2"
  else
    options_typed+=("${1#--}" "$2")
  fi
  shift 2
done
for ((option_index = 0; option_index < ${#options_typed[@]}; option_index += 2)); do
  options_set "${options_typed[option_index]}" "${options_typed[option_index + 1]}"
done
[ -n "${cmd-unset}" ] || options_die "--cmd is empty; source cmd.sh first, or give a dispatcher such as run.py"
options_check_arguments $#
