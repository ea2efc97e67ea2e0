"""The commands and the Python API, with the shipped models, on synthetic speech."""

import hashlib
import io
import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
import siann
import soundfile
import soxr
from helpers import run, say_english, say_naturally, say_taiwanese, table, write
from praatio import textgrid
from siann.acoustic.model import AcousticModel
from siann.audio.source import read_audio, wav_bytes
from siann.model.folder import SHIPPED
from siann.stress.methods import METHODS

TEXT = "The banana is in the garden."
KEYWORDS = ["tâi-uân", "單位", "火車站"]


def summary(hits):
    return [(hit.keyword, hit.start, hit.end, round(hit.score, 4)) for hit in hits]


def test_stress_rows(sentence):
    rows = table(run("siann", "stress", sentence, TEXT).stdout)
    assert (
        " ".join(list(rows[0])[:11])
        == "utt word_index word start end syllables expected heard confidence misstress verdict"
    )
    picked = [
        [row[name] for name in ("utt", "word_index", "word", "syllables", "expected", "heard", "verdict")]
        for row in rows
    ]
    assert picked == [
        ["my sentence", "1", "banana", "3", "2", "2", "correct"],
        ["my sentence", "5", "garden", "2", "1", "1", "correct"],
    ]


def test_stress_is_heard_not_looked_up(sentence, tmp_path):
    lexicon = write(tmp_path / "lexicon", "BANANA B AH1 N AE0 N AH0\nGARDEN G AA0 R D AH1 N\n")
    pairs = zip(*(siann.detect_stress(sentence, TEXT, lexicon=own).words for own in (None, lexicon)), strict=True)
    for true, moved in pairs:
        assert (moved.heard, moved.confidence) == (true.heard, true.confidence)
        assert moved.misstress > 2 * true.misstress and moved.verdict != "correct"


def test_misplaced_stress_is_heard_where_it_was_put():
    for place in (1, 2):
        assert siann.detect_stress(say_english(f"a record[{place}]"), "a record").words[0].heard == place


def test_every_method_gives_a_verdict(sentence):
    results = [siann.detect_stress(sentence, TEXT, method=method).words for method in METHODS]
    assert all(len(words) == 2 and 0 < words[0].misstress < 1 for words in results)
    assert len({words[0].confidence for words in results}) > len(METHODS) * 0.8


@pytest.mark.parametrize("audio", ["silence", "noise", "other words"])
def test_no_confident_verdict_without_the_words(audio):
    made = {"silence": np.zeros(32000), "noise": np.random.default_rng(0).normal(0, 0.1, 32000)}
    samples = made[audio] if audio in made else say_english("she sees fresh fish each week")
    assert [word.verdict for word in siann.detect_stress(samples, TEXT).words] == ["unsure"] * 2


def test_an_unknown_word_is_named_and_the_rest_judged(sentence):
    done = run("siann", "stress", sentence, "The bananna is in the garden")
    assert "'bananna'" in done.stderr and "--lexicon" in done.stderr
    assert [(row["word"], row["verdict"]) for row in table(done.stdout)] == [("garden", "correct")]


def test_stress_as_json_textgrid_and_picture(sentence, tmp_path):
    rows = json.loads(
        run(
            "siann",
            "stress",
            sentence,
            write(tmp_path / "a.txt", TEXT),
            "--format",
            "json",
            "--plot",
            tmp_path / "a.png",
        ).stdout
    )
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    grid = textgrid.openTextgrid(
        write(tmp_path / "a.TextGrid", run("siann", "stress", sentence, TEXT, "--format", "textgrid").stdout), False
    )
    assert [[start, end] for start, end, _ in grid.getTier("syllables").entries] == [
        span for row in rows for span in row["syllable_times"]
    ]


def test_words_are_found_where_they_were_put():
    words = ["table", "music", "garden"]
    clips = []
    for samples in map(say_english, words):
        audible = np.flatnonzero(abs(samples) > abs(samples).max() / 10)
        clips.append(np.pad(samples[audible[0] : audible[-1]], 4800))
    starts = np.cumsum([0, *map(len, clips)]) / 16000
    found = [word.interval[:2] for word in siann.align(np.concatenate(clips), " ".join(words))]
    np.testing.assert_allclose(found, np.column_stack([starts[:-1] + 0.3, starts[1:] - 0.3]), atol=0.1)


