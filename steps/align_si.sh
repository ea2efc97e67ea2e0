#!/usr/bin/env bash
# Aligns transcripts in one pass, without adapting to the speakers. The options are those of steps/align.sh.
# Usage: steps/align_si.sh [options] DATA LANG MODEL_DIR DIR
exec steps/align.sh --fmllr false "$@"
