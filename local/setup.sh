#!/usr/bin/env bash
# Builds the checkout's environment in .env/, or the parts of it that are missing or out of date.
# Usage: local/setup.sh [gpu] [network] [test] [peers]
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
env=$root/.env
cd "$root"
. ./path.sh

manager=$(command -v micromamba || command -v mamba || command -v conda || echo "${MAMBA_EXE:-${CONDA_EXE:-}}")

# It says whether a build has been begun, since the environment's own folder must start out empty.
lock=$root/.env.lock
# Two recipes may start at once in a fresh clone.
if command -v flock >/dev/null; then exec 8>>"$lock" && flock 8; fi

pip_install() {
  "$env/bin/python" -m pip install --quiet --root-user-action ignore --editable ".[$1]"
  # Where Python may not save bytecode, as on many clusters, every job would otherwise compile the package again.
  "$env/bin/python" -m compileall -q python utils
}

make_environment() {
  local kaldi scratch
  kaldi=$(command -v gmm-est || true)
  if [[ $kaldi == "$env"/* ]]; then kaldi=; fi
  if [[ -e $env || -L $env ]] && [[ ! -f $env/.programs && ! -s $lock ]] && ! rmdir "$env" 2>/dev/null; then
    echo "$env is where siann builds its environment, but siann did not make what is there; move it" >&2
    exit 1
  fi
  if [ -z "$manager" ] && ! { [ -n "$kaldi" ] && python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; }; then
    echo "siann needs Kaldi and Python 3.11. Install micromamba (https://mamba.readthedocs.io), mamba or conda, and run" \
      "this again: it then installs both inside $env. Or install Python 3.11 and set KALDI_ROOT to a built Kaldi." >&2
    exit 1
  fi
  echo building >"$lock"
  rm -rf "$env"
  if [ -n "$manager" ] && [ -z "$kaldi" ]; then
    "$manager" env create --yes --quiet --prefix "$env" --file environment.yml
  elif [ -n "$manager" ]; then
    scratch=$(mktemp -d)
    grep -v kaldi= environment.yml >"$scratch/environment.yml"
    "$manager" env create --yes --quiet --prefix "$env" --file "$scratch/environment.yml"
    rm -r "$scratch"
  else
    python3 -m venv "$env"
  fi
  if [ -n "$kaldi" ]; then touch "$env/.without_kaldi"; fi
}

install() {
  case $1 in
    programs) make_environment ;;
    gpu)
      # pip would take conda's CPU build for the PyTorch that is asked for.
      if compgen -G "$env/conda-meta/pytorch-*cpu*" >/dev/null; then
        "$manager" remove --yes --quiet --force --prefix "$env" pytorch libtorch
      fi
      pip_install network ;;
    network)
      # PyPI's PyTorch brings gigabytes of CUDA libraries, which only a machine with a GPU can use.
      if [[ -d $env/conda-meta && -n $manager && ! -e $env/.gpu ]] && ! nvidia-smi >/dev/null 2>&1; then
        "$manager" install --yes --quiet --prefix "$env" --override-channels --channel conda-forge 'pytorch=2.13=cpu_generic*'
      else
        pip_install network
      fi ;;
    recipes | test | peers) pip_install "$1" ;;
    *) echo "$0: no part named '$1'; the parts are gpu, network, test and peers" >&2; exit 2 ;;
  esac
}

# The Kaldi that the environment was built beside may no longer be on PATH.
if [ -e "$env/.without_kaldi" ] && ! command -v gmm-est >/dev/null; then : >"$env/.programs"; fi

for part in programs recipes "$@"; do
  # An environment holds its own path, so a moved checkout needs a new one.
  version=$root/$(if [ "$part" = programs ]; then cksum <environment.yml; else cksum <pyproject.toml; fi)
  if [ "$(cat "$env/.$part" 2>/dev/null)" != "$version" ]; then
    echo "Installing '$part' in $env (first use only)" >&2
    install "$part" >&2
    echo "$version" >"$env/.$part"
    : >"$lock"
  fi
done