def test_segments_and_pipes_are_timed_in_the_recording(sentence, tmp_path):
    samples = read_audio(sentence)
    soundfile.write(tmp_path / "long.flac", np.pad(samples, (160000, 0)), 16000)
    write(tmp_path / "wav.scp", f"rec sox {tmp_path}/long.flac -t wav - |\n")
    write(tmp_path / "segments", "u rec 10 -1\n")
    write(tmp_path / "text", f"u {TEXT}\n")
    alone, within = (
        [line.split() for line in run("siann", "align", "--level", "phone", *words).stdout.splitlines()]
        for words in ((sentence, TEXT), ("--data", tmp_path))
    )
    assert within == [["rec", "1", f"{float(start) + 10:.2f}", *rest] for _, _, start, *rest in alone]


def test_a_bad_file_stops_no_other(sentence, tmp_path):
    bad = [
        write(tmp_path / "empty.wav", ""),
        write(tmp_path / "cut.wav", sentence.read_bytes()[:9000]),
        tmp_path / "absent.wav",
    ]
    done = run("siann", "pitch", *bad, sentence, "--nj", 2, status=1)
    assert all(reason in done.stderr for reason in ("is empty", "truncated", "No such file"))
    np.testing.assert_allclose([float(row["hz"]) for row in table(done.stdout)], siann.pitch(sentence).hz, atol=0.01)


def test_spotting(command, tmp_path):
    keywords = write(tmp_path / "list", "\n".join(KEYWORDS))
    rows, every = (
        table(run("siann", "spot", "--keywords", keywords, command, *more).stdout) for more in ((), ("--all",))
    )
    assert " ".join(list(rows[0])[:6]) == "utt keyword start end score accepted"
    assert [row["keyword"] for row in rows] == KEYWORDS[:2] and float(rows[0]["end"]) <= float(rows[1]["start"]) + 0.1
    assert {row["keyword"] for row in every} == set(KEYWORDS) and "rank" in every[0]
    assert [row["score"] for row in every if row["accepted"] == "1"] == [row["score"] for row in rows]


def test_other_keywords_and_spellings_change_no_score(command):
    (alone,) = siann.Spotter(KEYWORDS[:1]).spot(command)
    others = ["tâi", "tâi-uan", "tâi-uân-lâng", "Tâi-oân", "tai5 uan5"]
    scores = {hit.keyword: hit.score for hit in siann.Spotter([*others, KEYWORDS[0]]).spot(command)}
    assert [scores[name] for name in (*others[-2:], KEYWORDS[0])] == pytest.approx([alone.score] * 3, abs=1e-6)


def test_every_occurrence_is_reported_once(command):
    samples, spotter = read_audio(command), siann.Spotter(KEYWORDS[:1])
    starts = [hit.start for hit in spotter.spot(np.tile(samples, 40))]
    np.testing.assert_allclose(starts, spotter.spot(samples)[0].start + np.arange(40) * len(samples) / 16000, atol=0.15)


def test_any_form_of_a_recording_gives_the_same_hits(command):
    samples, spotter = read_audio(command), siann.Spotter(KEYWORDS[:1])
    expected = spotter.spot(samples)
    assert expected and summary(spotter.spot(samples / 1024)) == summary(expected)
    for form, rate in (
        (np.outer(soxr.resample(samples, 16000, 44100), [0, 1]), 44100),
        (np.clip(samples, -0.3, 0.3), 16000),
    ):
        hits = spotter.spot(form, sample_rate=rate)
        assert [hit.keyword for hit in hits] == [hit.keyword for hit in expected]
        np.testing.assert_allclose([hit.end for hit in hits], [hit.end for hit in expected], atol=0.1)


def test_a_stream_is_prompt_and_ignores_chunk_size(command):
    samples, spotter, runs = np.pad(np.tile(read_audio(command), 2), (0, 24000)), siann.Spotter(KEYWORDS), []
    for size in (160, 1237, len(samples)):
        stream = spotter.stream()
        timed = [
            ((first + size) / 16000, hit)
            for first in range(0, len(samples), size)
            for hit in stream.feed(samples[first : first + size])
        ]
        assert not stream.finish() and (size > 160 or all(now - hit.end < 1 for now, hit in timed))
        runs.append(summary(hit for _, hit in timed))
    assert runs[0] == runs[1] == runs[2]
    assert [row[:3] for row in runs[0]] == [row[:3] for row in summary(spotter.spot(samples))]


def test_raw_audio_on_standard_input(command, tmp_path):
    keywords = write(tmp_path / "list", "\n".join(KEYWORDS))
    pcm = wav_bytes(soxr.resample(read_audio(command), 16000, 48000), 48000)[44:]
    rows = table(run("siann", "spot", "--keywords", keywords, "--rate", 48000, "-", stdin=pcm).stdout)
    assert [(row["utt"], row["keyword"]) for row in rows] == [("stdin", keyword) for keyword in KEYWORDS[:2]]


