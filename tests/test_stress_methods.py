import numpy as np
import pytest
from helpers import write
from siann import SiannError
from siann.acoustic.aligned import AlignedWord
from siann.audio.pitch import PitchTrack
from siann.corpora.labels import read_labels
from siann.evaluation.stress.grid import forward_selection, speaker_splits
from siann.kaldi.data import Utterance
from siann.model.classifiers import Features, Mixture
from siann.model.stress_head import TwoStage
from siann.stress.measure import SYLLABLE, WORD
from siann.stress.table import Table
from siann.stress.thesis import two_stage
from siann.stress.thesis.features import NAMES, thesis_features
from siann.text.english import English
from siann.text.stress_places import Label
from siann.training.classifiers import fit_svm
from siann.training.stress import two_stage as fitting
from sklearn.svm import SVC


def made_up(counts, seed=0):
    """Words whose stressed syllable has a higher median pitch; every other feature is noise."""
    random = np.random.default_rng(seed)
    table = Table(np.zeros(len(counts), WORD), np.zeros(sum(counts), SYLLABLE))
    table.words["count"], table.words["stressed"], table.words["speaker"] = (
        counts,
        random.integers(counts),
        np.arange(len(counts)) % 22,
    )
    table.syllables["thesis"] = random.normal(size=(sum(counts), len(NAMES)))
    table.syllables["thesis"][:, NAMES.index("medianP")] += 6 * table.is_stressed
    return table


def test_features_by_hand():
    (word,) = English().words("baby")
    pitch, volume = np.array([0.0, 0, 1, 2, 3, 6, 0, 0, 0, 0]), np.arange(10.0)
    aligned, track = AlignedWord(word, word.pronunciations[0], (0, 2, 6, 8, 10)), PitchTrack(None, None, volume, None)
    first = dict(zip(NAMES, thesis_features(aligned, track, pitch, {"EY": 8.0})[0], strict=True))
    vowel = (pitch[2:6] - pitch.mean()) / pitch.std()
    expected = [
        vowel.max(),
        vowel.mean(),
        *np.percentile(vowel, [50, 25, 75]),
        np.diff(vowel).max(),
        np.diff(vowel).mean(),
        vowel.var(),
    ]
    assert [first[name] for name in NAMES[:8]] == pytest.approx(expected)
    assert (first["meanV"], first["D"], first["R"]) == pytest.approx((-1 / volume.std(), 3**0.5, 0.5))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("max-stressed", [0, 0]), ("min-unstressed", [2, 1]), ("max-difference", [2, 0]), ("tepperman", [1, 1])],
)
def test_likelihood_rules_by_hand(rule, expected):
    loglikes = np.array([(0, -1), (-3, -2), (-9, -4), (-1, -2), (-3, -8)], float)
    table = made_up([3, 2])
    assert table.best(two_stage.rule_scores(rule, table, loglikes)).tolist() == expected


@pytest.mark.parametrize("classes", [2, 3, 4])
def test_the_stored_svm_predicts_as_scikit_learns(classes):
    random = np.random.default_rng(0)
    y = random.integers(classes, size=200)
    x = random.normal(2 * np.eye(classes)[y])
    features = Features(tuple("abcd"[:classes]), x)
    scores = fit_svm(features, y, gamma=0.3, c=2).scores(features, classes)
    clear = scores.max(axis=1) > 0
    assert clear.mean() > 0.95
    assert (scores.argmax(axis=1) == SVC(gamma=0.3, C=2).fit(x, y).predict(x))[clear].all()


def test_mixture_likelihoods_by_hand():
    model = Mixture(np.array([0.25, 0.75]), means=np.array([[0.0], [2.0]]), variances=np.array([[1.0], [4.0]]))
    expected = (0.25 * np.exp(-0.5) + 0.75 * np.exp(-0.125) / 2) / np.sqrt(2 * np.pi)
    assert model.loglikes(np.array([[1.0]])) == pytest.approx(np.log(expected))


@pytest.mark.parametrize("method", ["svm", "gmm", "gmm-pca", "nearest-3"])
def test_a_length_without_examples_falls_back_and_says_so(method):
    train, test = made_up([2] * 200), made_up([2] * 30 + [6] * 30, seed=1)
    vowels = fitting.fit_stage_one(train, ["medianP"], 1)
    words = fitting.words_by_count(vowels, train)[2]
    svms = {2: fitting.fit_stage_two("svm", words, gamma=0.01, c=1)}
    gmms = {kind: {2: fitting.fit_stage_two(kind, words, components=1)} for kind in ("gmm", "gmm-pca")}
    model = TwoStage(vowels, svms, gmms, {2: fitting.fit_neighbours(words)})
    scores, fell_back = two_stage.two_stage_scores(method, model, test)
    assert fell_back.tolist() == [False] * 30 + [True] * 30
    assert np.mean(test.best(scores) == test.words["stressed"]) > 0.95


def test_forward_selection_finds_the_informative_feature():
    assert forward_selection(made_up([2] * 300))[0][0] == "medianP"


def test_splits_are_fifteen_speakers_to_seven_others():
    for train, held in speaker_splits(made_up([2] * 220)):
        assert (len(set(train.words["speaker"])), len(set(held.words["speaker"]))) == (15, 7)
        assert not set(train.words["speaker"]) & set(held.words["speaker"])


def test_labels_as_a_spreadsheet_saves_them(tmp_path):
    utterances = [Utterance("u1", None, "The banana hotel", "s", "u1")]
    saved = write(
        tmp_path / "labels.csv", "\ufeffMy labels;;\r\nStress;UTT;Word index\r\n1;u1;1\r\n;;\r\nCorrect;u1;2\r\n"
    )
    assert read_labels(saved, utterances, English()) == {("u1", 1): Label(False, 0), ("u1", 2): Label(True)}
    with pytest.raises(SiannError, match=r"(?s)csv:2: .*1 to 3.*csv:3: word_index.*csv:4: .*no utterance 'u9'"):
        read_labels(write(saved, "utt,word_index,stress\nu1,1,4\nu1,3,1\nu9,0,1\n"), utterances, English())
