# shellcheck shell=bash
# Source this file to put siann, Kaldi and the dispatchers on PATH. Cluster jobs rely on it alone.
SIANN_ROOT=$(dirname "$(readlink -f "${BASH_SOURCE[0]:-$0}")")
export SIANN_ROOT

if [ -n "${KALDI_ROOT:-}" ]; then
  for siann_bin in "$KALDI_ROOT"/src/*bin "$KALDI_ROOT"/tools/openfst/bin; do
    if [ -d "$siann_bin" ]; then PATH=$siann_bin:$PATH; fi
  done
  unset siann_bin
fi
case :$PATH: in
  *:"$SIANN_ROOT/.env/bin":*) ;;
  # A Kaldi that is already on PATH wins over the checkout's own. So may the system's Python, which is why
  # utils/*.py keep to version 3.9.
  *) if command -v gmm-est >/dev/null; then PATH=$PATH:$SIANN_ROOT/.env/bin; else PATH=$SIANN_ROOT/.env/bin:$PATH; fi
     PATH=$SIANN_ROOT/utils:$PATH ;;
esac
export PATH

export LC_ALL=C PYTHONUTF8=1
# Parallel work comes from jobs; threads inside each would only compete.
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1
