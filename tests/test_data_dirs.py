import os

import pytest
from helpers import run, voiced, write
from hypothesis import given
from hypothesis import strategies as st
from siann import SiannError
from siann.audio.source import Source, read_audio, wav_bytes
from siann.kaldi.data import Utterance, read_data_dir, read_utterances, read_values, write_data_dir
from siann.kaldi.data_tools import fix_data_dir
from siann.kaldi.splits import split_data_dir
from siann.kaldi.subsets import Choice, write_counted_subset
from siann.kaldi.timings import AlignmentFolder

WAV = wav_bytes(voiced([150] * 16000))


@pytest.fixture
def untidy(tmp_path):
    folder = tmp_path / "my 語料"
    for name in ("a b", "語音", "c"):
        write(folder / f"audio/{name}.wav", WAV)
    write(folder / "wav.scp", "\ufeffu2\taudio/語音.wav\r\n\r\nu1 audio/a b.wav\r\nu3 audio\\c.wav\r\n")
    write(folder / "text", "u3 three\r\nu1\u3000one  two\r\nu2 two\r\nu4 four\r\n")
    write(folder / "utt2spk", "u1 zoe\nu2 amy\nu3 zoe\n")
    return folder


def test_an_untidy_directory_is_fixed_on_a_copy(untidy, tmp_path):
    before = {path: path.read_bytes() for path in untidy.rglob("*") if path.is_file()}
    assert "text:4: 'u4' has no audio" in run("utils/fix_data_dir.sh", untidy, tmp_path / "fixed").stderr
    assert {path: path.read_bytes() for path in untidy.rglob("*") if path.is_file()} == before
    assert (tmp_path / "fixed/text").read_text() == "amy-u2 two\nzoe-u1 one two\nzoe-u3 three\n"
    assert (tmp_path / "fixed/spk2utt").read_text() == "amy amy-u2\nzoe zoe-u1 zoe-u3\n"
    assert [len(read_audio(u.source)) for u in read_utterances(tmp_path / "fixed")] == [16000] * 3
    run("utils/validate_data_dir.sh", "--no-feats", tmp_path / "fixed")
    run("utils/fix_data_dir.sh", untidy, untidy, status=1)


def test_more_jobs_than_speakers(untidy, tmp_path):
    run("utils/fix_data_dir.sh", untidy, tmp_path / "fixed")
    assert run("utils/split_data.sh", tmp_path / "fixed", 9).stdout == "2\n"
    assert [list(read_values(tmp_path / f"fixed/split2/{job}/text")) for job in (1, 2)] == [
        ["amy-u2"],
        ["zoe-u1", "zoe-u3"],
    ]


def data_dir(folder, sizes):
    """Speakers a, b and so on, with utterances a0, a1 and so on."""
    keys = [f"{speaker}{number}" for speaker, size in zip("abcdefgh", sizes, strict=False) for number in range(size)]
    write_data_dir(folder, [Utterance(key, Source(f"/{key}.wav"), "one", key[0], key) for key in keys])
    return folder


@pytest.mark.parametrize(
    ("sizes", "line", "parts"),
    [
        ([1, 1, 1], "{} 2", ["a0 b0", "c0"]),
        ([1, 1, 1, 1, 1], "{} 3", ["a0 b0", "c0 d0", "e0"]),
        ([4, 1, 1, 1], "{} 2", ["a0 a1 a2 a3", "b0 c0 d0"]),
        ([1, 1, 1, 1, 1, 3], "{} 3", ["a0 b0", "c0 d0 e0", "f0 f1 f2"]),
        ([4], "--per-utt {} 3", ["a0 a1", "a2", "a3"]),
    ],
)
def test_a_split_cuts_where_kaldi_does(tmp_path, sizes, line, parts):
    run("utils/split_data.sh " + line.format(data_dir(tmp_path, sizes)))
    folder = tmp_path / f"split{len(parts)}{'utt' * ('utt' in line)}"
    assert [" ".join(read_values(part / "text")) for part in sorted(folder.iterdir())] == parts


