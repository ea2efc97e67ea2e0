#!/usr/bin/env bash
# Installs what the checks need, then runs them all: ruff, mypy, shellcheck and pytest, which runs both demo recipes.
# Usage: ./test.sh [pytest options]
set -euo pipefail
cd "$(dirname "$(realpath "$0")")"
local/setup.sh network test
. ./path.sh
python=.env/bin/python

$python -m ruff check .
$python -m ruff format --check .
$python -m mypy
shellcheck ./*.sh .ci/run local/*.sh steps/*.sh utils/*.sh egs/*/run.sh egs/*/local/*.sh benchmarks/*.sh
$python -m pytest --numprocesses 2 --dist loadgroup "$@"
