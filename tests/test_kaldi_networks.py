"""Model folders made from Kaldi's nnet3 and chain directories, against Kaldi's own programs."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import run, table, write
from kaldi_answers import frame_agreement, read_archive
from siann import Aligner, SiannError, Spotter
from siann.acoustic import nnet3
from siann.acoustic.model import AcousticModel
from siann.audio.source import read_audio
from siann.files import Attachment
from siann.kaldi.data import read_utterances
from siann.model.folder import ModelFolder

KINDS = ("chain", "online", "nnet3")


def recipe_of(source):
    return source.parents[2]


def imported(source, target, *options, status=0):
    return run("siann", "import", "--lang", recipe_of(source) / "data/lang", *options, source, target, status=status)


@pytest.fixture(scope="module")
def models(kaldi_networks, tmp_path_factory):
    """Each is moved after it is made, from a copy that is then deleted."""
    top = tmp_path_factory.mktemp("imported")
    for kind, source in kaldi_networks.items():
        copy = shutil.copytree(recipe_of(source), top / "s5")
        imported(copy / source.relative_to(recipe_of(source)), top / "new")
        (top / "new").rename(top / f"{kind} | model")
        shutil.rmtree(copy)
    return {kind: top / f"{kind} | model" for kind in KINDS}


@pytest.fixture(scope="module")
def data(stress_demo, tmp_path_factory):
    """Six utterances each of two speakers."""
    folder = tmp_path_factory.mktemp("data")
    every = read_utterances(stress_demo / "data/demo/test")
    utterances = every[:6] + every[-6:]
    write(folder / "wav.scp", "".join(f"{u.id} {folder}/{u.id}.wav\n" for u in utterances))
    write(folder / "text", "".join(f"{u.id} {u.text}\n" for u in utterances))
    write(folder / "utt2spk", "".join(f"{u.id} {u.speaker}\n" for u in utterances))
    speakers = (f"{six[0].speaker} {' '.join(u.id for u in six)}\n" for six in (every[:6], every[-6:]))
    write(folder / "spk2utt", "".join(speakers))
    paths = dict(line.split() for line in (stress_demo / "data/demo/test/wav.scp").read_text().splitlines())
    for utterance in utterances:
        shutil.copy(stress_demo / paths[utterance.id], folder / f"{utterance.id}.wav")
    return folder


def kaldi_inputs(kind, source, data, scratch):
    """As stock decoding prepares them: the base features, the network's features, and its options."""
    base, spk2utt = f"ark:{scratch}/base.ark", f"ark:{data}/spk2utt"
    if kind == "nnet3":
        run(
            f"""awk '{{print $1, "sox -D", $2, "-r 8000 -t wav - |"}}' {data}/wav.scp >{scratch}/wav.scp
            while read -r line; do echo "$line" | compute-kaldi-pitch-feats --config=conf/pitch.conf scp:- ark:- |
              process-kaldi-pitch-feats ark:- ark:-; done <{scratch}/wav.scp >{scratch}/pitch.ark
            compute-fbank-feats --config=conf/fbank.conf scp:{scratch}/wav.scp ark:- |
              paste-feats --length-tolerance=2 ark:- ark:{scratch}/pitch.ark {base}
            compute-cmvn-stats --spk2utt={spk2utt} {base} ark:{scratch}/cmvn.ark
            apply-cmvn --utt2spk=ark:{data}/utt2spk ark:{scratch}/cmvn.ark {base} ark:{scratch}/input.ark""",
            cwd=recipe_of(source),
        )
        return base, f"ark:{scratch}/input.ark", "--extra-left-context=50 --extra-left-context-initial=0"
    run(
        f"""compute-mfcc-feats --config=conf/mfcc_hires.conf scp:{data}/wav.scp {base}
        apply-cmvn-online --spk2utt={spk2utt} {source}/global_cmvn.stats {base} ark:{scratch}/input.ark
        ivector-extract-online2 --config=exp/nnet3/ivectors_train_hires/conf/ivector_extractor.conf \
          --max-count={100 * (kind == "online")} {spk2utt} {base} ark:{scratch}/ivectors.ark""",
        cwd=recipe_of(source),
    )
    ivectors = f"--online-ivectors=ark:{scratch}/ivectors.ark --online-ivector-period=10"
    return base, f"ark:{scratch}/input.ark", f"--frame-subsampling-factor=3 {ivectors}"


