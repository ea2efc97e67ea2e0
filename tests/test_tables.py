"""Manifests and other tables: every row is kept, or listed with a reason."""

import csv
import io
import json

import numpy as np
import pytest
from helpers import run, voiced, write
from hypothesis import given
from hypothesis import strategies as st
from siann import SiannError
from siann.audio.source import Source, read_audio, wav_bytes
from siann.corpora.labels import read_labels
from siann.corpora.plain import read_plain
from siann.kaldi.data import Utterance, read_utterances
from siann.text.english import English

PROSE = st.lists(st.sampled_from(["one", "two,", "語;", '"', '""', '"six', 'feet"', "|", "\n"]), max_size=5).map(
    " ".join
)
DELIMITERS = st.sampled_from("\t,;")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manifest")
    for name in [*"abc", *map(str, range(8))]:
        write(folder / f"{name}.wav", "")
    return folder


def read(folder, text):
    return read_plain(write(folder / "list.csv", text))


def line_of(item):
    return int(item.where.rpartition(":")[2])


@given(st.lists(PROSE, min_size=1, max_size=8), DELIMITERS, st.permutations(range(3)), st.sampled_from(["\n", "\r\n"]))
def test_what_the_csv_module_writes_is_read_back(folder, texts, delimiter, order, newline):
    rows = [("audio", "text", "speaker"), *((f"{i}.wav", f"{text} end", "amy") for i, text in enumerate(texts))]
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, lineterminator=newline).writerows([row[i] for i in order] for row in rows)
    utterances, problems = read(folder, saved.getvalue())
    assert [(u.id, u.text, u.speaker) for u in utterances] == [(a[0], " ".join(t.split()), s) for a, t, s in rows[1:]]
    assert not problems


@given(st.lists(st.tuples(PROSE, st.booleans()), min_size=1, max_size=8), DELIMITERS, st.permutations(range(3)))
def test_every_row_typed_without_care_for_quotes_is_kept_or_listed(folder, drawn, delimiter, order):
    rows = [("audio", "text", "speaker")]
    rows += [(f"{i}{'' if is_there else 'x'}.wav", t.replace("\n", ""), "amy") for i, (t, is_there) in enumerate(drawn)]
    utterances, problems = read(folder, "\n".join(delimiter.join(row[i] for i in order) for row in rows))
    assert sorted(map(line_of, [*utterances, *problems])) == list(range(2, len(rows) + 1))
    kept = {line_of(u): u for u in utterances}
    for line, (audio, text, _) in enumerate(rows[1:], 2):
        if "x" not in audio and delimiter not in text and text.strip(' "'):
            assert kept[line].text.replace('"', "").split() == text.replace('"', "").split()


@pytest.mark.parametrize("delimiter", "\t,")
@pytest.mark.parametrize("last", ["he is six", 'he is 6"', '"Yes" he said'])
def test_an_unclosed_quote_takes_no_later_row(folder, delimiter, last):
    utterances, problems = read(
        folder, f'audio@text\na.wav@"Hi, you\nb.wav@two\nc.wav@{last}\n'.replace("@", delimiter)
    )
    assert [u.text for u in utterances] == ['"Hi, you', "two", last] and not problems


def test_rows_after_a_cell_of_several_lines_keep_their_line_numbers(folder):
    utterances, problems = read(folder, 'c.wav,early\naudio,text\na.wav,"one,\nwell, two"\nb.wav,too,many\n,no file\n')
    assert [(u.text, line_of(u)) for u in utterances] == [("one, well, two", 3)]
    assert list(map(line_of, problems)) == [1, 5, 6]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("speaker_id;start;end", "amy;61.5;63"),
        ("Client ID;Begin;End", "amy;61,5;63,0"),
        ("spk;offset;duration", "amy;61.5;1.5"),
        ("speakerName;onset;offset", "amy;1:01.5;01:03"),
        ("speaker;Start time (s);stop;duration", "amy;00:01:01,500;00:01:03,000;1.5"),
        ("speaker;start_ms;end_ms", "amy;61500;63000"),
        ("speaker;end;duration", "amy;63;1.5"),
    ],
)
def test_times_and_speakers_in_the_usual_wordings(folder, header, cells):
    (utterance,), problems = read(folder, f"audio_filepath;text;{header}\na.wav;one;{cells}\n")
    assert (utterance.speaker, utterance.source.start, utterance.source.end, problems) == ("amy", 61.5, 63, [])


def test_bad_times_are_listed(folder):
    times = [
        "1.5;2;",
        "2;1;",
        "x;2;",
        "-2;2;",
        "nan;2;",
        "1,234;1300;",
        "16000;32000;1",
        ";2;",
        "3;;",
        "4E+00;1,300.5;",
    ]
    utterances, problems = read(folder, "audio;text;start;end;duration\n" + "".join(f"a.wav;x;{t}\n" for t in times))
    assert [(u.source.start, u.source.end) for u in utterances] == [(1.5, 2), (3, None), (4, 1300.5)]
    assert list(map(line_of, problems)) == [3, 4, 5, 6, 7, 8, 9]
    with pytest.raises(SiannError, match="has start but no end"):
        read(folder, "audio,text,start\na.wav,one,1\n")


