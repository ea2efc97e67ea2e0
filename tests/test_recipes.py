import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from helpers import ROOT, run, table, write
from siann.kaldi.data import read_utterances
from siann.kaldi.timings import AlignmentFolder
from siann.kws.methods import METHODS as KEYWORD_METHODS


def results(recipe, name):
    return json.loads((recipe / "exp/demo" / name).read_text())


def copy_of(recipe, checkout):
    for folder in ("data", "exp"):
        shutil.copytree(recipe / folder, checkout / "egs" / recipe.name / folder, symlinks=True)
    return checkout / "egs" / recipe.name


def dates(recipe):
    return {path: path.stat().st_mtime_ns for path in recipe.glob("[de]*/demo/**/[!.]*") if path.is_file()}


@pytest.fixture
def small_corpus(kws_demo, tmp_path):
    """Two of the demo's voices, as a user's own data directory."""
    utterances = read_utterances(kws_demo / "data/demo/train")[:72]
    write(tmp_path / "my corpus/wav.scp", "".join(f"{u.id} {u.source.location}\n" for u in utterances))
    write(tmp_path / "my corpus/text", "".join(f"{u.id} {u.text}\n" for u in utterances))
    return tmp_path / "my corpus"


@pytest.mark.parametrize(("recipe", "corpus"), [("stress_en", "speechocean762"), ("kws_tw", "tw_placenames")])
def test_the_reports_say_that_the_speech_is_synthetic(demo, recipe, corpus):
    for name in ("RESULTS.md", "report.html"):
        text = (demo / "egs" / recipe / "exp/demo" / name).read_text()
        assert "synthetic" in text and f"--corpus {corpus}" in text
    assert "data:image/png" in text and "http" not in text.replace("data:image", "\0").split("\0")[0]


def test_the_stress_demo_learns(stress_demo):
    figures = results(stress_demo, "network/stress_results.json")
    assert figures["methods"]["default"]["accuracy"]["value"] > 90 > 60 > figures["first_syllable"]["accuracy"]["value"]
    assert figures["methods"]["default"]["auc"]["value"] > 0.9
    assert figures["methods"]["svm"]["accuracy"]["value"] > 70
    assert len(results(stress_demo, "grid/grid.json")["sets"]) == 13


def test_the_keyword_demo_learns(kws_demo):
    assert results(kws_demo, "network/kws_results.json")["methods"]["default"]["eer"]["value"] < 5
    assert results(kws_demo, "gmm/kws_results.json")["methods"]["cm"]["eer"]["value"] < 10


def test_the_reported_stress_accuracy_is_the_commands(stress_demo):
    rows = table(
        run("siann", "stress", "--model", "exp/demo/model", "--data", "data/demo/test", cwd=stress_demo).stdout
    )
    true = {
        (row["utt"], row["word_index"]): row["stress"]
        for row in table((stress_demo / "data/demo/labels.tsv").read_text())
    }
    accuracy = 100 * sum(row["heard"] == true[row["utt"], row["word_index"]] for row in rows) / len(rows)
    wrong = [row for row in rows if row["verdict"] == "wrong"]
    assert len(wrong) > 10 and all(row["expected"] != true[row["utt"], row["word_index"]] for row in wrong)
    assert accuracy == pytest.approx(
        results(stress_demo, "network/stress_results.json")["methods"]["default"]["accuracy"]["value"], abs=1
    )


def test_the_recipes_hits_are_the_commands(kws_demo):
    done = run(
        "siann",
        "spot",
        "--model",
        "exp/demo/model",
        "--keywords",
        "keywords/demo.txt",
        "--data",
        "data/demo/test",
        "--nj",
        2,
        cwd=kws_demo,
    )
    (stored,) = kws_demo.glob("exp/demo/search/default-*/hits.tsv")
    found, expected = ([list(row.values())[:4] for row in table(text)] for text in (done.stdout, stored.read_text()))
    assert found == expected and len(found) > 30