@pytest.mark.parametrize("kind", KINDS)
def test_scores_and_alignments_are_kaldis(kaldi_networks, models, data, tmp_path, kind):
    source, model = kaldi_networks[kind], AcousticModel(models[kind])
    base, features, options = kaldi_inputs(kind, source, data, tmp_path)
    options += " --frames-per-chunk=150 --use-gpu=no"
    kaldi = read_archive(f"nnet3-compute --use-priors=true {options} {source}/final.mdl {features} ark:-")
    frames, step = read_archive(f"copy-feats {base} ark:-"), 1 if kind == "nnet3" else 3
    for keys in (list(frames)[:6], list(frames)[6:]):
        scorer = model.scorer.for_speaker([frames[key] for key in keys])
        for key in keys:
            np.testing.assert_allclose(scorer.score(frames[key]).loglikes, kaldi[key].repeat(step, axis=0), atol=2e-3)

    lang, scale = recipe_of(source) / "data/lang", 0.1 if kind == "nnet3" else 1.0
    run(
        f"""cp {source}/final.mdl .
        siann-recipe number-text {lang} {data} |
          compile-train-graphs --read-disambig-syms={lang}/phones/disambig.int {source}/tree final.mdl {lang}/L.fst \
            ark:- ark:- |
          nnet3-align-compiled {options} --beam=100 --acoustic-scale={scale} --self-loop-scale={scale} \
            --transition-scale=1.0 final.mdl ark:- {features} ark:- | gzip >ali.1.gz""",
        cwd=tmp_path,
    )
    assert frame_agreement(models[kind], data, tmp_path) >= 0.97


@pytest.mark.parametrize("kind", ["chain", "nnet3"])
def test_a_long_recording_scores_in_blocks_as_in_one_piece(models, data, monkeypatch, kind):
    model = AcousticModel(models[kind])
    features = model.features(np.concatenate([read_audio(u.source) for u in read_utterances(data)[:4]]))
    whole = model.scorer.score(features).loglikes
    monkeypatch.setattr(nnet3, "BLOCK_FRAMES", 200)
    assert len(features) > 700
    np.testing.assert_allclose(model.scorer.score(features).loglikes, whole, atol=1e-3)


@pytest.mark.parametrize("kind", ["chain", "nnet3"])
def test_true_text_is_accepted_and_another_refused(models, data, kind):
    aligner, utterances = Aligner(models[kind]), read_utterances(data)
    for utterance, other in zip(utterances, utterances[1:], strict=False):
        assert aligner.align(utterance.source, utterance.text).problems() == []
        unsaid = [word for word in other.text.split() if word not in utterance.text.split()]
        with pytest.raises(SiannError, match="does not match"):
            aligner.align(utterance.source, " ".join(unsaid))
    with pytest.raises(SiannError, match="does not match"):
        aligner.align(np.zeros(1600, np.float32), utterances[0].text)


def test_a_program_starts_once_in_each_worker_and_workers_change_nothing(models, data, tmp_path):
    real = shutil.which("nnet3-compute")
    write(tmp_path / "nnet3-compute", f'#!/bin/sh\necho >>{tmp_path}/starts\nexec {real} "$@"\n').chmod(0o755)
    alone = shutil.copytree(data, tmp_path / "data", ignore=shutil.ignore_patterns("*spk*"))
    align = f"PATH={tmp_path}:$PATH siann align --model '{models['chain']}' --data {alone}"
    serial = run(align).stdout
    assert len((tmp_path / "starts").read_text()) == 1
    assert run(f"{align} --nj 3").stdout == serial and len(serial.splitlines()) > 24
    assert 3 <= len((tmp_path / "starts").read_text()) <= 5


@pytest.mark.parametrize(("kind", "program"), [("chain", "nnet3-compute"), ("nnet3", "compute-fbank-feats")])
def test_a_missing_program_is_named_once(models, data, tmp_path, kind, program):
    command = (sys.executable, shutil.which("siann"), "align", "--model", models[kind], "--data", data)
    (line,) = run(*command, env={"PATH": str(tmp_path)}, status=1).stderr.splitlines()
    assert program in line and "put Kaldi on PATH" in line


def test_a_program_that_fails_gives_its_reason_and_starts_again(models):
    scorer, features = AcousticModel(models["chain"]).scorer, np.ones((50, 40), np.float32)
    before = scorer.score(features).loglikes
    with pytest.raises(SiannError, match="ivector-extract-online2 failed: Dimension mismatch"):
        scorer.score(features[:, :39])
    np.testing.assert_array_equal(scorer.score(features).loglikes, before)


