"""Recordings with several channels, and with offsets."""

from xml.etree import ElementTree

import numpy as np
import pytest
import siann
import soundfile
import soxr
from helpers import run, say_english, say_taiwanese, table, voiced, write
from siann.audio.source import Source, read_audio, read_channels, wav_bytes

KEYWORDS = ["tâi-uân", "單位"]


@pytest.fixture(scope="module")
def spotter():
    return siann.Spotter(KEYWORDS)


@pytest.fixture(scope="module")
def speech(command):
    return read_audio(command)


@pytest.fixture(scope="module")
def other(speech):
    return np.resize(say_english("she sees fresh fish each week"), len(speech))


def in_a_room(samples, seed):
    random = np.random.default_rng(seed)
    echo = random.normal(0, 0.012, 3200) * np.geomspace(1, 0.001, 3200)
    echo[seed * 5] = 1
    return np.convolve(samples, echo)[: len(samples)] + random.normal(0, 0.0005, len(samples))


SAME = {
    "copies": lambda x: [x, x],
    "one silent": lambda x: [0 * x, x],
    "one hissing": lambda x: [np.random.default_rng(0).normal(0, 0.003, len(x)), x],
    "inverted": lambda x: [x, -x],
    "a pair of microphones": lambda x: [in_a_room(x, 0), 0.5 * in_a_room(x, 1)],
    "opposite offsets": lambda x: [x / 50 + 0.03, x / 50 - 0.03],
    "inverted, with an offset": lambda x: [x / 50 + 0.03, 0.03 - x / 50],
}


@pytest.mark.parametrize("name", SAME)
def test_channels_with_one_sound_are_one_signal(name, spotter, speech):
    samples = np.column_stack(SAME[name](speech))
    assert list(read_channels(samples)) == [None]
    assert [(hit.keyword, hit.channel) for hit in spotter.spot(samples)] == [(keyword, None) for keyword in KEYWORDS]


@pytest.mark.parametrize("rate", [16000, 44100])
def test_an_offset_changes_no_hit(spotter, speech, rate):
    quiet = soxr.resample(speech, 16000, rate) / 100
    plain, raised, lowered = (spotter.spot(quiet + offset, sample_rate=rate) for offset in (0, 0.1, -0.03))
    for hits in (raised, lowered):
        assert [hit.keyword for hit in hits] == KEYWORDS
        assert [hit.end for hit in hits] == pytest.approx([hit.end for hit in plain], abs=0.015)
    # Samples are compared, as the 8-bit network's scores move by 0.02 with the last bit of a float.
    for offset in (0.1, -0.03):
        np.testing.assert_allclose(
            read_audio(quiet + offset, sample_rate=rate), read_audio(quiet, sample_rate=rate), atol=3e-8
        )


def test_each_speaker_is_given_apart(speech, other):
    samples = np.column_stack([other, other, 0 * other, speech])
    signals = read_channels(samples)
    assert list(signals) == [None, 1, 4]
    np.testing.assert_allclose([signals[1], signals[4]], [other, speech], atol=0.005)
    assert list(read_channels(samples, channel=2)) == [2]
    with pytest.raises(siann.SiannError, match="no channel 5"):
        read_channels(samples, channel=5)
    with pytest.raises(siann.SiannError, match="counted from 1"):
        read_audio(samples, channel=0)


@pytest.mark.parametrize("crosstalk", [0, 0.2])
def test_hits_name_their_channel_once(spotter, speech, crosstalk):
    left, right = np.pad(speech, (0, len(speech))), np.pad(speech, (len(speech), 0))
    samples, stream = np.column_stack([left + crosstalk * right, right + crosstalk * left]), spotter.stream()
    live = [hit for chunk in np.array_split(samples, 50) for hit in stream.feed(chunk)] + stream.finish()
    for hits in (spotter.spot(samples), live):
        assert [(hit.keyword, hit.channel) for hit in hits] == [(word, own) for own in (1, 2) for word in KEYWORDS]


def test_two_speakers_may_say_a_keyword_at_once(speech):
    lower = np.resize(soxr.resample(speech, 16000, 18500)[800:], len(speech))
    assert sorted(hit.channel for hit in siann.Spotter(KEYWORDS[:1]).spot(np.column_stack([speech, lower]))) == [1, 2]


@pytest.mark.parametrize(("early", "channel"), [((1, 1), None), ((1, 0), 1)])
def test_a_difference_that_shows_only_late(spotter, speech, other, early, channel):
    pause = np.zeros((70 * 16000, 2))
    samples = np.concatenate([np.outer(speech, early), pause, np.column_stack([0 * other, speech])])
    assert [hit.channel for hit in spotter.spot(samples)] == [channel, channel, 2, 2]
    assert list(read_channels(samples)) == [None, 1, 2]


def test_stereo_joined_to_mono(spotter, speech, other, tmp_path):
    path = write(tmp_path / "a.wav", wav_bytes(speech) + wav_bytes(np.column_stack([other, speech])))
    assert [hit.channel for hit in spotter.spot(path)] == [None, None, 2, 2]


def test_a_segment_names_the_channel_that_speaks(spotter, speech, tmp_path):
    path = write(tmp_path / "a.wav", wav_bytes(np.outer(speech, [0, 1])))
    assert [hit.channel for hit in spotter.spot(Source(str(path), start=0.1))] == [2, 2]


def test_every_format_names_the_channel(other, tmp_path):
    speech = np.resize(say_taiwanese("tâi-uân tshiánn-lí tan-uī"), len(other))
    soundfile.write(tmp_path / "call.flac", np.column_stack([other, speech]), 16000)
    write(tmp_path / "list", KEYWORDS[0])

    def output(*more):
        return run("siann", "spot", "--keywords", "list", "call.flac", *more, cwd=tmp_path).stdout

    (row,) = table(output("--all", "--channel", 2))[:1]
    assert list(row.items())[-1] == ("channel", "2")
    assert output("--format", "ctm").split()[:2] == ["call", "2"]
    assert ElementTree.fromstring(output("--format", "kwslist"))[0][0].get("channel") == "2"
    assert "tâi-uân (channel 2)" in output("--format", "textgrid")
    assert not table(output("--channel", 1))


def test_pitch_of_a_chosen_channel(tmp_path):
    path = write(tmp_path / "a.wav", wav_bytes(np.column_stack([voiced(np.full(8000, hz)) for hz in (110, 170)])))
    rows = table(run("siann", "pitch", path, "--channel", 2).stdout)
    assert np.median([float(row["hz"]) for row in rows]) == pytest.approx(170, rel=0.01)


def test_a_streams_integers_keep_one_scale(spotter, speech):
    samples = np.int32(speech * np.minimum(1, np.arange(len(speech)) / 8000) ** 4 * 2**23)
    found = []
    for form in (samples, samples / 2**23):
        stream = spotter.stream()
        hits = [hit for first in range(0, len(form), 160) for hit in stream.feed(form[first : first + 160])]
        found.append({(hit.keyword, hit.end): hit.score for hit in hits + stream.finish()})
    assert found[1] and found[0] == pytest.approx(found[1], abs=0.01)
