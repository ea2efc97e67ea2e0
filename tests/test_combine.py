import shutil

import pytest
from helpers import voiced, write
from siann import SiannError
from siann.audio.source import wav_bytes
from siann.cli.recipe.corpus import app
from siann.corpora.combine import add_corpora
from siann.corpora.layouts import load_corpus
from siann.kaldi.data import read_utterances
from test_librispeech import subset


def speech(folder, *names, hz=100):
    for number, name in enumerate(names):
        write(folder / f"{name}.wav", wav_bytes(voiced([hz + number] * 3200)))
        write(folder / f"{name}.txt", "table")
    return folder


def prepare(corpus, target, *options):
    app(["en", str(corpus), str(target), *map(str, options)], standalone_mode=False)


def test_names_that_corpora_share_are_kept_apart(tmp_path, capsys):
    main = speech(tmp_path / "main", "train/ann/1", "dev/bob/1", "test/cy/1")
    first, second = speech(tmp_path / "a/more", "ann/1", hz=150), speech(tmp_path / "b/more", "ann/2", hz=200)
    third, unseen = speech(tmp_path / "c", "di/1", hz=250), speech(tmp_path / "new", "cy/1", "cy/2", hz=300)
    options = ["--more-train", first, "--more-train", second, "--more-train", third, "--unseen", unseen]
    prepare(main, tmp_path / "data", *options)
    assert {u.id: u.speaker for u in read_utterances(tmp_path / "data/train")} == {
        "ann-1": "ann",
        "di-1": "di",
        "more_ann-1": "more_ann",
        "more2_ann-2": "more2_ann",
    }
    assert [u.speaker for u in read_utterances(tmp_path / "data/unseen_test")] == ["new_cy"]
    assert capsys.readouterr().err.count("get the prefix") == 3
    labels = write(tmp_path / "labels.tsv", "utt\tword_index\tstress\nann-1\t0\t1\n")
    with pytest.raises(SiannError, match="is the id at both"):
        prepare(main, tmp_path / "labelled", *options, "--labels", labels)


def test_held_out_splits_are_trained_on_only_if_named(tmp_path, capsys):
    main = speech(tmp_path / "main", "train/a", "dev/b", "test/c")
    for name, speaker in {"train-clean-5": 1, "dev-clean": 2, "test-clean": 3}.items():
        subset(tmp_path / "LibriSpeech" / name, [speaker])
    corpus = load_corpus(str(main), None, main)
    add_corpora(corpus, [tmp_path / "LibriSpeech", tmp_path / "LibriSpeech/dev-clean", main], [], None)
    assert [u.speaker for u in corpus.splits["train"]] == ["a", "1", "1", "2", "2"]
    assert "'a' is in the corpus already" in corpus.left_out[0].reason
    said = capsys.readouterr().err
    assert "its test split (2 utterances) is not trained on" in said and "its dev speech is trained on" in said
    corpus = load_corpus(str(main), None, main)
    add_corpora(corpus, [], [], tmp_path / "LibriSpeech")
    assert len(corpus.splits["unseen_dev"]) == len(corpus.splits["unseen_test"]) == 3


def test_another_part_of_the_same_corpus_brings_no_held_out_speaker_and_no_repeat(tmp_path):
    main, more = subset(tmp_path / "train-clean-5", range(10)), tmp_path / "more"
    shutil.copytree(main, more)
    write(more / "trans.txt", "".join(f"{speaker}-8-0 FOUR\n" for speaker in range(11)))
    for speaker in range(11):
        write(more / f"{speaker}-8-0.flac", "")
    corpus = load_corpus(str(main), None, main)
    trained = {u.speaker for u in corpus.splits["train"]}
    add_corpora(corpus, [more], [], None)
    assert {u.speaker for u in corpus.splits["train"]} == trained | {"10"}
    assert (len(corpus.splits["train"]), len(corpus.left_out)) == (16 + 9, 20 + 2)


def test_more_development_speech_keeps_its_speakers_out_of_training(tmp_path):
    main = speech(tmp_path / "main", "train/a", "dev/b", "test/c")
    dev, train = subset(tmp_path / "dev-clean", [1]), subset(tmp_path / "train-clean-5", [2])
    write(train / "trans.txt", "1-8-0 FOUR\n")
    write(train / "1-8-0.flac", "")
    corpus = load_corpus(str(main), None, main)
    add_corpora(corpus, [train], [dev], None)
    speakers = {split: {u.speaker for u in part} for split, part in corpus.splits.items()}
    assert speakers == {"train": {"a", "2"}, "dev": {"b", "1"}, "test": {"c"}}