@pytest.mark.parametrize(
    ("line", "chosen"),
    [
        ("{} 2", "a0 a3"),
        ("--first {} 2", "a0 a1"),
        ("--last {} 2", "b0 b1"),
        ("--shortest {} 2", "a2 b1"),
        ("--short {} 2", "a1 b0"),
        ("--per-spk {} 1", "a0 b0"),
        ("--speakers {} 4", "a0 a1 a2 a3 b0 b1"),
        ("--utt-list <(echo b1 x; echo a3) {}", "a3 b1"),
        ("--spk-list <(echo b) {}", "b0 b1"),
    ],
)
def test_a_subset_is_chosen_as_the_option_says(tmp_path, line, chosen):
    data = data_dir(tmp_path / "all", [4, 2])
    write(data / "utt2dur", "a0 9\na1 5\na2 2\na3 10\nb0 7\nb1 1.5\n")
    run(f"utils/subset_data_dir.sh {line.format(data)} {tmp_path}/some")
    assert " ".join(read_values(tmp_path / "some/text")) == " ".join(read_values(tmp_path / "some/utt2dur")) == chosen


def test_a_directory_is_fixed_in_place_and_its_old_tables_are_kept(tmp_path):
    tables = {
        "wav.scp": "r2 cat two.wav |\nr1 one.wav\n",
        "segments": "a1 r1 0.00 1.50\na2 r1 2 3\na3 r1 3 4\nb1 r2 0 1\n",
        "text": "\ufeffa2 two\r\na1 one\r\nb1 four\r\na3 three\r\n",
        "utt2spk": "a1 a\na2 a\na3 a\nb1 b\n",
        "feats.scp": "a1 x:1\na2 x:2\na3 x:3\n",
        "spk2gender": "a f\nb m\n",
        "utt2note": "b1 late\na1 early\n",
    }
    for name, text in tables.items():
        write(tmp_path / name, text)
    report = run("utils/validate_data_dir.sh", tmp_path, status=1).stderr
    assert "wav.scp:2: is out of byte order" in report and "text:1: holds the unprintable" in report
    assert "spk2utt: no such file" in report
    assert "kept: 3 of 4" in run("utils/fix_data_dir.sh", "--utt-extra-files", "utt2note", tmp_path).stderr
    assert [(tmp_path / name).read_text() for name in ("wav.scp", "text", "spk2utt", "spk2gender", "utt2note")] == [
        "r1 one.wav\n",
        "a1 one\na2 two\na3 three\n",
        "a a1 a2 a3\n",
        "a f\n",
        "a1 early\n",
    ]
    assert (tmp_path / "segments").read_text() == tables["segments"].removesuffix("b1 r2 0 1\n")
    run("utils/validate_data_dir.sh", tmp_path)
    write(tmp_path / "feats.scp", "a1 x:1\n")
    assert "feats.scp: lacks a2, a3" in run("utils/validate_data_dir.sh", tmp_path, "--no-text", status=1).stderr
    assert "only 1 of 3" in run("utils/fix_data_dir.sh", tmp_path, status=1).stderr
    assert len(read_values(tmp_path / "text")) == 3
    for name in tables.keys() - {"feats.scp"}:
        assert (tmp_path / ".backup/1" / name).read_bytes() == tables[name].encode()


def test_ids_that_do_not_sort_as_their_speakers_are_never_renamed_in_place(untidy):
    write(untidy / "text", "u1 one\nu2 two\nu3 three\n")
    for script, *arguments in (("fix_data_dir",), ("split_data", 2), ("validate_data_dir", "--no-feats")):
        message = run(f"utils/{script}.sh", untidy, *arguments, status=1).stderr
        assert "'u1' sorts before 'u2', but its speaker sorts after" in message
    assert list(read_values(untidy / "text")) == ["u1", "u2", "u3"]


def test_validate_reports_everything_at_once(untidy):
    (untidy / "audio/c.wav").write_bytes(WAV[:9000])
    write(untidy / "text", "u1 one blorfle\nu2 two\nu2 other\nu3 three\n")
    write(untidy / "audio/forgotten.wav", WAV)
    write(untidy / "spk2utt", "amy u2 u3\nzoe u1\n")
    done = run("siann", "validate", untidy, status=1)
    report = done.stdout
    assert "forgotten.wav" in done.stderr
    for expected in (
        "text:1: 'blorfle'",
        "text:3: 'u2' has another value",
        "wav.scp:4: 'u3'",
        "truncated",
        "spk2utt:1: 'u3' is not under 'zoe'",
        "4 problems",
    ):
        assert expected in report


