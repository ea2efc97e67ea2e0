# shellcheck shell=bash
# How jobs run. For Slurm, replace run.py with "slurm.py --mem 4G". Kaldi's run.pl, queue.pl and slurm.pl work too.
export train_cmd=${train_cmd:-run.py}
export decode_cmd=${decode_cmd:-$train_cmd}
# For network training on a GPU, as in "slurm.py --mem 16G --gpu 1 --partition gpu". If empty, train_cmd runs it.
export cuda_cmd=${cuda_cmd:-}