def test_a_network_whose_config_would_run_a_command_is_refused(kaldi_networks, models, tmp_path):
    folder, mark = ModelFolder(models["nnet3"]), tmp_path / "ran"
    line = f"component name=extra type=FixedAffineComponent matrix='touch {mark} |'\n"
    content = folder.acoustic.model.content.replace(b"input-node", line.encode() + b"input-node", 1)
    edited = replace(folder.acoustic)
    object.__setattr__(edited, "model", Attachment("final.mdl", content))
    folder.copy(tmp_path / "model", acoustic=edited)
    with pytest.raises(SiannError, match="not an nnet3 model as Kaldi writes one"):
        Aligner(tmp_path / "model").align(np.zeros(16000, np.float32), "garden")
    source = shutil.copytree(recipe_of(kaldi_networks["nnet3"]), tmp_path / "s5") / "exp/nnet3/rnn1a"
    write(source / "final.mdl", content)
    assert "not an nnet3 model as Kaldi writes one" in imported(source, tmp_path / "new", status=1).stderr
    assert not mark.exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("mv exp/nnet3/extractor moved", "none lies near it; give --ivector-extractor"),
        ("cp -r exp/nnet3/extractor exp/nnet3/other", "several lie near it"),
        ("rm exp/nnet3/extractor/final.dubm", "has no final.dubm"),
        ("truncate -s 999 exp/nnet3/extractor/final.ie", "ivector-extract-online2 failed"),
        ("cp exp/chain/tree_sp/final.mdl $DIR", "holds only the tree of a chain model"),
        ("rm $DIR/frame_subsampling_factor", "frame_subsampling_factor, which usually holds 3"),
        ("rm $DIR/cmvn_opts", "cmvn_opts: no such file"),
        ("truncate -s -999 $DIR/final.mdl", "check that its files are whole"),
        ("rm conf/mfcc_hires.conf", "takes 40 features a frame, but"),
    ],
)
def test_a_directory_that_is_not_whole_is_refused(kaldi_networks, tmp_path, change, message):
    recipe = shutil.copytree(recipe_of(kaldi_networks["chain"]), tmp_path / "s5")
    run(change, cwd=recipe, env={"DIR": "exp/chain/tdnn1a_sp"})
    assert message in imported(recipe / "exp/chain/tdnn1a_sp", tmp_path / "model", status=1).stderr
    assert not (tmp_path / "model").exists()


def test_a_users_file_in_the_new_folder_is_not_replaced(kaldi_networks, tmp_path):
    theirs = write(tmp_path / "final.mdl", "another model")
    assert "already holds final.mdl" in imported(kaldi_networks["chain"], tmp_path, status=1).stderr
    assert list(tmp_path.iterdir()) == [theirs] and theirs.read_text() == "another model"


def test_an_extractor_is_told_from_others_by_its_id(kaldi_networks, models, tmp_path):
    recipe = shutil.copytree(recipe_of(kaldi_networks["chain"]), tmp_path / "s5")
    source, other = recipe / "exp/chain/tdnn1a_sp", recipe / "exp/nnet3_cleaned/extractor"
    write(shutil.copytree(recipe / "exp/nnet3/extractor", other) / "final.ie.id", "0123\n")
    assert "exp/nnet3/extractor" in imported(source, tmp_path / "found").stderr
    assert "is not that of" in imported(source, tmp_path / "wrong", "--ivector-extractor", other, status=1).stderr
    moved = (recipe / "exp/nnet3/extractor").rename(tmp_path / "elsewhere")
    imported(source, tmp_path / "given", "--ivector-extractor", moved)
    assert Path(tmp_path, "given/model.json").read_text() == (models["chain"] / "model.json").read_text()


@pytest.mark.parametrize("kind", ["chain", "nnet3"])
def test_a_calibrated_network_spots_keywords_in_files_and_streams(models, part_of_demo, sentence, tmp_path, kind):
    model, keywords = tmp_path / "spotter", ["garden", "doctor", "introduce", "window"]
    run("siann", "calibrate", "--nj", 2, "--model", models[kind], "--data", part_of_demo / "dev", model)
    listed, utterances = write(tmp_path / "list.txt", "\n".join(keywords)), read_utterances(part_of_demo / "test")
    rows = table(run("siann", "spot", "--model", model, "--keywords", listed, "--data", part_of_demo / "test").stdout)
    found = {(row["utt"], row["keyword"]) for row in rows}
    said = {(u.id, word) for u in utterances for word in u.text.lower().split() if word in keywords}
    assert len(found & said) >= 0.7 * len(said) > 0 and len(found - said) <= 1
    # This clip begins and ends in digital silence, which the demo never has.
    assert [hit.keyword for hit in Spotter(["banana", "garden", "doctor"], model).spot(sentence)] == [
        "banana",
        "garden",
    ]

    best = max(rows, key=lambda row: float(row["score"]))
    samples = read_audio(next(u.source for u in utterances if u.id == best["utt"]))
    stream = Spotter([best["keyword"]], model).stream()
    (hit,) = [hit for chunk in np.array_split(samples, 20) for hit in stream.feed(chunk)] + stream.finish()
    assert hit.start == pytest.approx(float(best["start"]), abs=0.1)