def test_bad_segments_are_named(tmp_path):
    write(tmp_path / "wav.scp", "r a.wav\n")
    write(tmp_path / "segments", "a r 0 1\nb r 2 1\nc q 0 1\nd r 0\ne r nan 1\n")
    utterances, problems = read_data_dir(tmp_path, needs_text=False)
    assert [u.id for u in utterances] == ["a"]
    assert [problem.where[-1] for problem in problems] == list("2345")


def test_a_folder_becomes_a_data_directory(tmp_path):
    for name in ("amy/take 1.wav", "bob/take 1.WAV", "bob/lost.wav", "bob/._take 1.wav"):
        write(tmp_path / "in" / name, WAV)
    write(tmp_path / "in/amy/take 1.txt", "\ufeffHello,\r\nworld\r\n")
    write(tmp_path / "in/bob/take 1.lab", "$(touch x)")
    assert "lost.wav: has no transcript" in run("siann", "prepare", tmp_path / "in", tmp_path / "out", status=1).stderr
    found = [(u.id, u.speaker, u.text) for u in read_utterances(tmp_path / "out")]
    assert found == [("amy-take_1", "amy", "Hello, world"), ("bob-take_1", "bob", "$(touch x)")]


@pytest.mark.parametrize(
    "text",
    [
        'audio,text\na.wav,"Hi, you"\n',
        "\ufeffText\tPath\r\n\t\r\nHi, you\ta.wav\r\n",
        "sep=;\nFile name;Sentence\na.wav;Hi, you\n",
    ],
)
def test_a_manifest_becomes_a_data_directory(tmp_path, text):
    write(tmp_path / "a.wav", WAV)
    run("siann", "prepare", write(tmp_path / "list.csv", text), tmp_path / "out")
    assert [(u.id, u.text, u.source.location) for u in read_utterances(tmp_path / "out")] == [
        ("a", "Hi, you", str(tmp_path / "a.wav"))
    ]


def test_a_manifest_cannot_smuggle_in_a_command(tmp_path):
    write(tmp_path / "touch x |", WAV)
    done = run(
        "siann", "prepare", write(tmp_path / "list.csv", "audio,text\ntouch x |,hi\n"), tmp_path / "out", status=1
    )
    assert "list.csv:2" in done.stderr and not (tmp_path / "out/wav.scp").exists()