def test_users_text_stays_text(command, tmp_path):
    name = '=<a & "b"> $(touch x)'
    keywords = write(tmp_path / "list", f"{name} | tâi-uân")

    def output(form):
        return run("siann", "spot", "--keywords", keywords, command, "--format", form, cwd=tmp_path).stdout

    assert table(output("tsv"))[0]["keyword"] == "'" + name
    assert json.loads(output("json"))[0]["keyword"] == name
    assert len(output("ctm").split()) == 6
    assert (
        textgrid.openTextgrid(write(tmp_path / "grid", output("textgrid")), False).getTier("hits").entries[0].label
        == name
    )
    (found,) = ElementTree.fromstring(output("kwslist"))
    assert found.get("kwid") == name and list(found[0].attrib) == [
        "file",
        "channel",
        "tbeg",
        "dur",
        "score",
        "decision",
    ]
    assert not (tmp_path / "x").exists()


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("The computer is on the table.", ["computer"]),
        ("An elephant walked past the hospital.", ["elephant", "hospital"]),
        pytest.param(
            "Please remember your umbrella tomorrow.",
            ["umbrella", "tomorrow"],
            marks=pytest.mark.xfail(reason="the model misses the stressed vowel of this 'umbrella'", strict=True),
        ),
        ("She sees fresh fish each week.", []),
    ],
)
def test_english_keywords(text, spoken):
    spotter = siann.Spotter(["computer", "elephant", "hospital", "umbrella", "tomorrow"], "en")
    assert [hit.keyword for hit in spotter.spot(say_naturally(text))] == spoken


def test_a_natural_voices_stress_is_correct():
    words = siann.detect_stress(say_naturally(text := "The computer is on the table."), text).words
    assert [(word.heard, word.verdict) for word in words] == [(2, "correct"), (1, "correct")]


@pytest.mark.parametrize("name", ["network.onnx", "kws.npz", "hmm.json", "model.json"])
def test_a_damaged_model_is_refused_by_name(tmp_path, name):
    folder = shutil.copytree(SHIPPED / "tw", tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(siann.SiannError, match=f"{name}.*damaged"):
        siann.Spotter(KEYWORDS, folder)


def test_a_newer_format_is_refused(tmp_path):
    write(tmp_path / "model.json", '{"format": 3}')
    with pytest.raises(siann.SiannError, match="format 3.*upgrade"):
        siann.Aligner(tmp_path)


def test_a_pickle_in_a_model_is_never_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    shipped = {path.name: path.read_bytes() for path in (SHIPPED / "tw").iterdir()}
    np.savez(trap := io.BytesIO(), **dict.fromkeys(np.load(SHIPPED / "tw/kws.npz"), np.array([Trap()])))
    files = {**shipped, "kws.npz": trap.getvalue()}
    manifest = json.loads(files.pop("model.json"))
    manifest["files"]["kws.npz"] = hashlib.sha256(files["kws.npz"]).hexdigest()
    del manifest["checksum"]
    manifest["checksum"] = hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()
    for name, content in {**files, "model.json": json.dumps(manifest)}.items():
        write(tmp_path / "model" / name, content)
    with pytest.raises(siann.SiannError, match="'kws' is damaged.*allow_pickle"):
        siann.Spotter(KEYWORDS, tmp_path / "model")
    assert not (tmp_path / "sprung").exists()


def test_nothing_is_stored_for_telemetry(sentence, tmp_path):
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "CI": ""}
    run("env", "-u", "ORT_DISABLE_TELEMETRY", "siann", "align", sentence, TEXT, env=home)
    assert not list(tmp_path.iterdir())


def test_a_keyword_is_found_in_another_accent_with_a_lower_score():
    spotter = siann.Spotter(["hué-tshia-thâu", "hé-tshia-thâu"], near_misses=True)
    hits = sorted(spotter.spot(say_taiwanese("hé-tshia-thâu")), key=lambda hit: -hit.score)
    assert [hit.keyword for hit in hits[:2]] == ["hé-tshia-thâu", "hué-tshia-thâu"]
    spoken, other = (np.log(hit.score / (1 - hit.score)) for hit in hits[:2])
    assert spoken - other == pytest.approx(1.5)


@pytest.mark.parametrize("name", ["en", "tw"])
def test_a_networks_outputs_depend_only_on_the_context_that_it_states(name):
    model, random = AcousticModel(name), np.random.default_rng(0)
    (before, after), features = model.scoring.context, model.features(say_english(TEXT))[:240]
    features = np.tile(features, (3, 1))
    changed = random.normal(size=features.shape).astype("f")
    changed[200 - before : 202 + after] = features[200 - before : 202 + after]
    for ours, other in zip(*map(model.scorer.score, (features, changed)), strict=True):
        assert (ours[200:202] == other[200:202]).all() and (ours[20] != other[20]).any()
