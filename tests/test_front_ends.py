"""Kaldi's front ends: finding a model's, and computing them."""

import numpy as np
import pytest
from helpers import run, write
from kaldi_answers import read_archive
from siann import SiannError
from siann.acoustic.front_ends import compute_features
from siann.audio.source import read_audio
from siann.model.front_end import Fbank, Mfcc, Pitch, Plp
from siann.training.importing.front_ends import Configs, find_front_end

PITCH = "compute-kaldi-pitch-feats --config=pitch.conf scp:wav.scp ark:- | process-kaldi-pitch-feats"
ONLINE_PITCH = "compute-and-process-kaldi-pitch-feats --config=online_pitch.conf scp:wav.scp ark:-"
HIRES = "--use-energy=false --num-mel-bins=40 --num-ceps=40 --high-freq=-400"


@pytest.mark.parametrize(
    ("rate", "files", "pitch"),
    [
        (16000, {"fbank": "--num-mel-bins=40 --use-energy=true"}, None),
        (16000, {"plp": "--lpc-order=14 --num-ceps=15"}, None),
        (16000, {"mfcc": "--htk-compat=true --window-type=blackman"}, None),
        (8000, {"mfcc": f"{HIRES} --dither=0"}, None),
        (8000, {"plp": "--high-freq=3600 --dither=0", "pitch": "--max-f0=500"}, f"{PITCH} ark:- ark:-"),
        (
            16000,
            {"mfcc": "--dither=0", "pitch": "", "pitch_postprocess": "--add-raw-log-pitch=true"},
            f"{PITCH} --config=pitch_postprocess.conf ark:- ark:-",
        ),
        (
            16000,
            {
                "fbank": "",
                "online_pitch": "--simulate-first-pass-online=true --frames-per-chunk=10 --delay=5 "
                "--normalization-right-context=25",
            },
            ONLINE_PITCH,
        ),
    ],
)
def test_features_are_kaldis(sentence, tmp_path, monkeypatch, rate, files, pitch):
    """Kaldi's dither is the same on the first recording of every process, so it is compared too."""
    monkeypatch.chdir(tmp_path)
    run("sox", "-D", sentence, "-r", rate, "a.wav", cwd=tmp_path)
    write(tmp_path / "wav.scp", "a a.wav\n")
    paths = {}
    for name, options in files.items():
        options += f" --sample-frequency={rate}" * (name != "pitch_postprocess")
        paths[name] = write(tmp_path / f"{name}.conf", "\n".join(options.split()))
    kind = next(iter(files))
    command = f"compute-{kind}-feats --config={kind}.conf scp:wav.scp ark:-"
    kaldi = read_archive(command + f" | paste-feats --length-tolerance=5 ark:- 'ark:{pitch} |' ark:-" * bool(pitch))[
        "a"
    ]
    front_end = find_front_end(tmp_path, kaldi.shape[1], Configs(**paths), is_gmm=False)
    ours = compute_features(front_end, read_audio("a.wav"))
    assert ours.shape == kaldi.shape
    if rate == 16000:
        np.testing.assert_allclose(ours, kaldi, atol=0.02)
    else:
        # The way through 16 kHz leaves a trace of sound in digital silence, whose logarithm is far from Kaldi's.
        samples = np.abs(read_audio("a.wav"))[: 160 * len(ours)].reshape(-1, 160)
        is_sound = samples.max(axis=1) > 0.01
        assert np.abs(ours - kaldi)[is_sound].mean() < 0.02 * kaldi[is_sound].std(axis=0).mean()


@pytest.mark.parametrize(
    "front_end", [Fbank(pitch=Pitch()), Plp(snip_edges=False), Mfcc(sample_frequency=8000, pitch=Pitch(is_online=True))]
)
@pytest.mark.parametrize("length", [1, 399, 900, 16000])
def test_any_audio_gives_the_same_finite_frames_every_time(front_end, length):
    first, second = (compute_features(front_end, np.zeros(length, np.float32)) for _ in range(2))
    assert len(first) and first.shape[1] == front_end.dimension and np.isfinite(first).all()
    np.testing.assert_array_equal(first, second)


@pytest.fixture
def recipe(tmp_path):
    for name, options in {
        "mfcc": "\ufeff--use-energy=false  # mine\r\n",
        "mfcc_hires": HIRES,
        "fbank": "--num-mel-bins=24",
        "pitch": "--min-f0=60",
        "online_pitch": "--delay=5",
        "decode": "beam=11",
    }.items():
        write(tmp_path / f"conf/{name}.conf", options)
    return tmp_path


def test_the_config_that_fits_is_found(recipe, capsys):
    def found(dimension, is_gmm=True, **given):
        return find_front_end(recipe / "exp/chain/tdnn", dimension, Configs(**given), is_gmm=is_gmm)

    assert found(13) == Mfcc(use_energy=False)
    assert found(24, is_gmm=False) == Fbank(num_mel_bins=24)
    assert found(40, is_gmm=False).num_ceps == 40
    assert found(16).pitch.tracking.min_f0 == 60
    assert f"--mfcc-config {recipe}/conf/mfcc.conf --pitch-config {recipe}/conf/pitch.conf" in capsys.readouterr().err
    assert found(43, is_gmm=False, online_pitch=recipe / "conf/online_pitch.conf").pitch.processing.delay == 5
    with pytest.raises(SiannError, match="(?s)several front ends.*--pitch-config.*--online-pitch-config"):
        found(43, is_gmm=False)
    with pytest.raises(SiannError, match="takes 80 features.*fbank.conf makes 24"):
        found(80)
    plp = write(recipe / "conf/plp.conf", "")
    with pytest.raises(SiannError, match="(?s)several front ends.*--mfcc-config.*--plp-config"):
        found(13)
    assert found(13, plp=plp) == Plp()


@pytest.mark.parametrize("option", ["--vtln-map=ark:warps", "--config=other.conf", "--window-type=x", "--dither=no"])
def test_options_that_are_not_known_values_are_refused(tmp_path, option):
    with pytest.raises(SiannError, match=f"fbank.conf: {option} is not supported"):
        find_front_end(tmp_path, 23, Configs(fbank=write(tmp_path / "fbank.conf", option)), is_gmm=True)