@pytest.mark.parametrize("system", ["gmm", "network"])
def test_every_keyword_method_runs_on_either_model(kws_demo, system):
    from siann import Spotter

    utterance = next(u for u in read_utterances(kws_demo / "data/demo/train") if "kong1-hng5" in u.text)
    for method in KEYWORD_METHODS:
        hits = Spotter(
            ["公園", "ji̍t-pún-gí"], kws_demo / f"exp/demo/{system}/model", method=method, near_misses=True
        ).spot(utterance.source)
        assert max(hits, key=lambda hit: hit.score).keyword == "公園", method


def test_ctm_and_textgrid_alignments_agree(stress_demo):
    ctm, grids = (AlignmentFolder(stress_demo / "exp/demo/ali" / name) for name in ("dev", "dev/textgrids"))
    for utterance in read_utterances(stress_demo / "data/demo/dev")[:9]:
        one, other = (
            [(round(a, 2), round(b, 2), label) for tier in own.tiers(utterance) for a, b, label in tier]
            for own in (ctm, grids)
        )
        assert one == other and [label for *_, label in one[: len(utterance.text.split())]] == utterance.text.split()


def test_swapping_keywords_redoes_nothing_else(kws_demo, checkout, tmp_path):
    recipe = copy_of(kws_demo, checkout)
    before = dates(recipe)
    write(tmp_path / "my list.txt", "\ufeff=<b>$(touch pwned) | kong hn̂g\r\n")
    run(recipe / "run.sh", "--stage", 9, "--keywords", "my list.txt", cwd=tmp_path)
    assert [path.name for path, date in before.items() if path.stat().st_mtime_ns != date] == ["RESULTS.md"]
    (hits,) = recipe.glob("exp/demo/search/my_list-*/hits.tsv")
    assert {row["keyword"] for row in table(hits.read_text())} == {"'=<b>$(touch pwned)"}
    assert not list(tmp_path.rglob("pwned"))
    assert (
        "bad.txt:2:"
        in run(recipe / "run.sh", "--stage", 9, "--keywords", write(tmp_path / "bad.txt", "公園\nxyz"), status=1).stderr
    )


def test_nothing_stale_is_used(kws_demo, checkout):
    recipe = copy_of(kws_demo, checkout)

    def refusal(*options):
        return run(recipe / "run.sh", "--stage", 9, *options, status=1).stderr

    assert "run with --epochs '2', not '3'" in refusal("--epochs", 3)
    (recipe / "exp/demo/tone/tone.npz").unlink()
    assert "tone.npz, which is gone; run with --stage 7" in refusal()
    write(recipe / "conf/mfcc.conf", "--dither=0\n--num-ceps=12\n")
    assert "conf/mfcc.conf changed; run with --stage 2" in refusal()
    run(recipe / "run.sh", "--stage", 2, "--stop-stage", 2)
    assert not (recipe / "exp/demo/RESULTS.md").exists()
    assert "run with --stage 3" in refusal()


def test_missing_inputs_name_the_stage_to_run(checkout):
    assert (
        "has not been run to its end; run with --stage 0"
        in run(checkout / "egs/stress_en/run.sh", "--stage", 4, status=1).stderr
    )
    assert "  10  Report" in run(checkout / "egs/stress_en/run.sh", "--help").stdout


def test_a_users_folder_is_never_written_to(checkout):
    mine = write(checkout / "egs/kws_tw/data/mine/text", "a b\n")
    assert "--name" in run(checkout / "egs/kws_tw/run.sh", "--corpus", mine.parent, status=1).stderr
    assert "did not write" in run(checkout / "egs/kws_tw/run.sh", "--name", "mine", status=1).stderr
    assert list(mine.parent.iterdir()) == [mine]


