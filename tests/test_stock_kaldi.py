"""Our directories under Kaldi's stock scripts, and theirs under ours. These need KALDI_ROOT to hold egs/wsj/s5."""

import os
import random
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, run
from test_data_dirs import data_dir
from test_kaldi_models import frame_agreement

STOCK = Path(os.environ.get("KALDI_ROOT", "/nonexistent"), "egs/wsj/s5")
pytestmark = pytest.mark.skipif(not (STOCK / "steps/align_si.sh").exists(), reason="KALDI_ROOT has no stock scripts")


@pytest.fixture(scope="module")
def stock(stress_demo, tmp_path_factory):
    """A stock recipe's folder, holding a copy of the demo's data and models."""
    folder = tmp_path_factory.mktemp("stock")
    for name in ("data", "exp", "conf"):
        shutil.copytree(stress_demo / name, folder / name, symlinks=True)
    for name in ("steps", "utils"):
        (folder / name).symlink_to(STOCK / name)
    (folder / "path.sh").write_text("export PATH=$PWD/utils:$PATH LC_ALL=C\n")
    return folder


def test_our_directories_pass_the_stock_validators(stock, stress_demo):
    run("utils/prepare_lang.sh", stock / "data/demo/dict", "<unk>", stock / "data/tmp", stock / "data/marked", cwd=ROOT)
    run(
        """. ./path.sh; utils/validate_data_dir.sh data/demo/train; utils/validate_dict_dir.pl data/demo/dict
        utils/validate_lang.pl data/demo/lang; utils/validate_lang.pl data/marked""",
        cwd=stock,
    )


@pytest.mark.parametrize("seed", range(12))
def test_our_splits_are_kaldis(tmp_path, seed):
    chance = random.Random(seed)
    sizes, jobs = [chance.choice([1, 1, 2, 9]) for _ in range(chance.randint(5, 8))], chance.randint(2, 5)
    for name, folder in (("ours", ROOT), ("theirs", STOCK)):
        run("utils/split_data.sh", data_dir(tmp_path / name, sizes), jobs, cwd=folder)
    run("diff", "-r", "--exclude=.checksums", tmp_path / "ours", tmp_path / "theirs")


def test_stock_alignment_and_decoding_work_on_our_models(stock):
    run(
        """. ./path.sh; steps/align_si.sh --nj 2 data/demo/test data/demo/lang exp/demo/kaldi/lda exp/ali
        cp -r data/demo/lang data/loop
        awk '$1 !~ /[<#]/ {print 0, 0, $2, $2, 4} END {print 0}' data/loop/words.txt | fstcompile > data/loop/G.fst
        utils/mkgraph.sh data/loop exp/demo/kaldi/lda exp/graph
        steps/decode.sh --nj 2 --skip-scoring true exp/graph data/demo/test exp/demo/kaldi/lda/decode
        lattice-best-path --acoustic-scale=0.1 'ark:gunzip -c exp/demo/kaldi/lda/decode/lat.*.gz |' ark,t:- |
          utils/int2sym.pl -f 2- data/loop/words.txt > best""",
        cwd=stock,
    )
    assert float(run("compute-wer", "--text", "ark:data/demo/test/text", "ark:best", cwd=stock).stdout.split()[1]) < 30


def test_a_stock_trained_model_is_imported(stock, monkeypatch):
    monkeypatch.chdir(stock)
    run(
        """. ./path.sh; utils/prepare_lang.sh data/demo/dict '<unk>' data/tmp data/theirs
        steps/train_mono.sh --nj 2 --num-iters 8 data/demo/train data/theirs exp/mono
        steps/train_sat.sh --num-iters 6 300 1500 data/demo/train data/theirs exp/mono exp/sat
        steps/align_fmllr.sh --nj 2 data/demo/test data/theirs exp/sat exp/sat_ali
        siann import --lang data/theirs exp/sat model""",
        cwd=stock,
    )
    assert frame_agreement("model", "data/demo/test", "exp/sat_ali") >= 0.97


@pytest.mark.parametrize("name", ["run.pl", "queue.pl"])
def test_stock_dispatchers_work_as_cmd(stress_demo, tmp_path, name):
    # A stand-in for Grid Engine's qsub, which runs the array here and now.
    (tmp_path / "qsub").write_text(
        '#!/bin/bash\ntasks=$(grep -oP -- "-t \\d+:\\K\\d+" <<<"$*" || echo 1)\n'
        'for task in $(seq "$tasks"); do SGE_TASK_ID=$task bash "${@: -1}"; done\n'
        'echo "Your job 1 (x) has been submitted"\n'
    )
    (tmp_path / "qsub").chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    cmd = STOCK / "utils/parallel" / name
    run(
        "steps/align.sh",
        "--cmd",
        cmd,
        "data/demo/dev",
        "data/demo/lang",
        "exp/demo/kaldi/sat",
        tmp_path / "ali",
        cwd=stress_demo,
        env=env,
    )
    assert (tmp_path / "ali/ali.1.gz").read_bytes() == (stress_demo / "exp/demo/ali/dev/kaldi/ali.1.gz").read_bytes()
