"""Files as phones, browsers, pipes and `cat` make them. Each holds the same sweep, whose place can be measured."""

import io
import os
import struct
import threading
import tracemalloc
from functools import cache

import numpy as np
import pytest
import siann
import soundfile
from encoding import Pipe, encode
from helpers import run, voiced, write
from siann import SiannError
from siann.audio import ffmpeg
from siann.audio.containers import find_recording
from siann.audio.decoding import SNIFFED_BYTES
from siann.audio.reader import Reader
from siann.audio.source import Source, read_audio, read_blocks, wav_bytes

SWEEP = voiced(np.geomspace(100, 400, 96000))
WAV = wav_bytes(SWEEP)
# The muxer, the codec, the rate, whether it is piped, and the seconds of encoder delay that the file does not record.
FORMATS = {
    "m4a": ("ipod", "aac", 44100, False, 0),
    "alac": ("ipod", "alac", 16000, False, 0),
    "3gp": ("3gp", "aac", 16000, False, 0),
    "webm": ("webm", "libopus", 48000, False, 0),
    "piped webm": ("webm", "libopus", 48000, True, 0),
    "opus": ("ogg", "libopus", 48000, False, 0),
    "mp3": ("mp3", "libmp3lame", 22050, False, 0),
    "piped mp3": ("mp3", "libmp3lame", 44100, True, 1105 / 44100),
    "aac": ("adts", "aac", 48000, True, 1024 / 48000),
    "flac": ("flac", "flac", 16000, False, 0),
    "piped flac": ("flac", "flac", 16000, True, 0),
    "wav": ("wav", "pcm_s24le", 48000, False, 0),
    "piped wav": ("wav", "pcm_s16le", 16000, True, 0),
    "adpcm": ("wav", "adpcm_ms", 16000, False, 0),
    "piped adpcm": ("wav", "adpcm_ms", 16000, True, 0),
    "aiff": ("aiff", "pcm_s16be", 22050, False, 0),
    "piped aiff": ("aiff", "pcm_s16be", 16000, True, 0),
    "caf": ("caf", "pcm_s16le", 16000, False, 0),
    "au": ("au", "pcm_mulaw", 8000, False, 0),
    "w64": ("w64", "pcm_s16le", 16000, False, 0),
    "ts": ("mpegts", "aac", 48000, True, 1024 / 48000),
    "ac3": ("ac3", "ac3", 48000, True, 256 / 48000),
}
WITHOUT_END = ("piped mp3", "aac", "piped wav", "piped adpcm", "piped aiff", "ts", "ac3")


@cache
def file_of(name):
    form, codec, rate, piped, _ = FORMATS[name]
    return encode(SWEEP, form, codec, rate, piped=piped)


def start_of_sweep(samples):
    """In seconds, judged by where its last second lies."""
    last, size = SWEEP[-16000:], 1 << 19
    fit = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(last, size).conj())
    assert fit.max() > 0.8 * last @ last
    return fit.argmax() / 16000 - 5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FORMATS)
def test_a_format_is_read_whole_and_on_time_from_a_file_or_a_pipe(name, tmp_path):
    samples = read_audio(write(tmp_path / "misnamed.txt", file_of(name)))
    assert start_of_sweep(samples) == pytest.approx(FORMATS[name][-1], abs=0.001)
    assert 6 <= len(samples) / 16000 < 6.15
    np.testing.assert_array_equal(read_audio(Pipe(file_of(name))), samples)


def test_amr_is_read():
    frames = [b"\x3c" + np.random.default_rng(seed).bytes(31) for seed in range(100)]
    assert len(read_audio(b"#!AMR\n" + b"".join(frames))) == 100 * 320


@pytest.mark.parametrize(("form", "codec"), [("mp4", "aac"), ("matroska", "libopus")])
def test_a_film_is_timed_as_a_player_shows_it(form, codec):
    film = encode(SWEEP, form, codec, 48000, picture="film", delay=1.5)
    assert start_of_sweep(read_audio(film)) == pytest.approx(1.5, abs=0.01)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FORMATS)
