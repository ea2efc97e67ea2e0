import pytest
from helpers import run, voiced, write
from siann.audio.source import read_audio, wav_bytes
from siann.kaldi.data import read_data_dir, read_utterances, read_values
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
    run("utils/validate_data_dir.sh", tmp_path / "fixed")
    run("utils/fix_data_dir.sh", untidy, untidy, status=1)


def test_more_jobs_than_speakers(untidy, tmp_path):
    run("utils/fix_data_dir.sh", untidy, tmp_path / "fixed")
    assert run("utils/split_data.sh", tmp_path / "fixed", 9).stdout == "2\n"
    assert [list(read_values(tmp_path / f"fixed/split2/{job}/text")) for job in (1, 2)] == [
        ["amy-u2"],
        ["zoe-u1", "zoe-u3"],
    ]


def test_validate_reports_everything_at_once(untidy):
    (untidy / "audio/c.wav").write_bytes(WAV[:9000])
    write(untidy / "text", "u1 one blorfle\nu2 two\nu2 other\nu3 three\n")
    report = run("siann", "validate", untidy, status=1).stdout
    for expected in (
        "text:1: 'blorfle'",
        "text:3: 'u2' has another value",
        "wav.scp:4: 'u3'",
        "truncated",
        "3 problems",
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


def test_each_segment_gets_its_own_part_of_a_recordings_alignment(tmp_path):
    write(tmp_path / "wav.scp", "r r.wav\n")
    write(tmp_path / "segments", "a r 0 2\nb r 2 4\nc r 4 -1\n")
    write(tmp_path / "words.ctm", "r 1 4.5 1 three\nr 1 0.5 1 one\nr 1 1.75 1 two\n")
    write(tmp_path / "phones.ctm", "r 1 0 0.5 SIL\nr 1 0.5 1 W_S\nr 1 1.75 1 T_S\nr 1 4.5 1 TH_S\n")
    tiers = map(AlignmentFolder(tmp_path).tiers, read_data_dir(tmp_path, needs_text=False)[0])
    assert list(tiers) == [
        ([(start, start + 1, word)], [(start, start + 1, phone)])
        for start, word, phone in ((0.5, "one", "W"), (-0.25, "two", "T"), (0.5, "three", "TH"))
    ]