def test_bad_options_are_refused_before_anything_changes(kws_demo, checkout, tmp_path):
    recipe, theirs = copy_of(kws_demo, checkout), kws_demo / "exp/demo"
    before, lang = dates(recipe), ["--lang", kws_demo / "data/demo/lang"]
    gmm, empty = [*lang, "--gmm", theirs / "kaldi/lda"], tmp_path / "empty"
    empty.mkdir()
    for options, message in [
        (["--network", empty], "has no network/training/trained.json"),
        (["--share-with", theirs], "is of this language"),
        (["--dict", empty], "has no lexicon.txt"),
        (["--dict", kws_demo.parent / "stress_en/data/demo/dict"], "words in data/demo/train/text"),
        (["--lang", empty], "has no phones.txt"),
        ([*lang, "--gmm", empty], "has no final.mdl"),
        ([*gmm, "--pitch", "true"], "needs --pitch false"),
        ([*gmm, "--lattices", empty], "has no dev/num_jobs"),
        (["--alignments", empty], "holds no alignments"),
        (["--mfcc-config", write(tmp_path / "mfcc.conf", "--num-ceps=40")], "num-ceps cannot be larger"),
        (["--corpus", empty, "--name", "demo"], "earlier results stand"),
    ]:
        assert message in run(recipe / "run.sh", *options, status=1).stderr
    for dispatcher in ("queue.py", "run.py --max-jobs-run none"):
        assert "correct cmd.sh" in run(recipe / "run.sh", env={"decode_cmd": dispatcher}, status=1).stderr
    assert "medianQ" in run(checkout / "egs/stress_en/run.sh", "--feature-set", "D+medianQ", status=1).stderr
    assert dates(recipe) == before


def test_a_rerun_keeps_a_users_files(kws_demo, checkout):
    recipe = copy_of(kws_demo, checkout)
    names = ("data/demo/lang/my_G.txt", "data/demo/train/spk2gender", "exp/demo/mfcc/dev/feats.old.scp")
    added, grid = [write(recipe / name, "mine\n") for name in names], min(recipe.glob("exp/demo/ali/test/textgrids/*"))
    grid.write_text("mended")
    assert str(grid.relative_to(recipe)) in run(recipe / "run.sh", status=1).stderr
    run(recipe / "run.sh", "--stop-stage", 2)
    assert {path.read_text() for path in added} == {"mine\n"} and grid.read_text() == "mended"
    assert (recipe / "data/demo/dev/wav.scp").read_text().split()[1].startswith("data/demo/wav/dev/")


def test_a_lexicon_of_other_words_stops_stage_1(kws_demo, small_corpus, checkout, tmp_path):
    shutil.copytree(kws_demo / "data/demo/dict", tmp_path / "dict")
    write(tmp_path / "dict/lexicon.txt", "<unk> SPN\nother a\n")
    run("utils/prepare_lang.sh", tmp_path / "dict", "<unk>", tmp_path / "tmp", tmp_path / "lang")
    for kind in ("dict", "lang"):
        command = [checkout / "egs/kws_tw/run.sh", "--corpus", small_corpus, f"--{kind}", tmp_path / kind]
        message = run(*command, status=1).stderr
        count = sum(len(u.text.split()) for u in read_utterances(checkout / "egs/kws_tw/data/my_corpus/train"))
        assert f"lacks {count} of the {count} words" in message and "Stage 2" not in message
    run(*command[:3], "--lang", "", "--stop-stage", 1)
    assert "Stage 0 failed, and its earlier results stand" in run(*command, status=1).stderr


def test_network_training_alone_asks_for_a_gpu(kws_demo, checkout, tmp_path):
    recipe, asked = copy_of(kws_demo, checkout), tmp_path / "asked"
    note = f'#!/bin/bash\necho "$*" >>"{asked}"\n'
    write(tmp_path / "queue", note + 'exec run.py "$@"\n').chmod(0o755)
    write(tmp_path / "root/local/setup.sh", note).chmod(0o755)
    (checkout / "cmd.sh").unlink()
    write(checkout / "cmd.sh", f"{(ROOT / 'cmd.sh').read_text()}SIANN_ROOT={tmp_path}/root\n")
    env = {"train_cmd": f"{tmp_path}/queue --gpu 1 --mem 2G", "CUDA_VISIBLE_DEVICES": ""}
    assert "finds none that it can use" in run(recipe / "run.sh", "--stage", 5, env=env, status=1).stderr
    *others, setup, training = asked.read_text().splitlines()
    assert others and all(line.startswith("--mem 2G") for line in others)
    assert setup == "gpu network" and training.startswith("--gpu 1 --mem 2G") and "train-network" in training