def test_joined_files_are_read_to_the_end(name):
    alone, both = read_audio(file_of(name)), read_audio(file_of(name) * 2)
    # Resampling rounds a length to whole samples.
    assert len(both) == pytest.approx(2 * len(alone), abs=1)
    assert start_of_sweep(both[len(alone) :]) == pytest.approx(start_of_sweep(alone), abs=0.001)


@pytest.mark.parametrize(
    ("form", "codec"), [("mp3", "libmp3lame"), ("ogg", "libopus"), ("flac", "flac"), ("wav", "pcm_s16le")]
)
def test_rate_and_channels_may_change_at_a_join(form, codec):
    samples = read_audio(encode(SWEEP[:8000], form, codec) + encode(np.outer(SWEEP, [1, 1]), form, codec, 48000))
    assert (len(samples), start_of_sweep(samples)) == (104000, pytest.approx(0.5, abs=0.001))


def test_piped_wav_files_at_two_rates():
    assert len(read_audio(file_of("piped wav") + encode(SWEEP, "wav", "pcm_s16le", 44100, piped=True))) == 192000


def test_audio_that_cannot_be_reached_is_not_dropped_silently():
    for data in (file_of("opus") + b"\n" + file_of("opus"), file_of("aiff") + SWEEP.tobytes()):
        with pytest.raises(SiannError, match="damaged"):
            read_audio(data)


def test_tags_and_cover_art_are_not_audio():
    covered = encode(SWEEP, "mp3", "libmp3lame", 44100, picture="cover")
    ape = b"".join(b"APETAGEX" + struct.pack("<4I8x", 2000, 32, 0, flags) for flags in (0xA0000000, 0x80000000))
    samples = read_audio(covered + ape + b"TAG".ljust(128) + covered)
    assert (len(samples), start_of_sweep(samples[96000:])) == (192000, 0)


def test_an_mp3_captured_from_a_broadcast_is_read():
    with pytest.warns(UserWarning, match="may be truncated"):
        assert len(read_audio(file_of("piped mp3")[1000:-50])) > 5.7 * 16000


@pytest.mark.parametrize("size", [0, 3200, 0x7FFFFFFF, 0xFFFFFFFF, len(WAV)])
@pytest.mark.parametrize("given", [bytes, Pipe])
def test_a_wav_header_that_was_never_finished(size, given):
    np.testing.assert_allclose(read_audio(given(WAV[:40] + struct.pack("<I", size) + WAV[44:])), SWEEP, atol=1e-4)


@pytest.mark.parametrize("tail", [b"LIST\x03\x10\0\0" + b"x" * 4099 + b"\0id3 \2\0\0\0ab", b"TAG".ljust(128), b"\0"])
def test_what_follows_a_wav_files_samples_is_not_audio(tail):
    assert len(read_audio(WAV + tail)) == len(SWEEP)


@pytest.mark.parametrize(
    "form", [{"format": "RF64"}, {"format": "WAVEX", "subtype": "PCM_32"}, {"format": "WAV", "endian": "BIG"}]
)
def test_other_forms_of_wav(form):
    soundfile.write(file := io.BytesIO(), SWEEP, 16000, **form)
    np.testing.assert_allclose(read_audio(file), SWEEP, atol=1e-4)


@pytest.mark.parametrize("name", sorted(FORMATS.keys() - WITHOUT_END))
@pytest.mark.parametrize("given", [bytes, Pipe])
def test_a_cut_is_named(name, given):
    for share in (0.3, 0.85):
        with pytest.raises(SiannError, match="truncated"):
            read_audio(given(file_of(name)[: int(share * len(file_of(name)))]))


