import pytest
from helpers import write
from siann.corpora.layouts import layout_of, load_corpus, read_speech


def subset(folder, speakers, ending=".flac"):
    for speaker in speakers:
        chapter = folder / str(speaker) / "7"
        write(chapter / f"{speaker}-7.trans.txt", f"{speaker}-7-0000 ONE\n{speaker}-7-0001 TWO  THREE\n")
        for number in range(2):
            write(chapter / f"{speaker}-7-000{number}{ending}", "")
    return folder


def speakers_of(folder):
    corpus = load_corpus(str(folder), None, folder)
    return corpus, {name: sorted({int(u.speaker) for u in split}) for name, split in corpus.splits.items()}


@pytest.mark.parametrize("named", ["test_run", "test_run/LibriSpeech"])
def test_subsets_give_the_splits(tmp_path, named):
    root = tmp_path / "test_run/LibriSpeech"
    subset(root / "train-clean-5", [1, 2])
    subset(root / "train-other-500", [3], ".opus")
    subset(root / "dev-clean-2", [4], ".WAV")
    subset(root / "test-other", [5])
    subset(root / "extra", [6])
    for name in ("README.TXT", "SPEAKERS.TXT"):
        write(root / name, "words")
    corpus, speakers = speakers_of(tmp_path / named)
    assert speakers == {"train": [1, 2, 3, 6], "dev": [4], "test": [5]}
    assert [(u.id, u.text) for u in corpus.splits["dev"]] == [("4-7-0000", "ONE"), ("4-7-0001", "TWO THREE")]
    assert not corpus.left_out and not corpus.unused


def test_missing_splits_are_cut_by_speaker_and_the_test_subset_stays(tmp_path, capsys):
    subset(tmp_path / "dev-clean", range(10))
    _, speakers = speakers_of(tmp_path / "dev-clean")
    assert list(map(len, speakers.values())) == [8, 1, 1] and sorted(sum(speakers.values(), [])) == [*range(10)]
    assert "its dev speech is trained on" in capsys.readouterr().err
    subset(tmp_path / "test-clean", [10, 11])
    _, speakers = speakers_of(tmp_path)
    assert speakers["test"] == [10, 11] and sorted(speakers["train"] + speakers["dev"]) == [*range(10)]


def test_one_list_for_all_and_every_line_and_recording_accounted_for(tmp_path):
    write(tmp_path / "trans.txt", "1-7-0 ONE\n2-7-0 TWO\n3-7-0 THREE\n4-7-0\n")
    for name in ("1-7-0.flac", "1-7-0.wav", "audio/2-7-0.flac", "4-7-0.flac", "5-7-0.flac"):
        write(tmp_path / name, "")
    utterances, problems = read_speech(tmp_path)
    assert [(u.speaker, u.source.location) for u in utterances] == [
        ("1", f"{tmp_path}/1-7-0.flac"),
        ("2", f"{tmp_path}/audio/2-7-0.flac"),
    ]
    assert [p.where for p in problems] == [f"{tmp_path}/{n}" for n in ("trans.txt:3", "trans.txt:4", "5-7-0.flac")]


def test_a_subset_inside_another_is_read_once_and_test_speech_is_not_trained_on(tmp_path):
    subset(tmp_path / "train-clean-100", [1, 2, 3, 4])
    subset(tmp_path / "train-clean-5", [1])
    subset(tmp_path / "test-mine", [4])
    corpus, speakers = speakers_of(tmp_path)
    assert speakers["test"] == [4] and sorted(speakers["train"] + speakers["dev"]) == [1, 2, 3]
    assert (len(corpus.utterances), len(corpus.unused), len(corpus.left_out)) == (8, 2, 2)


def test_other_layouts_are_not_mistaken_for_it(tmp_path):
    for name in ("plain/trans.txt", "plain/trans.wav", "data/wav.scp"):
        write(tmp_path / name, "")
    subset(tmp_path / "data/audio", [1])
    assert layout_of(tmp_path / "plain") is None and layout_of(tmp_path / "data") is None