def test_steps_called_alone_keep_a_users_files(kws_demo, checkout):
    recipe = copy_of(kws_demo, checkout)
    steps = """steps/make_mfcc.sh --nj {} data/demo/dev exp/mine/log exp/mine
        utils/prepare_lang.sh data/demo/dict '<unk>' data/tmp data/mine
        steps/align.sh data/demo/dev data/demo/lang exp/demo/kaldi/lda exp/mine/ali
        steps/export_alignments.sh data/demo/dev data/demo/lang exp/mine/ali exp/mine/ctm"""
    names = ["feats.old.scp", "log/my.log", "ali/tmp/x", "ali/log/my.log", "ali/final.txt", "ali/ali.old.gz"]
    names += ["ctm/tmp/x", "ctm/textgrids/my.TextGrid", "../../data/mine/L.txt", "../../model"]
    added = [write(recipe / "exp/mine" / name, "mine") for name in names]
    (recipe / "exp/mine/ali/final.mdl").symlink_to(recipe / "model")
    write(recipe / "exp/mine/ali/tree", "my tree")
    assert "now in exp/mine/ali/set_aside/1" in run(steps.format(2), cwd=recipe).stderr
    grid = write(min(recipe.glob("exp/mine/ctm/textgrids/f*")), "mine")
    message = run(steps.format(1), cwd=recipe, status=1).stderr
    assert grid.name in message and "set_aside" not in message and not list(recipe.glob("exp/mine/raw_*.2.scp"))
    assert {path.read_text() for path in [*added, grid]} == {"mine"}
    assert (recipe / "exp/mine/ali/set_aside/1/tree").read_text() == "my tree"


def test_a_killed_run_is_not_trusted_and_a_rerun_is_the_same(kws_demo, checkout):
    recipe = copy_of(kws_demo, checkout)
    shutil.rmtree(recipe / "exp/demo/kaldi")
    first = subprocess.Popen([recipe / "run.sh", "--stage", "3"], start_new_session=True, stderr=subprocess.DEVNULL)
    try:
        while not (recipe / "exp/demo/kaldi/mono/log/update.log").exists() and first.poll() is None:
            time.sleep(0.05)
        assert "another run is using it" in run(recipe / "run.sh", status=1).stderr
    finally:
        os.killpg(first.pid, signal.SIGKILL)
        first.wait()
    run("flock", recipe / "exp/demo/.siann", "true")
    assert "run with --stage 3" in run(recipe / "run.sh", "--stage", 4, status=1).stderr
    run(recipe / "run.sh", "--stage", 3, "--stop-stage", 4)
    assert (recipe / "exp/demo/ali/test/phones.ctm").read_text() == (
        kws_demo / "exp/demo/ali/test/phones.ctm"
    ).read_text()


def test_a_users_model_lattices_and_alignments_replace_their_stages(kws_demo, checkout, tmp_path):
    theirs, recipe = kws_demo / "exp/demo", checkout / "egs/kws_tw"
    for split in ("dev", "test"):
        shutil.copytree(theirs / f"gmm/decode_{split}", tmp_path / "lattices" / split)
    done = run(
        *(
            recipe / "run.sh",
            "--corpus",
            kws_demo / "data/demo",
            "--name",
            "own",
            "--epochs",
            0,
            "--lang",
            kws_demo / "data/demo/lang",
        ),
        *(
            "--gmm",
            theirs / "kaldi/lda",
            "--lattices",
            tmp_path / "lattices",
            "--alignments",
            theirs / "ali",
            "--stop-stage",
            7,
        ),
    )
    assert "iteration" not in done.stderr and not list(recipe.glob("exp/own/gmm/decode*"))
    rates = "gmm/nbest_test/error_rates.json"
    assert json.loads((recipe / "exp/own" / rates).read_text()) == pytest.approx(results(kws_demo, rates), abs=0.5)
    assert (recipe / "exp/own/model/costs_cm.tsv").exists()


def test_the_stress_recipe_runs_on_the_gmm_alone(stress_demo, checkout):
    recipe = copy_of(stress_demo, checkout)
    run(recipe / "run.sh", "--stage", 5, "--epochs", 0, "--feature-set", "medianP+D")
    assert not (recipe / "exp/demo/model/network.onnx").exists()
    assert list(results(recipe, "grid/grid.json")["sets"]) == ["medianP+D"]
    assert results(recipe, "gmm/stress_results.json")["methods"]["default"]["accuracy"]["value"] > 85