def test_a_copy_turns_no_path_into_a_command(tmp_path):
    write(tmp_path / "in/wav.scp", "u1 a; touch x |/\n")
    with pytest.raises(SiannError, match="would be run as a command"):
        fix_data_dir(tmp_path / "in", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_each_segment_gets_its_own_part_of_a_recordings_alignment(tmp_path):
    write(tmp_path / "wav.scp", "r r.wav\n")
    write(tmp_path / "segments", "a r 0 2\nb r 2 4\nc r 4 -1\n")
    write(tmp_path / "words.ctm", "r 1 4.5 1 three\nr 1 0.5 1 one\nr 1 1.75 1 two\n")
    write(tmp_path / "phones.ctm", "r 1 0 0.5 SIL\nr 1 0.5 1 W_S\nr 1 1.75 1 T_S\nr 1 4.5 1 TH_S\n")
    tiers = map(AlignmentFolder(tmp_path).tiers, read_data_dir(tmp_path, needs_text=False)[0])
    assert list(tiers) == [
        ([(start, start + 1, word)], [(start, start + 1, phone)])
        for start, word, phone in ((0.5, "one", "W_S"), (-0.25, "two", "T_S"), (0.5, "three", "TH_S"))
    ]


KEYS = st.sets(st.sampled_from("abcd"), min_size=1)


@given(KEYS, st.none() | st.dictionaries(st.sampled_from("abcd"), st.sampled_from("abcd"), min_size=1), KEYS, KEYS)
def test_every_key_is_kept_or_listed(tmp_path_factory, recordings, segments, texts, speakers):
    folder = tmp_path_factory.mktemp("data")
    write(folder / "wav.scp", "".join(f"{'r' * bool(segments)}{key} {key}.wav\n" for key in recordings))
    write(folder / "text", "".join(f"{key} one\n" for key in texts))
    write(folder / "spk2utt", "".join(f"amy {key}\n" for key in speakers))
    if segments:
        write(folder / "segments", "".join(f"{key} r{recording} 0 1\n" for key, recording in segments.items()))
    utterances, problems = read_data_dir(folder)
    with_audio = {key for key in segments if segments[key] in recordings} if segments else recordings
    assert {u.id for u in utterances} == with_audio & texts & speakers
    uncut = {f"r{key}" for key in recordings - set(segments.values())} if segments else set()
    everything = set(segments or recordings) | texts | speakers | uncut
    assert sorted([u.id for u in utterances] + [reason.split("'")[1] for _, reason in problems]) == sorted(everything)


def test_commands_are_run_only_when_asked(tmp_path):
    command = f"touch {tmp_path}/ran; cat {write(tmp_path / 'a.wav', WAV)}"
    write(tmp_path / "in/train/wav.scp", f"a {command} |\nb true \x1b[2K; {command} |\n")
    write(tmp_path / "in/train/text", "a one\nb two\n")
    for folder in ("in", "in/train"):
        report = run("siann", "validate", tmp_path / folder).stdout
        assert f"wav.scp:1: not run: {command}" in report and r"true \x1b[2K" in report and "--run-commands" in report
    run("siann", "prepare", tmp_path / "in/train", tmp_path / "prepared")
    fix_data_dir(tmp_path / "in/train", tmp_path / "fixed")
    assert not (tmp_path / "ran").exists()
    assert "not run" not in run("siann", "validate", "--run-commands", tmp_path / "prepared").stdout
    assert (tmp_path / "ran").exists()


def test_an_offset_into_an_archive_is_resolved_and_copied(tmp_path):
    write(tmp_path / "corpus/wav.ark", b"u1 " + WAV)
    write(tmp_path / "corpus/data/wav.scp", "u1 wav.ark:3\n")
    write(tmp_path / "corpus/data/text", "u1 one\n")
    run("siann", "prepare", "corpus/data", "copy", cwd=tmp_path)
    assert [u.source for u in read_utterances(tmp_path / "copy")] == [Source(f"{tmp_path}/corpus/wav.ark:3")]
    assert len(read_audio(read_utterances(tmp_path / "copy")[0].source)) == 16000


def test_tables_follow_renamed_utterances(untidy, tmp_path, capsys):
    write(untidy / "utt2dur", "u1 1\nu2 2\nu3 3\n")
    write(untidy / "utt2lang", "u1 en\n")
    fix_data_dir(untidy, tmp_path / "fixed")
    assert (tmp_path / "fixed/utt2dur").read_text() == "amy-u2 2\nzoe-u1 1\nzoe-u3 3\n"
    assert "not copied: utt2lang" in capsys.readouterr().err


def test_recordings_of_one_name_from_two_corpora_stay_apart(tmp_path):
    write_data_dir(
        tmp_path, [Utterance(name, Source(f"/{name}/r.wav", False, 1, 2), "one", name, "r") for name in "ab"]
    )
    assert [u.source.location for u in read_utterances(tmp_path)] == ["/a/r.wav", "/b/r.wav"]


@pytest.mark.parametrize("name", ["text", "segments", "feats.scp"])
def test_no_table_of_a_users_is_replaced_or_removed(untidy, tmp_path, name):
    fix_data_dir(untidy, tmp_path / "fixed")
    mine = write(tmp_path / "mine" / name, "my work")
    with pytest.raises(SiannError, match="in the way"):
        write_data_dir(mine.parent, read_utterances(tmp_path / "fixed"))
    with pytest.raises(SiannError, match="in the way"):
        write_counted_subset(tmp_path / "fixed", 1, Choice.spread, mine.parent)
    with pytest.raises(SiannError, match="already holds"):
        fix_data_dir(untidy, mine.parent)
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text() == "my work"


@pytest.mark.parametrize("is_kaldis", [False, True])
def test_a_split_follows_its_parent_unless_it_was_edited(untidy, tmp_path, is_kaldis):
    data, part = tmp_path / "fixed", tmp_path / "fixed/split2/1"

    def split():
        if is_kaldis:
            (part / ".checksums").unlink(missing_ok=True)
        split_data_dir(data, 2)

    fix_data_dir(untidy, data)
    split()
    os.utime(part / "text", (0, 0))
    write(data / "text", "amy-u2 new\nzoe-u1 one\nzoe-u3 three\n")
    split()
    assert (part / "text").read_text() == "amy-u2 new\n"
    write(part / "text", "amy-u2 mine\n")
    with pytest.raises(SiannError, match="was edited"):
        split()
    assert (part / "text").read_text() == "amy-u2 mine\n"