def test_an_ogg_file_without_an_end_mark_is_read_and_named(tmp_path):
    path = write(tmp_path / "note.opus", file_of("opus").rpartition(b"OggS")[0])
    with pytest.warns(UserWarning, match="note.opus.*may be truncated"):
        assert len(read_audio(path)) > 4.9 * 16000


@pytest.mark.parametrize("name", ["m4a", "webm", "piped webm", "opus", "mp3", "piped mp3", "aac", "flac", "ts"])
@pytest.mark.parametrize(
    "filler", [bytes(1500), np.random.default_rng(0).bytes(1500), b""], ids=["zeros", "noise", "cut"]
)
def test_damage_in_the_middle_is_refused_or_moves_nothing(name, filler, recwarn):
    data, middle = file_of(name), len(file_of(name)) // 2
    try:
        samples = read_audio(data[:middle] + filler + data[middle + 1500 :])
    except SiannError as error:
        assert "damaged" in str(error)
    else:
        assert "damaged or missing" in str(recwarn.pop().message)
        assert start_of_sweep(samples) == pytest.approx(FORMATS[name][-1], abs=0.01)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_header_gives_audio_or_a_message(name):
    random = np.random.default_rng(0)
    for _ in range(12):
        data = bytearray(file_of(name)[: random.choice([40, 300, 9000])])
        data[random.integers(4, min(120, len(data)))] = random.choice([0, 1, 127, 255])
        try:
            assert np.isfinite(read_audio(data, max_seconds=60)).all()
        except SiannError as error:
            assert str(error).startswith("the bytes: ")


