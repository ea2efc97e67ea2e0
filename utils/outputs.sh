# shellcheck shell=bash
# Source this in a step, which may be given a folder that holds a user's files.
. utils/find_programs.sh

output_folders=() output_names=() scratch=

# Makes way for the step's results, and for those alone. JOB in a name stands for any job number.
# Usage: outputs FOLDER NAME...
outputs() {
  local names
  mkdir -p "$1"
  # In a recipe's stage, the step starts with an empty, private folder.
  [ ! -L .recipe ] || return 0
  names=$(printf '%s\n' "${@:2}")
  utils/ownership.py clear "$1" <<<"$names"
  output_folders+=("$1") output_names+=("$names")
}

# Usage: keep_apart FOLDER INPUT...
keep_apart() {
  local input
  for input in "${@:2}"; do
    [ ! "$input" -ef "$1" ] || die "$1 is an input of this step; name another folder for the results"
  done
}

# Sets `scratch` to a new folder inside $1, which lasts as long as the step.
make_scratch() {
  mkdir -p "$1"
  scratch=$(mktemp -d "$1/tmp.XXXXXX")
}

# Makes the files in `scratch` the step's results. Each NAME is one that an earlier call may have written besides.
# Usage: publish_scratch FOLDER [NAME...]
publish_scratch() {
  local names
  mapfile -t names < <(cd "$scratch" && find . -type f | cut -c 3-)
  outputs "$@" "${names[@]}"
  cp -R "$scratch"/* "$1"
}

end_step() {
  local index
  if [ -n "$scratch" ]; then rm -rf "$scratch"; fi
  for index in "${!output_folders[@]}"; do
    utils/ownership.py note "${output_folders[index]}" <<<"${output_names[index]}"
  done
}
trap end_step EXIT
