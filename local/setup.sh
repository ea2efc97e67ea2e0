#!/usr/bin/env bash
# Builds the checkout's environment in .env/, or the parts of it that are missing or out of date.
# Usage: local/setup.sh [network] [test] [peers]
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
env=$root/.env
cd "$root"
. ./path.sh

manager=$(command -v micromamba || command -v mamba || command -v conda || echo "${MAMBA_EXE:-${CONDA_EXE:-}}")

# Two recipes may start at once in a fresh clone.
if command -v flock >/dev/null; then exec 8>.env.lock && flock 8; fi

pip_install() {
  "$env/bin/python" -m pip install --quiet --root-user-action ignore --editable ".[$1]"
  # Where Python may not save bytecode, as on many clusters, every job would otherwise compile the package again.
  "$env/bin/python" -m compileall -q python utils/jobs.py
}

make_environment() {
  local kaldi
  kaldi=$(command -v gmm-est || true)
  if [ -e "$env" ] && [ ! -d "$env" ]; then
    echo "$env is where siann builds its environment; move that file" >&2
    exit 1
  fi
  rm -rf "$env"
  if [ -n "$manager" ] && [[ -z $kaldi || $kaldi == "$env"/* ]]; then
    "$manager" env create --yes --quiet --prefix "$env" --file environment.yml
  elif [ -n "$manager" ]; then
    grep -v kaldi= environment.yml >"${TMPDIR:-/tmp}/siann.$$.yml"
    "$manager" env create --yes --quiet --prefix "$env" --file "${TMPDIR:-/tmp}/siann.$$.yml"
    rm "${TMPDIR:-/tmp}/siann.$$.yml"
  elif [ -n "$kaldi" ] && python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    python3 -m venv "$env"
  else
    echo "siann needs Kaldi and Python 3.11. Install micromamba (https://mamba.readthedocs.io), mamba or conda, and run" \
      "this again: it then installs both inside $env. Or install Python 3.11 and set KALDI_ROOT to a built Kaldi." >&2
    exit 1
  fi
}

install() {
  case $1 in
    programs) make_environment ;;
    network)
      # PyPI's PyTorch brings gigabytes of CUDA libraries, which only a machine with a GPU can use.
      if [ -d "$env/conda-meta" ] && [ -n "$manager" ] && ! nvidia-smi >/dev/null 2>&1; then
        "$manager" install --yes --quiet --prefix "$env" --override-channels --channel conda-forge 'pytorch=2.13=cpu_generic*'
      else
        pip_install network
      fi ;;
    recipes | test | peers) pip_install "$1" ;;
    *) echo "$0: no part named '$1'; the parts are network, test and peers" >&2; exit 2 ;;
  esac
}

for part in programs recipes "$@"; do
  # An environment holds its own path, so a moved checkout needs a new one.
  version=$root/$(if [ "$part" = programs ]; then cksum <environment.yml; else cksum <pyproject.toml; fi)
  if [ "$(cat "$env/.$part" 2>/dev/null)" != "$version" ]; then
    echo "Installing '$part' in $env (first use only)" >&2
    install "$part" >&2
    echo "$version" >"$env/.$part"
  fi
done
