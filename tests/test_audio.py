import array
import io

import numpy as np
import pytest
import siann
import soundfile
import soxr
from helpers import voiced, write
from hypothesis import given
from hypothesis import strategies as st
from siann import SiannError
from siann.audio.source import Source, read_audio, wav_bytes
from siann.audio.windows import running_peak, sliding_windows

TONE = voiced(np.linspace(120, 240, 32000))


@pytest.mark.parametrize(
    ("form", "subtype", "rate"),
    [
        *(("WAV", "PCM_U8", 16000), ("WAV", "PCM_24", 44100), ("WAV", "FLOAT", 48000), ("WAV", "ULAW", 8000)),
        *(
            ("FLAC", "PCM_16", 22050),
            ("MP3", None, 44100),
            ("OGG", "VORBIS", 16000),
            ("OGG", "OPUS", 48000),
            ("NIST", "PCM_16", 16000),
            ("WAV", "GSM610", 8000),
            ("WAV", "IMA_ADPCM", 8000),
        ),
    ],
)
def test_every_format_gives_the_same_samples(tmp_path, form, subtype, rate):
    soundfile.write(tmp_path / "a", soxr.resample(TONE, 16000, rate), rate, subtype, format=form)
    assert np.corrcoef(read_audio(tmp_path / "a")[: len(TONE)], TONE)[0, 1] > 0.98


@pytest.mark.parametrize("gains", [(0, 1), (1, 0), (1, 1), (1, -1)])
def test_speech_on_any_channel_is_heard(gains):
    assert abs(np.corrcoef(read_audio(np.outer(TONE, gains)), TONE)[0, 1]) > 0.999


@pytest.mark.parametrize(
    ("form", "subtype"), [("WAV", None), ("FLAC", None), ("MP3", None), ("OGG", "OPUS"), ("OGG", "VORBIS")]
)
def test_a_truncated_file_is_refused(tmp_path, form, subtype):
    soundfile.write(tmp_path / "a", np.tile(TONE, 5), 16000, subtype, format=form)
    whole = (tmp_path / "a").read_bytes()
    with pytest.raises(SiannError, match="truncated|damaged"):
        read_audio(write(tmp_path / "a", whole[: len(whole) * 2 // 3]))


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "empty"), (b"\0\0\0 ftypM4A " * 9, "damaged; copy"), (b"some other form", "ffmpeg -i '.*/my talk.m4a'")],
)
def test_an_unreadable_file_gets_its_remedy(tmp_path, content, message):
    with pytest.raises(SiannError, match=message):
        read_audio(write(tmp_path / "my talk.m4a", content))


def test_a_segment_of_a_command(tmp_path):
    soundfile.write(tmp_path / "a.flac", TONE, 16000)
    part = read_audio(Source(f"sox {tmp_path}/a.flac -t wav - | cat", is_command=True, start=0.5, end=1.0))
    np.testing.assert_allclose(part, TONE[8000:16000], atol=1e-4)
    with pytest.raises(SiannError, match="failed with status 1"):
        read_audio(Source("false | cat", is_command=True))


def test_audio_past_the_limit_is_refused():
    with pytest.raises(SiannError, match="limit"):
        read_audio(TONE, max_seconds=1)


@given(st.lists(st.integers(0, 900), min_size=1, max_size=8), st.integers(1, 5), st.integers(0, 4), st.integers(0, 4))
def test_window_cores_cover_the_audio_once(sizes, core, before, after):
    samples = np.arange(sum(sizes))
    windows = list(sliding_windows(np.split(samples, np.cumsum(sizes)[:-1]), core=core, before=before, after=after))
    cores = [window.samples[window.core.start * 160 : window.core.stop * 160] for window in windows]
    assert [sample for own in cores for sample in own] == samples.tolist()
    assert all(window.samples[0] == window.first * 160 for window in windows)


@given(st.lists(st.integers(0, 99), min_size=1), st.integers(0, 9), st.integers(0, 9))
def test_running_peak(values, before, after):
    expected = [max(values[max(0, i - before) : i + after + 1]) for i in range(len(values))]
    assert running_peak(np.array(values), before, after).tolist() == expected


def test_a_recordings_command_runs_once_for_all_its_segments(tmp_path):
    soundfile.write(tmp_path / "a.wav", TONE, 16000, "FLOAT")
    command = f"echo run >>{tmp_path}/runs; cat {tmp_path}/a.wav"
    for start in (1.0, 0.0, 0.5):
        part = read_audio(Source(command, is_command=True, start=start, end=start + 0.5))
        np.testing.assert_array_equal(part, TONE[int(start * 16000) :][:8000])
    assert (tmp_path / "runs").read_text() == "run\n"


PCM = np.rint(TONE * 32768).astype(np.int16)
FORMS = {
    "bytes": wav_bytes(TONE),
    "bytearray": bytearray(wav_bytes(TONE)),
    "memoryview": memoryview(wav_bytes(TONE)),
    "file object": io.BytesIO(wav_bytes(TONE)),
    "view of samples": memoryview(array.array("h", PCM)),
    "list of floats": TONE.tolist(),
    "list of integers": PCM.tolist(),
    "int64": PCM.astype(np.int64),
    "int32": PCM.astype(np.int32),
    "full int32": PCM.astype(np.int32) << 16,
    "big-endian": PCM.astype(">i2"),
    "uint16": (PCM.astype(int) + 32768).astype(np.uint16),
    "uint32": (PCM.astype(int) + 32768).astype(np.uint32),
    "channels first": np.array([TONE, TONE]),
    "one row": TONE[None],
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_in_python_gives_the_same_samples(name):
    np.testing.assert_allclose(read_audio(FORMS[name], sample_rate=16000.0), TONE, atol=1e-4)


@pytest.mark.parametrize(
    "audio",
    [
        None,
        3,
        {},
        [],
        (TONE, 16000),
        ["a.wav"],
        TONE + 1j,
        np.ones((99, 99)),
        [np.nan],
        PCM.tobytes(),
        io.StringIO("a"),
        "\0",
    ],
    ids=lambda audio: type(audio).__name__,
)
def test_what_is_not_audio_is_refused(audio):
    with pytest.raises(SiannError):
        read_audio(audio)


@pytest.mark.parametrize("rate", [0, 16, "16000", None, np.nan])
def test_a_wrong_rate_is_refused(rate):
    with pytest.raises(SiannError, match="sample rate"):
        read_audio(TONE, sample_rate=rate)


def test_a_stream_takes_bytes_cut_anywhere(command):
    spotter, data = siann.Spotter(["tâi-uân"]), command.read_bytes()
    by_bytes, by_array = spotter.stream(sample_rate=16000.0), spotter.stream()
    hits = [hit for first in range(44, len(data), 333) for hit in by_bytes.feed(data[first : first + 333])]
    assert hits and hits + by_bytes.finish() == by_array.feed(read_audio(command)) + by_array.finish()
    with pytest.raises(SiannError, match="bytes of a file"):
        spotter.stream().feed(data)
