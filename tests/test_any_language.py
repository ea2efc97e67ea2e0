"""Both recipes and the commands, on languages that the package knows only through a lexicon."""

import json
import shutil

import invented
import numpy as np
import pytest
import siann
from conftest import make_checkout
from helpers import run, table, write
from siann.audio.source import read_audio
from siann.model.folder import ModelFolder


@pytest.fixture(scope="module")
def tonal(tmp_path_factory):
    """Each split has an utterance of a word that the lexicon lacks. The lexicon is deleted after the run."""
    folder = tmp_path_factory.mktemp("tonal")
    corpus, recipe = invented.write_corpus(folder / "speech", invented.TONAL), make_checkout(folder) / "egs/kws_tw"
    for split, (voice, *_) in invented.VOICES.items():
        write(corpus / split / voice / f"{voice}-new.wav", invented.say(["κα1-κα1"], tonal=True, voice=voice))
        write(corpus / split / voice / f"{voice}-new.txt", "κα1κα1")
    lexicon = write(folder / "lexicon.txt", invented.lexicon(invented.TONAL))
    done = run(recipe / "run.sh", "--corpus", corpus, "--dict", lexicon)
    lexicon.unlink()
    return recipe, done.stderr


def test_missing_words_are_reported_before_training(tonal):
    recipe, messages = tonal
    assert "in 1 of 109 utterances; the commonest are κα1κα1" in messages.partition("Stage 2")[0]
    assert (recipe / "data/speech/missing_words.txt").read_text() == "κα1κα1 3\n"


def test_the_keyword_recipe_reports_in_the_users_spelling_and_tones(tonal):
    exp = tonal[0] / "exp/speech"
    assert json.loads((exp / "network/kws_results.json").read_text())["methods"]["default"]["eer"]["value"] < 10
    report = (exp / "RESULTS.md").read_text()
    assert "κυ1μω6λα3" in report and "tone 6" in report and "Taiwanese" not in report.splitlines()[0]
    inventory = ModelFolder(exp / "model").inventory
    assert (inventory.tones, inventory.nuclei) == ((1, 3, 6), ("A:", "I:", "O:", "U:"))


def test_the_folder_reads_keywords_and_text_through_its_lexicon(tonal, tmp_path):
    model = shutil.copytree(tonal[0] / "exp/speech/model", tmp_path / "model")
    audio = write(tmp_path / "a.wav", invented.say(["φω6-κα6", "πα6-τι3", "λυ3-σω1-μι1"], tonal=True, voice="f2"))
    keywords = write(tmp_path / "k.txt", "ΛΥ3ΣΩ1ΜΙ1\nκυ1μω6λα3\nnew | /F O:6 K A:6/\n")
    hits = table(run("siann", "spot", "--model", model, "--keywords", keywords, audio).stdout)
    assert [hit["keyword"] for hit in hits] == ["new", "ΛΥ3ΣΩ1ΜΙ1"]
    twins = siann.Spotter(["πα1τι3", "πα6τι3"], model, near_misses=True).spot(audio)
    assert max(twins, key=lambda hit: hit.score).keyword == "πα6τι3"
    words = siann.align(audio, "Φω6κα6, πα6τι3 λυ3σω1μι1!", model=model)
    assert [phone.label for phone in words[0].phones] == ["F", "O:", "K", "A:"] and words[2].interval.start > 0.7
    done = run("siann", "spot", "--model", model, "--keywords", write(keywords, "σι3ξα1\nταξι\n"), audio, status=1)
    assert "k.txt:2" in done.stderr and "'ταξι' is not in the lexicon" in done.stderr


