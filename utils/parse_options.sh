# shellcheck shell=bash
# Source this after a script's defaults: `--foo-bar value` or `--foo-bar=value` sets its variable foo_bar.
# `--config FILE` (lines of foo_bar=value) is read first, so the command line wins. A variable whose default is a
# whole number, or true or false, accepts only that kind. `--help` prints the script's opening comment and defaults.
# If the script sets `arguments` to a number, exactly that many must follow the options.

die() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# The assignments above this file's line in the script, less those that are computed.
declared_options() { sed -n '/^[^#]*parse_options\.sh/q; /^arguments=/d; /=[$](/d; /^[a-z_]*=/p' "$0"; }

usage() {
  sed -n '/^# shellcheck/d; 2,/^[^#]/s/^# \{0,1\}//p' "$0"
  echo "Options, with their defaults:"
  declared_options | while IFS='#' read -r setting comment; do
    name=${setting%%=*} default=${setting#*=}
    printf '  %-28s%s\n' "--${name//_/-} ${default%%  *}" "$comment"
  done
  if grep -q '^  stage [0-9]' "$0"; then
    echo "Stages:"
    sed -n 's/^  stage \([0-9]*\) [a-z_]* "\([^"]*\)".*/  \1  \2/p' ${shared_stages_file:+"$shared_stages_file"} "$0"
  fi
}

# Usage: set_option NAME VALUE [PLACE]
set_option() {
  local option=$1 option_value=$2 option_place=${3:-} option_variable=${1//-/_} option_default
  if ! [[ $option_variable =~ ^[a-z_]+$ ]] || ! option_default=$(declared_options | grep "^$option_variable="); then
    die "${option_place}there is no option --$option; --help lists them"
  fi
  if [[ $option_default =~ ^[a-z_]+=(true|false)( |$) ]]; then
    [[ ${option_value,,} =~ ^(true|false)$ ]] || die "$option_place--$option takes true or false, not '$option_value'"
    option_value=${option_value,,}
  elif [[ $option_default =~ ^[a-z_]+=[0-9]+( |$) ]]; then
    [[ $option_value =~ ^[0-9]{1,9}$ ]] || die "$option_place--$option takes a whole number, not '$option_value'"
    option_value=$((10#$option_value))
  elif [[ $option_value == [~]/* ]]; then
    # No shell has expanded it, in a file or after --name=.
    option_value=$HOME/${option_value:2}
  fi
  printf -v "$option_variable" %s "$option_value"
}

read_config() {
  local line number=0 setting='^(--)?([A-Za-z_-]+)[[:space:]]*[=[:space:]][[:space:]]*(.*)$' quoted="^[\"'](.*)[\"']\$"
  [ -f "$1" ] || die "$1: no such file for --config"
  while read -r line || [ -n "$line" ]; do
    number=$((number + 1))
    line=$(sed -E 's/(^|[[:space:]]+)#.*//; s/^[[:space:]]+|[[:space:]]+$//g' <<<"${line#$'\xef\xbb\xbf'}")
    [ -n "$line" ] || continue
    [[ $line =~ $setting ]] || die "$1:$number: write a setting as name=value, in UTF-8"
    local setting_name=${BASH_REMATCH[2]} setting_value=${BASH_REMATCH[3]}
    if [[ $setting_value =~ $quoted ]]; then setting_value=${BASH_REMATCH[1]}; fi
    set_option "$setting_name" "$setting_value" "$1:$number: "
  done < <(sed 's/\r$//' "$1" | tr '\r' '\n')
}

given_options=()
while [[ ${1:-} == --* || ${1:-} == -h ]]; do
  case $1 in
    --help | -h) usage; exit 0 ;;
    --) shift; break ;;
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
  esac
  [ $# -ge 2 ] || die "$1 needs a value"
  if [ "$1" = --config ]; then read_config "$2"; else given_options+=("${1#--}" "$2"); fi
  shift 2
done
for ((option_index = 0; option_index < ${#given_options[@]}; option_index += 2)); do
  set_option "${given_options[option_index]}" "${given_options[option_index + 1]}"
done
if [ $# -ne "${arguments:-$#}" ]; then
  usage >&2
  die "expected ${arguments:-} arguments after the options, but got $#"
fi
[ "${nj:-1}" -ge 1 ] || die "--nj must be 1 or more"
