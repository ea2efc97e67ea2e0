# shellcheck shell=bash disable=SC2154  # The recipe sets recipe, stage, stop_stage and exp.
# Source this in a recipe, call claim_folders once, then declare each stage in order:
#   stage NUMBER NAME "TITLE" [--after NUMBER...] [--reads PATH...] [--options NAME=VALUE...] [--writes PATH...]
# It calls the function stage_NAME if NUMBER is in range. --report marks results that go when anything before them
# is run again, and --variant keeps several runs of one stage apart.

stage_problems=()

claim_folders() {
  local last
  last=$(sed -n 's/^stage \([0-9]*\) .*/\1/p' "$recipe/run.sh" | tail -n 1)
  [ "$stage" -le "$last" ] || die "there is no stage $stage; the last is $last"
  [ "$stage" -le "$stop_stage" ] || die "--stage $stage comes after --stop-stage $stop_stage"
  utils/stages.py claim "$@"
  exec 9>>"$exp/.siann"
  utils/stages.py lock 9 "$exp"
}

stage() {
  local stage_number=$1 stage_name=$2 stage_title=$3 stage_problem='' stage_word stage_flag='' stage_started=$SECONDS
  shift 3
  [ "$stage_number" -le "$stop_stage" ] || return 0
  for stage_word in "$@"; do
    if [[ $stage_word == --* ]]; then
      stage_flag=$stage_word
    elif [[ $stage_flag == --after && -z $stage_problem ]]; then
      stage_problem=${stage_problems[stage_word]:-}
    fi
  done

  if [ "$stage_number" -lt "$stage" ]; then
    if [ -z "$stage_problem" ]; then
      stage_problem=$(utils/stages.py check "$exp/stages" "$stage_number" "$@")
      stage_problem=${stage_problem:+stage $stage_number ($stage_title) $stage_problem; run with --stage $stage_number}
    fi
    stage_problems[stage_number]=$stage_problem
    return 0
  fi

  [ -z "$stage_problem" ] || die "cannot run stage $stage_number: $stage_problem"
  echo "Stage $stage_number: $stage_title" >&2
  utils/stages.py begin "$exp/stages" "$stage_number" "$@"
  "stage_$stage_name"
  utils/stages.py finish "$exp/stages" "$stage_number" "$@"
  echo "Stage $stage_number took $((SECONDS - stage_started)) s" >&2
}
