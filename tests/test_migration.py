"""What commit d8a03ad stored still opens. The expected numbers are what that commit's code gives for these folders."""

import json
import shutil

import format_1
import numpy as np
import pytest
import siann
from helpers import run, write
from siann.acoustic.model import AcousticModel
from siann.kws.evidence import EVIDENCE
from siann.kws.methods import check_method, method_scores
from siann.kws.tone import contour_loglikes, tone_log_posteriors
from siann.model import feature_names
from siann.model.classifiers import Features
from siann.model.folder import ModelFolder
from siann.stress.methods import judge, misstress, verdicts
from siann.stress.table import load_table

LOGLIKES = {"gmm": [-0.669, -0.925, -0.821], "network": [-2.849, 10.665, 0.723]}
KEYWORD_SCORES = {
    "default": [0.362, 0.295, 0.396],
    "default-tone": [0.49, 0.66, 0.642],
    "cm": [0.168, 0.29, 0.772],
    "hmm+rank": [0.0, 0.0, 0.849],
    "pm+rank+tone": [0.0, 0.0, 0.836],
    "ld+paper": [0.0, 0.0, 0.049],
}
STRESS = {
    "default": ([0.405, 0.548, 0.128, 0.63], "unsure wrong correct wrong"),
    "svm": ([0.392, 0.622, 0.386, 0.432], "unsure wrong wrong unsure"),
    "gmm": ([0.425, 0.622, 0.344, 0.479], "unsure wrong wrong unsure"),
    "gmm-pca": ([0.361, 0.622, 0.467, 0.427], "correct wrong wrong unsure"),
    "nearest-1": ([0.638, 0.622, 0.205, 0.674], "wrong wrong unsure wrong"),
    "tepperman": ([0.471, 0.631, 0.287, 0.534], "unsure wrong unsure unsure"),
    "q1-volume": ([0.583, 0.406, 0.422, 0.709], "wrong unsure wrong wrong"),
}


@pytest.fixture(params=["as it is", "stored again"])
def opened(request, tmp_path):
    """A recipe or `siann calibrate` may store an old folder's parts again, in today's format."""

    def open_folder(folder):
        before = {path: path.read_bytes() for path in folder.iterdir()}
        if request.param == "stored again":
            ModelFolder(folder).copy(tmp_path / "new")
            assert json.loads((tmp_path / "new/model.json").read_text())["format"] > 1
        assert {path: path.read_bytes() for path in folder.iterdir()} == before
        return tmp_path / "new" if request.param == "stored again" else folder

    return open_folder


@pytest.mark.parametrize("kind", LOGLIKES)
def test_an_acoustic_model_scores_as_it_did(opened, tmp_path, command, kind):
    folder = opened(format_1.model(tmp_path / "old", "tw", kind))
    model, samples = AcousticModel(folder), 0.3 * format_1.pattern(1, 8000) * np.linspace(0.1, 1, 8000)
    loglikes = model.scorer.score(model.features(samples.astype("f"))).loglikes
    assert loglikes[[3, 20, 41], [0, 50, 116]] == pytest.approx(LOGLIKES[kind], abs=2e-3)
    assert (folder / "costs_cm.tsv").read_text() == "a table\n"
    for method in KEYWORD_SCORES:
        hits = siann.Spotter(["台灣"], folder, method=method, near_misses=True).spot(command)
        assert {hit.keyword for hit in hits} == {"台灣"}


def test_keyword_methods_score_as_they_did(opened, tmp_path):
    head = ModelFolder(opened(format_1.model(tmp_path / "old", "tw", "gmm"))).kws
    evidence = np.zeros(3, EVIDENCE)
    evidence["phones"] = 4, 7, 9
    measures = ["first_pass", "loop_ratio", "phone_mean", "worst_phone", "worst_syllable", "rank", "worst_rank"]
    measures += ["duration", "tempo", "pause", "cut_start", "cut_end", "tone", "worst_tone", "contour"]
    for number, name in enumerate(measures):
        evidence[name] = format_1.pattern(5 * number, 3) * (30 if name.endswith("rank") else 1)
    assert len(head.methods) == 18
    for name, expected in KEYWORD_SCORES.items():
        method = head.methods[check_method(name, head.methods)]
        assert method_scores(method, evidence) == pytest.approx(expected, abs=1e-3), name


def test_a_runs_tone_folder_hears_as_it_did(opened, tmp_path):
    old = format_1.write_folder(tmp_path / "tone", {}, {"tone.npz": format_1.archive(format_1.tone())})
    head, inventory = ModelFolder(opened(old)).tone, ModelFolder(format_1.model(tmp_path / "m", "tw", "gmm")).inventory
    features = Features(feature_names.TONE, format_1.pattern(3, 1, 30).astype("f"))
    contours = [-10.074, -10.917, -10.917, -10.717, -10.224, -10.074, -10.717]
    assert contour_loglikes(head, inventory, features)[0] == pytest.approx(contours, abs=1e-3)
    posteriors = [-2.718, -1.744, -1.874, -1.597, -2.423, -1.843, -1.857]
    assert tone_log_posteriors(head, inventory, features, None, None)[0] == pytest.approx(posteriors, abs=1e-3)


def test_a_runs_measured_words_are_judged_as_they_were(opened, tmp_path):
    head = ModelFolder(opened(format_1.model(tmp_path / "old", "en", "network", STRESS))).stress
    words, syllables = format_1.measured()
    np.savez(tmp_path / "test.npz", words=words, syllables=syllables)
    table = load_table(tmp_path / "test.npz")
    for name, (chances, expected) in STRESS.items():
        odds = judge(name, head, table).odds
        assert misstress(name, head, table, odds) == pytest.approx(chances, abs=1e-3), name
        assert " ".join(verdicts(name, head, table, odds)) == expected, name


def test_a_runs_grid_folder_opens(opened, tmp_path):
    old = format_1.write_folder(tmp_path / "grid", {}, {"two_stage.npz": format_1.archive(format_1.two_stage())})
    model = ModelFolder(opened(old)).two_stage
    assert model.vowels.features == ("meanP", "q1V", "D") and model.svms[2].gamma == 0.05


def test_a_runs_examples_and_trained_network_make_a_model(kws_demo, tmp_path):
    """Kaldi's files among the examples have Kaldi's formats, so today's demo lends them."""
    examples = tmp_path / "examples"
    examples.mkdir()
    for name in ("final.mdl", "tree", "phones.txt"):
        shutil.copy(kws_demo / "exp/demo/network/examples" / name, examples)
    stored = {"language": "tw", "outputs": list(range(124)), "silence": 0, "digest": "d", "tonal": True, "classes": 7}
    write(examples / "examples.json", json.dumps(stored))
    write(tmp_path / "training/trained.json", '{"tw": "d"}')
    write(tmp_path / "training/tw.onnx", format_1.network("tw", 7))
    aligned_by = format_1.model(tmp_path / "gmm", "tw", "gmm")
    run("siann-recipe", "import-network", tmp_path / "training", examples, aligned_by, tmp_path / "model")
    network = ModelFolder(tmp_path / "model").acoustic
    assert (network.context, network.stride, network.prosody_classes) == ((60, 60), 2, tuple("1234578"))
