# shellcheck shell=bash disable=SC2154  # The recipe sets stage, stop_stage, data and exp, and may set run_options.
# Source this in a recipe, and call `run_stages FUNCTION...`. The functions declare each stage in order:
#   stage NUMBER NAME "TITLE" [--after NUMBER...] [--reads PATH...] [--options NAME=VALUE...] [--writes FILE...]
# The function stage_NAME runs if NUMBER is in range, in a private folder that has the earlier stages' results at their
# usual paths. What it writes there under $data and $exp is then moved into place. --writes names its main results, so
# that a user's file of such a name is found before the work is done. --report marks results that go when anything
# before them is run again, and --variant keeps several runs of one stage apart.

run_stages() {
  local stage_pass stage_list stage_last=0 stage_plan=()
  stage_pass=plan_stage
  for stage_list in "$@"; do "$stage_list"; done
  [ "$stage" -le "$stage_last" ] || die "there is no stage $stage; the last is $stage_last"
  [ "$stage" -le "$stop_stage" ] || die "--stage $stage comes after --stop-stage $stop_stage"
  utils/stages.py claim "$data" "$exp"
  exec 9>>"$exp/.siann"
  utils/stages.py lock 9 "$exp"
  utils/stages.py check "$stage" "${stage_plan[@]}"
  if [ -n "${run_options:-}" ]; then utils/stages.py propose "$exp" "$run_options"; fi
  # The declarations are read again, as a stage's inputs may depend on what the earlier ones write.
  stage_pass=run_stage
  for stage_list in "$@"; do "$stage_list"; done
}

stage() {
  stage_last=$1
  if [ "$1" -le "$stop_stage" ]; then "$stage_pass" "$@"; fi
}

plan_stage() { stage_plan+=("$data" "$exp" "$1" "${@:3}" ";"); }

run_stage() {
  local stage_declaration=("$data" "$exp" "$1" "${@:3}") stage_started=$SECONDS stage_folder stage_status
  [ "$1" -ge "$stage" ] || return 0
  echo "Stage $1: $3" >&2
  stage_folder=$(utils/stages.py begin "${stage_declaration[@]}")
  # Testing the subshell with || would switch off `set -e` inside it.
  set +e
  (set -e; cd "$stage_folder"; "stage_$2")
  stage_status=$?
  set -e
  if [ "$stage_status" -ne 0 ]; then
    utils/stages.py fail "$stage_folder" "${stage_declaration[@]}" || true
    exit "$stage_status"
  fi
  utils/stages.py finish "$stage_folder" "${stage_declaration[@]}"
  echo "Stage $1 took $((SECONDS - stage_started)) s" >&2
}