def test_a_corpus_with_a_bad_recording_goes_on_without_it(small_corpus, checkout):
    with (small_corpus / "wav.scp").open("a") as file:
        file.write("lost nowhere.wav\n")
    with (small_corpus / "text").open("a") as file:
        file.write("lost 公園\n")
    done = run(checkout / "egs/kws_tw/run.sh", "--corpus", small_corpus, "--stop-stage", 0)
    assert "prepared: 72 of 73" in done.stderr and "wav.scp:73: 'lost'" in done.stderr


def test_a_corpus_may_name_its_audio_from_the_recipes_folder(small_corpus, checkout):
    recipe = checkout / "egs/kws_tw"
    lines = [line.split(maxsplit=1) for line in (small_corpus / "wav.scp").read_text().splitlines()]
    write(small_corpus / "wav.scp", "".join(f"{k} cat '{os.path.relpath(path, recipe)}' |\n" for k, path in lines))
    assert "prepared: 72 of 72" in run(recipe / "run.sh", "--corpus", small_corpus, "--stop-stage", 0).stderr


def test_a_resumed_run_names_an_input_that_is_no_longer_given(kws_demo, small_corpus, checkout):
    recipe = [checkout / "egs/kws_tw/run.sh", "--corpus", small_corpus]
    run(*recipe, "--unseen", kws_demo / "data/demo/test", "--stop-stage", 0)
    assert "demo/test too (give it again" in run(*recipe, "--stage", 1, "--unseen", "", status=1).stderr


def test_alignments_of_another_corpus_and_a_quoted_dispatcher_change_nothing(stress_demo, checkout, tmp_path):
    recipe = copy_of(stress_demo, checkout)
    for level in ("words", "phones"):
        write(tmp_path / f"other/{level}.ctm", "stranger 1 0.1 0.5 AH\n")
    assert (
        "is not of this corpus"
        in run(recipe / "run.sh", "--stage", 5, "--alignments", tmp_path / "other", status=1).stderr
    )
    quoted = {"train_cmd": 'run.py --comment "my job"'}
    assert "quotation marks" in run(recipe / "run.sh", "--stage", 5, env=quoted, status=1).stderr
    assert (recipe / "exp/demo/RESULTS.md").exists() and not (recipe / 'job"').exists()


@pytest.mark.skipif(
    not shutil.which("slurmctld", path=f"{os.environ['PATH']}:/usr/sbin"), reason="needs Slurm's daemons"
)
def test_slurm_gives_a_local_runs_results(kws_demo, checkout, tmp_path_factory):
    recipe, cluster = copy_of(kws_demo, checkout), tmp_path_factory.mktemp("slurm")
    env = {"SLURM_CONF": str(cluster / "slurm.conf"), "train_cmd": "slurm.py --mem 2G"}
    run(ROOT / "local/test_cluster.sh", "start", cluster)
    try:
        run(recipe / "run.sh", "--stage", 8, env=env)
        assert (recipe / "exp/demo/RESULTS.md").read_text() == (kws_demo / "exp/demo/RESULTS.md").read_text()
        run(
            "steps/align.sh",
            "--cmd",
            "slurm.py",
            "data/demo/dev",
            "data/demo/lang",
            "exp/demo/kaldi/lda",
            "exp/ali",
            cwd=recipe,
            env=env,
        )
        assert (recipe / "exp/ali/ali.2.gz").read_bytes() == (recipe / "exp/demo/ali/dev/kaldi/ali.2.gz").read_bytes()
        for job in ("test JOB = 1", "test JOB = 1 || scancel $SLURM_JOB_ID && sleep $((JOB * 9 - 9))"):
            assert (
                "1 of 2 jobs failed; see log/2.log"
                in run("slurm.py", "JOB=1:2", "log/JOB.log", *job.split(), cwd=recipe, env=env, status=1).stderr
            )
    finally:
        run(ROOT / "local/test_cluster.sh", "stop", cluster)
