#!/usr/bin/env bash
# Aligns transcripts in two passes, and writes each speaker's transform. The options are those of steps/align.sh.
# Usage: steps/align_fmllr.sh [options] DATA LANG MODEL_DIR DIR
exec steps/align.sh --fmllr true "$@"