@pytest.mark.parametrize(
    "script",
    ["ffconcat version 1.0\nfile a.wav\n", "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\na.wav\n#EXT-X-ENDLIST\n"],
)
def test_a_file_that_names_another_is_not_followed(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.wav", WAV)
    with pytest.raises(SiannError, match="not in a known audio format"):
        read_audio(write(tmp_path / "list.m3u8", script))


def test_a_name_is_never_a_protocol(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.m4a", file_of("m4a"))
    with pytest.raises(SiannError, match="No such file"):
        read_audio("file:a.m4a")
    write(tmp_path / "concat:a.m4a|a.m4a", file_of("flac"))
    assert len(read_audio("concat:a.m4a|a.m4a")) == len(SWEEP)


@pytest.mark.parametrize("name", ["wav", "m4a", "opus"])
def test_a_named_pipe(name, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    threading.Thread(target=write, args=(tmp_path / "fifo", file_of(name)), daemon=True).start()
    np.testing.assert_array_equal(read_audio(tmp_path / "fifo"), read_audio(file_of(name)))


def test_members_of_a_kaldi_archive(tmp_path):
    write(tmp_path / "a.wav", WAV)
    write(tmp_path / "b.wav", wav_bytes(SWEEP[:500]))
    write(tmp_path / "in.scp", "u1 b.wav\nu2 a.wav\nu3 b.wav\n")
    run("wav-copy scp:in.scp ark,scp:wav.ark,out.scp", cwd=tmp_path)
    places = [f"{tmp_path}/{line.split()[1]}" for line in (tmp_path / "out.scp").read_text().splitlines()]
    assert [len(read_audio(place)) for place in places] == [500, 96000, 500]
    np.testing.assert_allclose(read_audio(Source(places[1], start=1, end=2)), SWEEP[16000:32000], atol=1e-4)
    with pytest.raises(SiannError, match="wav.ark:9.*offset"):
        read_audio(f"{tmp_path}/wav.ark:9")


@pytest.mark.parametrize("name", ["mp3", "m4a", "opus", "piped flac"])
def test_segments_are_exact_and_decode_their_recording_once(name, tmp_path, monkeypatch):
    paths = [str(write(tmp_path / own, file_of(name) * 2)) for own in "ab"]
    whole, decode, parts = read_audio(paths[0]), ffmpeg.decode, []
    monkeypatch.setattr(ffmpeg, "decode", lambda *given: parts.append(given) or decode(*given))
    for start, end in [(7.25, 9.0), (0.0, 0.5), (5.5, 6.5), (11.0, None)]:
        for path in paths:
            expected = whole[round(start * 16000) : end and round(end * 16000)]
            np.testing.assert_array_equal(read_audio(Source(path, start=start, end=end)), expected)
    assert len(parts) == 4
    with pytest.raises(SiannError, match="before the segment does"):
        read_audio(Source(paths[0], start=11, end=13))


def test_a_rewritten_recording_gives_new_segments(tmp_path):
    for gain in (1, -1):
        path = write(tmp_path / "a", encode(gain * SWEEP, "flac", "flac"))
        np.testing.assert_allclose(read_audio(Source(str(path), end=1.0)), gain * SWEEP[:16000], atol=1e-4)


@pytest.mark.parametrize("name", ["wav", "opus", "mp3", "m4a"])
def test_a_file_past_the_limit_is_refused_before_it_is_decoded(name, monkeypatch):
    with pytest.raises(SiannError, match="limit"):
        read_audio(Pipe(file_of(name)), max_seconds=3)
    assert len(read_audio(file_of(name), max_seconds=6.1)) >= len(SWEEP)
    monkeypatch.delattr(ffmpeg, "decode")
    monkeypatch.delattr(siann.audio.wav, "read_wav")
    with pytest.raises(SiannError, match="limit"):
        read_audio(file_of(name), max_seconds=3)


def test_a_long_file_is_never_held_whole():
    data = encode(np.zeros(16000 * 600), "flac", "flac", piped=True)
    tracemalloc.start()
    count, peak = sum(map(len, read_blocks(data))), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 16000 * 600 and peak < count


def test_raw_pcm_is_never_taken_for_a_format():
    random, time = np.random.default_rng(0), np.arange(SNIFFED_BYTES // 2) / 16000
    tones = [random.uniform(0, 32767) * np.sin(2 * np.pi * hz * time) for hz in np.repeat(range(50, 8000, 50), 20)]
    noises = [random.normal(-1, 2.0 ** random.uniform(-1, 13), len(time)) for _ in range(500)]
    levels = [np.full(len(time), value) for value in (0, -1, 0x4747, 0x770B, -1025, -5)]
    for samples in tones + noises + levels:
        assert find_recording(Reader(io.BytesIO(samples.astype("<i2").tobytes()), ""), SNIFFED_BYTES) is None


def test_silent_mp3_is_not_taken_for_a_tone():
    assert len(read_audio(encode(np.zeros(16000), "mp3", "libmp3lame", 48000, piped=True))) >= 16000


def test_plain_wav_loads_no_decoder(tmp_path):
    code = "import sys, siann; siann.pitch(sys.argv[1]); print({'av', 'soundfile'} & sys.modules.keys())"
    assert run("python", "-c", code, write(tmp_path / "a.wav", WAV)).stdout == "set()\n"


@pytest.mark.parametrize(("form", "options"), [("ogg", None), ("webm", {"cluster_time_limit": "1000"})])
def test_a_recording_with_time_stamps_is_read_past_damage(form, options):
    samples = np.concatenate([SWEEP[::-1], SWEEP])
    data = encode(samples, form, "libopus", 48000, options=options)
    with pytest.warns(UserWarning, match="damaged or missing"):
        damaged = read_audio(data[: len(data) // 4] + bytes(3000) + data[len(data) // 4 + 3000 :])
    assert len(damaged) == pytest.approx(len(samples), abs=400)
    assert start_of_sweep(damaged[len(SWEEP) :]) == pytest.approx(0, abs=0.002)


def test_wave64_from_a_pipe_has_no_size():
    np.testing.assert_allclose(read_audio(encode(SWEEP[:-7], "w64", "pcm_s16le", piped=True)), SWEEP[:-7], atol=1e-4)
