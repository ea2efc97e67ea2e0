"""Model folders made from Kaldi's GMM directories, against Kaldi's own programs."""

import shutil

import numpy as np
import pytest
from helpers import run, write
from kaldi_answers import frame_agreement, read_archive
from siann import Aligner, SiannError
from siann.acoustic.mfcc import mfcc
from siann.audio.source import read_audio
from siann.kaldi.data import read_utterances
from siann.model.front_end import Mfcc


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"use-energy": False, "num-mel-bins": 40, "num-ceps": 40, "low-freq": 40, "high-freq": -400},
        {
            "snip-edges": False,
            "window-type": "hamming",
            "frame-length": 20,
            "cepstral-lifter": 0,
            "remove-dc-offset": False,
        },
    ],
)
def test_mfccs(stress_demo, monkeypatch, options):
    monkeypatch.chdir(stress_demo)
    flags = " ".join(f"--{name}={str(value).lower()}" for name, value in options.items())
    kaldi = read_archive(f"head -3 data/demo/test/wav.scp | compute-mfcc-feats --dither=0 {flags} scp:- ark:-")
    settings = Mfcc(dither=0, **{name.replace("-", "_"): value for name, value in options.items()})
    for utterance in read_utterances("data/demo/test")[:3]:
        np.testing.assert_allclose(mfcc(read_audio(utterance.source), settings), kaldi[utterance.id], atol=0.02)


@pytest.mark.parametrize("kind", ["mono", "deltas", "lda", "sat"])
def test_an_imported_model_scores_and_aligns_as_kaldi_does(stress_demo, tmp_path, monkeypatch, kind):
    monkeypatch.chdir(stress_demo)
    source, data = f"exp/demo/kaldi/{kind}", "data/demo/test"
    run("siann", "import", "--lang", "data/demo/lang", source, tmp_path / "model", cwd=stress_demo)
    last = (
        "add-deltas"
        if kind in ("mono", "deltas")
        else f"splice-feats $(cat {source}/splice_opts) ark:- ark:- | transform-feats {source}/final.mat"
    )
    kaldi = read_archive(
        f"head -2 {data}/feats.scp | apply-cmvn --utt2spk=ark:{data}/utt2spk scp:{data}/cmvn.scp scp:- ark:- | "
        f"{last} ark:- ark:- | "
        f"gmm-compute-likes {source}/final.{'alimdl' if kind == 'sat' else 'mdl'} ark:- ark:-"
    )
    ours = read_archive(f"siann-recipe loglikes {tmp_path}/model {data}")
    for key, loglikes in kaldi.items():
        np.testing.assert_allclose(ours[key], loglikes, rtol=2e-3, atol=0.1)
    run("steps/align.sh", data, "data/demo/lang", source, tmp_path / "ali", cwd=stress_demo)
    assert frame_agreement(tmp_path / "model", data, tmp_path / "ali") >= 0.97


def test_a_model_with_pitch_and_marked_phones(stress_demo, tmp_path, monkeypatch):
    monkeypatch.chdir(stress_demo)
    shutil.copytree("data/demo/dict", tmp_path / "dict")
    vowels = r"\b(A[AEHOWY]|E[HRY]|I[HY]|O[WY]|U[HW])\b"
    run(
        f"""cd {tmp_path}; sed -Ei 's/{vowels}/&0 &1/' dict/nonsilence_phones.txt
        sed -Ei 's/ {vowels}/&1/g; s/1/0/g' dict/lexicon.txt; cd -
        utils/fix_data_dir.sh data/demo/dev {tmp_path}/data
        utils/prepare_lang.sh {tmp_path}/dict '<unk>' {tmp_path}/tmp {tmp_path}/lang
        steps/make_mfcc.sh --pitch true {tmp_path}/data {tmp_path}/log {tmp_path}/mfcc
        steps/train_mono.sh --num-iters 5 {tmp_path}/data {tmp_path}/lang {tmp_path}/mono
        steps/align.sh {tmp_path}/data {tmp_path}/lang {tmp_path}/mono {tmp_path}/ali
        siann import --lang {tmp_path}/lang --mfcc-config {tmp_path}/mfcc/mfcc.conf {tmp_path}/mono {tmp_path}/model""",
        cwd=stress_demo,
    )
    assert "AA1_B" in (tmp_path / "lang/phones.txt").read_text()
    assert frame_agreement(tmp_path / "model", tmp_path / "data", tmp_path / "ali") >= 0.97


@pytest.mark.parametrize(
    ("config", "source", "message"),
    [
        ("--frame-shift=5", "kaldi/lda", "--frame-shift=5 is not supported"),
        ("--num-ceps=20", "kaldi/lda", "takes 13 features"),
        ("", "network/examples", "not a diagonal GMM"),
    ],
)
def test_what_cannot_be_imported_is_refused(stress_demo, tmp_path, config, source, message):
    options = ("--lang", "data/demo/lang", "--mfcc-config", write(tmp_path / "mfcc.conf", config))
    assert (
        message
        in run("siann", "import", *options, f"exp/demo/{source}", tmp_path / "model", cwd=stress_demo, status=1).stderr
    )


def test_a_model_without_the_languages_phones_is_refused(kws_demo, tmp_path):
    done = run(
        *("siann", "import", "--language", "en", "--lang", "data/demo/lang", "exp/demo/kaldi/lda", tmp_path / "model"),
        cwd=kws_demo,
        status=1,
    )
    assert "has no phone 'AA'" in done.stderr
    with pytest.raises(SiannError, match="not a model"):
        Aligner(tmp_path / "model")
