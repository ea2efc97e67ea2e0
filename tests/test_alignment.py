"""Alignment where the transcript and the speech differ, and its search against brute force."""

import itertools
import json

import numpy as np
import pytest
import siann
from helpers import run, say_all_english, say_english, table, write
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid
from siann.acoustic import align as align_module
from siann.acoustic import banded
from siann.acoustic.anchors import anchors, stretch_bands
from siann.audio.source import wav_bytes
from siann.text.words import phones_of

SENTENCES = [
    "the children played beside the river",
    "my brother wants a bigger kitchen",
    "seven yellow lemons fell from the basket",
    "nobody noticed the broken window",
    "she sees fresh fish each week",
    "we travel north on monday morning",
]


@pytest.fixture(scope="module")
def aligner():
    return siann.Aligner()


@pytest.fixture(scope="module")
def clips():
    return [samples[: len(samples) // 160 * 160] for samples in say_all_english(SENTENCES)]


def times(words, offset=0.0):
    return np.array([word.interval[:2] for word in words]) + offset


def joined(clips, audio, text):
    return np.concatenate([clips[i] for i in audio]), ". ".join(SENTENCES[i] for i in text)


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_the_banded_search_finds_what_brute_force_does(seed, frames):
    random, count = np.random.default_rng(seed), 5
    moves = np.where(np.triu(random.random((count, count)) < 0.7), random.normal(size=(count, count)), -np.inf)
    moves[:, 0] = -np.inf
    skips, exits, scores = random.normal(size=count - 2), random.normal(size=count), random.normal(size=(frames, count))
    # From each state, by any number of skips.
    passed = np.append(0, np.cumsum(skips))
    skipping = np.full((count, count), -np.inf)
    skipping[1:, 1:] = np.where(np.triu(np.ones((count - 1, count - 1))), passed - passed[:, None], -np.inf)
    steps, ends = (skipping[:, :, None] + moves).max(axis=1), (skipping + exits).max(axis=1)

    def total(path):
        return moves[0, path[0]] + steps[path[:-1], path[1:]].sum() + scores[range(frames), path].sum() + ends[path[-1]]

    arcs = [(a, b, moves[a, b]) for b in range(count) for a in range(count) if moves[a, b] > -np.inf]
    trellis = banded.Trellis(
        np.arange(count, dtype=np.uint32),
        np.array(arcs, banded.ARC),
        np.array([(a, a + 1, skips[a - 1]) for a in range(1, count - 1)], banded.ARC),
        exits.astype(np.float32),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(banded, "BLOCK_FRAMES", 2)
        bands = np.tile([0, count], (-(-frames // 2), 1))
        path, emitted = banded.banded_path(trellis, lambda own: scores[own].astype(np.float32), bands)
    best = max(total(list(own)) for own in itertools.product(range(1, count), repeat=frames))
    assert (total(path) if len(path) else -np.inf) == pytest.approx(best, abs=1e-4)
    np.testing.assert_allclose(emitted, scores[range(len(path)), path], atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_anchors_follow_the_text_across_gaps(seed):
    random = np.random.default_rng(seed)
    written = random.integers(30, size=6000)
    true = np.concatenate([np.arange(1000, 2500), np.full(2000, -1), np.arange(4500, 5500)])
    true = true[random.random(len(true)) > 0.1]
    heard = np.where((true < 0) | (random.random(len(true)) < 0.3), random.integers(30, size=len(true)), written[true])
    rows, places = anchors(heard, written)
    assert np.mean(true[rows] == places) > 0.95 and np.all(np.diff(places) > 0) and np.all(np.diff(rows) > 0)
    assert np.diff([1000, *places[places < 2500], 2500]).max() < 100 < np.sum(places >= 4500)


@pytest.mark.parametrize(
    ("audio", "text"),
    [
        ("012", "0"),
        ("012", "2"),
        ("0123", "03"),
        ("0", "012"),
        ("2", "012"),
        ("03", "0123"),
        ("042", "012"),
        ("40", "01"),
    ],
)
def test_the_other_words_keep_their_places_and_the_gaps_are_named(aligner, clips, audio, text):
    audio, text = ([int(digit) for digit in digits] for digits in (audio, text))
    starts = dict(zip(audio, np.cumsum([0, *(len(clips[i]) for i in audio)]) / 16000, strict=False))
    alignment = aligner.align(*joined(clips, audio, text))
    words = iter(alignment)
    for i in text:
        own = list(itertools.islice(words, len(SENTENCES[i].split())))
        if i in audio:
            np.testing.assert_allclose(times(own), times(aligner.align(clips[i], SENTENCES[i]), starts[i]), atol=0.1)
        else:
            assert [(word.interval, word.phones, word.confidence) for word in own] == [(None, [], None)] * len(own)
    middles = {i: starts[i] + len(clips[i]) / 32000 for i in audio}
    reported = [i for i in audio if any(start < middles[i] < end for start, end, _ in alignment.untranscribed)]
    assert reported == [i for i in audio if i not in text]


def test_a_band_changes_nothing_in_a_long_recording(aligner, clips, monkeypatch):
    order = np.random.default_rng(0).integers(4, size=60).tolist()
    audio, text = joined(clips, [4] * 9 + order, [*order[:30], *[5] * 50, *order[30:]])
    found = aligner.align(audio, text)
    assert [word.word.text for word in found if not word.interval] == SENTENCES[5].split() * 50
    assert len(audio) / 160 * 10 * len(found) > align_module.UNBANDED_SIZE
    monkeypatch.setattr(align_module, "UNBANDED_SIZE", np.inf)
    assert [word.bounds for word in found] == [word.bounds for word in aligner.align(audio, text)]


@pytest.mark.parametrize("audio", ["silence", "noise", "other words", "a moment"])
def test_audio_that_does_not_match_is_an_error(aligner, clips, audio):
    noise = np.random.default_rng(0).normal(0, 0.1, 48000)
    samples = {"silence": np.zeros(48000), "noise": noise, "other words": clips[4], "a moment": noise[:200]}[audio]
    with pytest.raises(siann.SiannError, match="does not match"):
        aligner.align(samples, SENTENCES[0])
    words = siann.detect_stress(samples, SENTENCES[0]).words
    assert [(word.verdict, word.start, word.heard, word.misstress) for word in words] == [
        ("unsure", None, None, None)
    ] * 3


@pytest.mark.parametrize("noise", ["hiss", "hum"])
def test_no_word_stretches_over_a_noisy_pause(aligner, clips, noise):
    samples = np.concatenate([clips[4], np.zeros(80000), clips[2]])
    hiss = np.diff(np.random.default_rng(0).normal(size=len(samples) + 3), 3)
    hum = sum(np.sin(2 * np.pi * 150 * k * np.arange(len(samples)) / 16000) / k for k in range(1, 9))
    added = {"hiss": hiss, "hum": hum}[noise]
    text = f"{SENTENCES[4]} {SENTENCES[2]}"
    noisy = aligner.align(samples + added / added.std() * clips[4].std() / 20, text)
    np.testing.assert_allclose(times(noisy), times(aligner.align(samples, text)), atol=0.3)
    assert not noisy.untranscribed


def test_a_wrong_word_has_the_least_confidence(aligner, clips):
    words = aligner.align(clips[2], SENTENCES[2].replace("lemons", "peaches"))
    right, wrong = (
        [word.confidence or 0 for word in words if (word.word.text == "peaches") == side] for side in (0, 1)
    )
    assert wrong[0] < 0.5 < min(right)


@pytest.mark.parametrize(
    ("typed", "spoken"),
    [
        ("1984", "nineteen eighty four"),
        ("1984", "one thousand nine hundred and eighty four"),
        ("1/2", "one half"),
        ("1/2", "january second"),
        ("-5", "minus five"),
        ("-5", "negative five"),
    ],
)
def test_the_audio_chooses_a_numbers_reading(aligner, typed, spoken):
    words = aligner.align(say_english(f"it was {spoken} today"), f"it was {typed} today")
    assert " ".join(word.word.text.lower() for word in words if word.interval) == f"it was {spoken} today"


def test_the_channel_that_holds_the_text_is_used(aligner, clips):
    stereo = np.column_stack([np.pad(clip, (0, 64000 - len(clip))) for clip in clips[:2]])
    for channel, text in enumerate(SENTENCES[:2]):
        np.testing.assert_allclose(times(aligner.align(stereo, text)), times(aligner.align(stereo[:, channel], text)))
        assert siann.detect_stress(stereo, text).words == siann.detect_stress(stereo[:, channel], text).words
    with pytest.raises(siann.SiannError, match="does not match"):
        aligner.align(stereo, SENTENCES[0], channel=2)


def test_text_after_the_speech_changes_no_verdict(clips, tmp_path):
    audio = write(tmp_path / "a.wav", wav_bytes(clips[0]))
    done = run("siann", "stress", audio, f"{SENTENCES[0]}. {SENTENCES[1]}", "--plot", tmp_path / "a.png")
    rows = table(done.stdout)
    assert rows[:3] == table(run("siann", "stress", audio, SENTENCES[0]).stdout)
    assert [[row[name] for name in ("word", "start", "heard", "misstress", "verdict", "note")] for row in rows[3:]] == [
        [word, "", "", "", "unsure", "not spoken"] for word in ("brother", "bigger", "kitchen")
    ]
    assert f"'{SENTENCES[1]}'" in done.stderr and (tmp_path / "a.png").exists()


def test_the_command_reports_gaps_in_every_format(clips, tmp_path):
    samples, text = joined(clips, [4, 0], [0, 1])
    audio = write(tmp_path / "a.wav", wav_bytes(samples))

    def output(*options):
        return run("siann", "align", audio, text, *options)

    done = output()
    lines = [line.split() for line in done.stdout.splitlines()]
    assert [line[4] for line in lines] == SENTENCES[0].split() and all(0.5 < float(line[5]) <= 1 for line in lines)
    assert "not spoken" in done.stderr and "untranscribed speech from" in done.stderr
    rows = json.loads(output("--format", "json").stdout)
    assert [row["token"] for row in rows if row["start"] is None and row["note"]] == SENTENCES[1].split()
    (gap,) = (
        textgrid.openTextgrid(write(tmp_path / "grid", output("--format", "textgrid").stdout), False)
        .getTier("gaps")
        .entries
    )
    assert gap[:2] == pytest.approx((0.25, len(clips[4]) / 16000 - 0.4), abs=0.3)
    assert output("--level", "gap").stdout == f"a 1 {gap.start:.2f} {gap.end - gap.start:.2f} untranscribed\n"


@pytest.mark.parametrize("name", ["align", "stress"])
def test_a_mismatch_fails_the_command_and_leaves_no_textgrid(clips, tmp_path, name):
    audio = write(tmp_path / "a.wav", wav_bytes(clips[4]))
    done = run("siann", name, audio, SENTENCES[0], "--format", "textgrid", "--output-dir", tmp_path / "grids", status=1)
    assert "a: the audio does not match" in done.stderr and not list(tmp_path.glob("grids/*"))


def test_unknown_words_vouch_for_nothing(aligner, clips):
    words = aligner.align(clips[2], SENTENCES[2].replace("lemons", "lemmonz"))
    assert words[2].confidence == 0.5 and words[2].interval[:2] == pytest.approx(
        aligner.align(clips[2], SENTENCES[2])[2].interval[:2], abs=0.1
    )
    with pytest.raises(siann.SiannError, match="does not match"):
        aligner.align(clips[2], "Blorfle and Zzyzx")
    for text in ("Zzyzx", "今天天氣很好"):
        with pytest.raises(siann.SiannError, match="no word .* --model"):
            aligner.align(clips[2], text)


@pytest.mark.parametrize(("first", "last"), [(0, 400), (300, 400), (0, 100), (200, 201)])
def test_bands_lead_from_the_first_word_to_the_last_wherever_the_audio_is_cut(aligner, first, last):
    words = np.random.default_rng(0).choice(" ".join(SENTENCES).split(), 400)
    transcript = [readings[:1] for readings in aligner.transcript(" ".join(words))]
    numbers = {phone: number for number, phone in enumerate(aligner.language.inventory.phones)}
    said = [phones_of(word.pronunciations[0]) for ((word,),) in transcript[first:last]]
    heard = np.repeat([numbers[phone] for phones in said for phone in phones], 8)
    bands = stretch_bands(heard, transcript, numbers)
    true = np.repeat(np.arange(first, last), [8 * len(phones) for phones in said])[:: banded.BLOCK_FRAMES]
    assert (bands[0, 0], bands[-1, 1]) == (0, 400) and np.all(np.diff(bands, axis=0) >= 0)
    assert np.all((bands[:, 0] <= true) & (true <= bands[:, 1]))
