# shellcheck shell=bash disable=SC2154  # The script sets arguments, and may set the rest.
# What utils/parse_options.sh does for siann's own scripts. Their options are the assignments above its line, and
# those in each file of `option_files`; `--help` prints them with their comments.
# - A default that is a whole number, or true or false, accepts only that kind. One that is () can be given several times.
# - `flags` lists the options that may stand without `true`.
# - `refusals` is an associative array that says why an option, or a count of arguments, is not taken.
# - A config file holds lines of name=value, and is never run.
# Afterwards `given_options` holds name=value for each option that was given.

given_options=() options_from_config=" "
# A recipe reads its declarations again after it has changed folder.
options_script=$(realpath "$0")

die() { options_die "$@"; }

# Less the assignments that are computed, or are meant for this file.
declared_options() {
  sed -n '/^[^#]*parse_options\.sh/q; /^arguments=/d; /^flags=/d; /=[$](/d; /^[a-z_]*=/p' \
    ${option_files[@]+"${option_files[@]}"} "$options_script"
}

options_usage() {
  local setting comment name default
  options_heading
  echo "Options, with their defaults:"
  declared_options | while IFS='#' read -r setting comment; do
    name=${setting%%=*} default=${setting#*=}
    default=${default%%  *}
    if options_is_flag "${name//_/-}" || [ "$default" = "()" ]; then default=; fi
    printf '  %-28s%s\n' "--${name//_/-} $default" "$comment"
  done
  if grep -q '^  stage [0-9]' "$0"; then
    echo "Stages:"
    sed -n 's/^  stage \([0-9]*\) [a-z_]* "\([^"]*\)".*/  \1  \2/p' ${stage_files[@]+"${stage_files[@]}"} "$0"
  fi
}

options_is_flag() { [[ " ${flags:-} " == *" $1 "* ]]; }

options_refusal() {
  if declare -p refusals &>/dev/null; then echo "${refusals[$1]:-}"; fi
}

# Usage: options_set NAME VALUE [PLACE_IN_CONFIG]
options_set() {
  local option=$1 option_value=$2 option_place=${3:-} option_variable=${1//-/_} option_default option_reason
  [[ $option_variable =~ ^[a-z_]+$ ]] || die "${option_place}there is no option --$option; --help lists them"
  if ! option_default=$(declared_options | grep "^$option_variable="); then
    option_reason=$(options_refusal "${option//_/-}")
    [ -z "$option_reason" ] || die "$option_place--$option is not taken: $option_reason"
    die "${option_place}there is no option --$option; --help lists them"
  fi
  if [[ $option_default =~ ^[a-z_]+=(true|false)( |$) ]]; then
    [[ ${option_value,,} =~ ^(true|false)$ ]] || die "$option_place--$option takes true or false, not '$option_value'"
    option_value=${option_value,,}
  elif [[ $option_default =~ ^[a-z_]+=[0-9]+( |$) ]]; then
    [[ $option_value =~ ^[0-9]{1,9}$ ]] || die "$option_place--$option takes a whole number, not '$option_value'"
    option_value=$((10#$option_value))
  elif [[ $option_default =~ ^[a-z_]+=[0-9]+\.[0-9]+( |$) ]]; then
    [[ $option_value =~ ^([0-9]+\.?[0-9]*|\.[0-9]+)(e-?[0-9]+)?$ ]] ||
      die "$option_place--$option takes a number, not '$option_value'"
  elif [[ $option_value == [~]/* ]]; then
    # No shell has expanded it, in a file or after --name=.
    option_value=$HOME/${option_value:2}
  fi
  if [[ $option_default == "$option_variable=()"* ]]; then
    options_append "$option_variable" "$option_value" "$option_place"
  else
    printf -v "$option_variable" %s "$option_value"
  fi
  given_options+=("${option//_/-}=$option_value")
}

# An empty value clears the list, and the command line's list replaces a config file's.
options_append() {
  local -n option_list=$1
  if [ -n "$3" ]; then
    options_from_config+="$1 "
  elif [[ $options_from_config == *" $1 "* ]]; then
    options_from_config=${options_from_config//" $1"/} option_list=()
    given_options+=("${1//_/-}=")
  fi
  if [ -n "$2" ]; then option_list+=("$2"); else option_list=(); fi
}

options_read_config() {
  local line number=0 setting='^(--)?([A-Za-z_-]+)[[:space:]]*[=[:space:]][[:space:]]*(.*)$' quoted="^[\"'](.*)[\"']\$"
  while read -r line || [ -n "$line" ]; do
    number=$((number + 1))
    line=$(sed -E 's/(^|[[:space:]]+)#.*//; s/^[[:space:]]+|[[:space:]]+$//g' <<<"${line#$'\xef\xbb\xbf'}")
    [ -n "$line" ] || continue
    [[ $line =~ $setting ]] || die "$1:$number: write a setting as name=value, in UTF-8"
    local setting_name=${BASH_REMATCH[2]} setting_value=${BASH_REMATCH[3]}
    if [[ $setting_value =~ $quoted ]]; then setting_value=${BASH_REMATCH[1]}; fi
    options_set "$setting_name" "$setting_value" "$1:$number: "
  done < <(sed 's/\r$//' "$1" | tr '\r' '\n')
}

options_check_arguments() {
  local reason
  reason=$(options_refusal "$1")
  [ -z "$reason" ] || die "$reason"
  if (($1 < ${arguments%-*} || $1 > ${arguments#*-})); then
    options_usage >&2
    die "expected ${arguments/-/ to } arguments after the options, but got $1"
  fi
  [ "${nj:-1}" -ge 1 ] || die "--nj must be 1 or more"
}