def test_an_imported_model_spots_after_calibration(tonal, tmp_path):
    recipe, imported, model = tonal[0], tmp_path / "imported", tmp_path / "model"
    run("siann", "import", "--lang", "data/speech/lang", "exp/speech/kaldi/lda", imported, cwd=recipe)
    with pytest.raises(siann.SiannError, match="siann calibrate"):
        siann.Spotter(["κυ1μω6λα3"], imported)
    done = run("siann", "calibrate", "--model", imported, "--data", recipe / "data/speech/train", model, "--nj", 2)
    assert "left out: 1" in done.stderr and "κα1κα1" in (model / "left_out.txt").read_text()
    assert ModelFolder(model).kws.verifiers.tone
    audio = write(tmp_path / "a.wav", invented.say(["σι3-ξα1", "κυ1-μω6-λα3", "τα1-φυ6"], tonal=True, voice="m6"))
    assert [hit.keyword for hit in siann.Spotter(["κυ1μω6λα3", "λω6φα1ξι3"], model).spot(audio)] == ["κυ1μω6λα3"]
    samples = read_audio(audio)
    for pause in (np.zeros(80000), np.random.default_rng(0).normal(0, 0.001, 80000)):
        late = np.concatenate([pause, samples, pause])
        assert [hit.keyword for hit in siann.Spotter(["κυ1μω6λα3", "λω6φα1ξι3"], model).spot(late)] == ["κυ1μω6λα3"]
        assert 5 < siann.align(late, "σι3ξα1 κυ1μω6λα3 τα1φυ6", model=model)[0].interval.start < 5.4
    with pytest.raises(siann.SiannError, match="already holds files"):
        siann.calibrate(imported, recipe / "data/speech/dev", model)


def test_calibration_refuses_speech_of_another_language(tonal, tmp_path):
    with pytest.raises(siann.SiannError, match=r"only 0 of 37 utterances can be used; .*language"):
        siann.calibrate("en", tonal[0] / "data/speech/dev", tmp_path / "model")
    assert not (tmp_path / "model").exists()


@pytest.fixture(scope="module")
def stressed(tmp_path_factory):
    return invented.write_corpus(tmp_path_factory.mktemp("stressed") / "speech", invented.STRESSED)


def test_the_stress_recipe_hears_the_lexicons_stress(stressed, checkout, tmp_path):
    recipe, lexicon = checkout / "egs/stress_en", write(tmp_path / "d/lexicon.txt", invented.lexicon(invented.STRESSED))
    run("utils/prepare_lang.sh", lexicon.parent, "<unk>", tmp_path / "tmp", tmp_path / "lang")
    run(recipe / "run.sh", "--corpus", stressed, "--lang", tmp_path / "lang", "--epochs", 0, "--feature-set", "D")
    figures = json.loads((recipe / "exp/speech/gmm/stress_results.json").read_text())
    assert figures["methods"]["default"]["accuracy"]["value"] > 85 > figures["first_syllable"]["accuracy"]["value"]
    audio = write(tmp_path / "a.wav", invented.say(["κυ0-μω1-λα0", "φω0-κα1", "ξω1-λι0"], tonal=False))
    rows = table(run("siann", "stress", "--model", recipe / "exp/speech/model", audio, "Κυμωλα, φωκα ξωλι.").stdout)
    heard = [(row["word"], row["expected"], row["heard"]) for row in rows]
    assert heard == [("Κυμωλα", "2", "2"), ("φωκα", "1", "2"), ("ξωλι", "1", "1")]


def test_a_lexicon_without_digits_gets_no_tone_verifier_and_no_stress_recipe(stressed, checkout, tmp_path):
    options = ["--corpus", stressed, "--dict", write(tmp_path / "d", invented.lexicon(invented.STRESSED, digits=False))]
    assert "where stress falls" in run(checkout / "egs/stress_en/run.sh", *options, status=1).stderr
    recipe = checkout / "egs/kws_tw"
    assert "no method" in run(recipe / "run.sh", *options, "--method", "cm+rank+tone", status=1).stderr
    assert "no tone verifier" in run(recipe / "run.sh", *options, "--epochs", 0).stderr
    assert ModelFolder(recipe / "exp/speech/model").kws.verifiers.tone is None
    figures = json.loads((recipe / "exp/speech/gmm/kws_results.json").read_text())
    assert figures["methods"]["default"]["eer"]["value"] < 10