def test_what_is_not_used_is_named(folder, capsys):
    (utterance,), _ = read(folder, "audio,text,Mood,duration,channel,\n0.wav,one,calm,2.5,radio,x\n")
    assert utterance.source == Source(str(folder / "0.wav"))
    notes = capsys.readouterr().err
    assert "not used: Mood, column 6, duration, channel" in notes and "/2.wav, " in notes and "0.wav" not in notes


def test_json_lines(folder):
    lines = [json.dumps({"audio_filepath": "a.wav", "text": 'a "b"', "offset": 1, "duration": 0.5}), "{oops", "[1]"]
    lines += [json.dumps({"audio_filepath": "b.wav", "text": text}) for text in (["x"], None, "two")]
    utterances, problems = read(folder, "\n".join(lines))
    assert [(u.text, u.source.start, u.source.end) for u in utterances] == [('a "b"', 1, 1.5), ("two", 0, None)]
    assert sorted(map(line_of, problems)) == [2, 3, 4, 5]
    with pytest.raises(SiannError, match="one object on each line"):
        read(folder, json.dumps([{"audio": "a.wav", "text": "one"}]))


def test_files_of_one_name_get_ids_of_their_own_but_a_repeated_id_is_listed(tmp_path):
    names = ["x/wavs/1.wav", "y/wavs/1.wav", "y/wavs/1.flac", "y/wavs/2.b.wav", "y/wavs/2.b.wav"]
    for name in names:
        write(tmp_path / name, "")
    utterances, (problem,) = read(tmp_path, "audio,text\n" + "".join(f"{name},one\n" for name in names))
    assert [u.id for u in utterances] == ["x-wavs-1.wav", "y-wavs-1.wav", "y-wavs-1.flac", "wavs-2.b"]
    assert line_of(problem) == 6 and "list.csv:5" in problem.reason


@pytest.mark.parametrize("channels", ["12", "01", "AB", ("Left", "right")])
def test_segments_of_two_channels_reach_the_data_directory(tmp_path, channels):
    left, right = voiced(np.linspace(200, 300, 32000)), voiced(np.linspace(400, 250, 32000))
    write(tmp_path / "it's a call.wav", wav_bytes(np.stack([left, right], axis=1)))
    rows = [f"it's a call.wav,one,{name},0.5,1,{side}" for name, side in zip(("zoe", "amy"), channels, strict=True)]
    manifest = write(tmp_path / "list.csv", "\n".join(["audio,text,speaker_id,start,end,channel", *rows]))
    run("siann", "prepare", manifest, tmp_path / "out")
    amy, zoe = read_utterances(tmp_path / "out")
    assert read_audio(zoe.source) == pytest.approx(left[8000:16000], abs=0.005)
    assert read_audio(amy.source) == pytest.approx(right[8000:16000], abs=0.005)
    # Kaldi's programs run the entries that siann only reads.
    run(f"extract-segments scp:{tmp_path}/out/wav.scp {tmp_path}/out/segments ark:{tmp_path}/cut.ark")
    assert wav_bytes(right[8000:16000])[44:] in (tmp_path / "cut.ark").read_bytes()


@given(st.lists(st.tuples(st.sampled_from(["1", "wrong", "9", ""]), PROSE), min_size=1, max_size=6), DELIMITERS)
def test_every_label_is_kept_or_listed(folder, rows, delimiter):
    utterances = [Utterance(f"u{i}", None, "banana", "s", "r") for i in range(len(rows))]
    cells = [(f"u{i}", "0", s, remark.replace("\n", "").replace(delimiter, "")) for i, (s, remark) in enumerate(rows)]
    path = write(
        folder / "labels.csv", "\n".join(map(delimiter.join, [("utt", "word_index", "stress", "why"), *cells]))
    )
    if bad := [line for line, (stress, _) in enumerate(rows, 2) if stress in ("9", "")]:
        with pytest.raises(SiannError) as error:
            read_labels(path, utterances, English())
        assert list(map(line_of, error.value.problems)) == bad
    else:
        assert list(read_labels(path, utterances, English())) == [(u.id, 0) for u in utterances]


def test_a_label_for_an_id_that_two_splits_use_is_refused(tmp_path):
    utterances = [Utterance("1", Source(name), "banana", "s", "1", name) for name in ("train/1.wav", "test/1.wav")]
    with pytest.raises(SiannError, match=r"both train/1\.wav and test/1\.wav"):
        read_labels(write(tmp_path / "labels.csv", "utt,word_index,stress\n1,0,2\n"), utterances, English())


def test_a_labels_word_is_checked_against_its_index(tmp_path):
    utterances = [Utterance("u", Source("u.wav"), "Banana, table.", "s", "u")]
    right, wrong = (write(tmp_path / f"{i}.csv", f"utt,word_index,word,stress\nu,{i},BANANA,2\n") for i in (0, 1))
    assert list(read_labels(right, utterances, English())) == [("u", 0)]
    with pytest.raises(SiannError, match="1.csv:2: word 1 is 'table', not 'BANANA'"):
        read_labels(wrong, utterances, English())
