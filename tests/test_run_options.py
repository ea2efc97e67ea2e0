"""What a run remembers, on the real recipes with stages that only write down their options."""

import json
import shutil

import pytest
from helpers import ROOT, run, write

STAGES = """
for step in corpus lang features gmm align network lattices verifiers compare search; do
  eval "stage_$step() { note $step; }"
done
note() {
  [ "${FAIL:-}" != "$1" ]
  [ "${KILL:-}" != "$1" ] || kill -9 $$ $BASHPID
  printf '%s\\n' "$command" "$corpus" "$epochs" "$dict" "$lang" "$keywords" "${more_train[@]}" | tee "$exp/$1.txt"
}
benchmark_list() { true; }
list=a-1
"""


@pytest.fixture
def recipe(checkout, tmp_path):
    folder = checkout / "egs/kws_tw"
    write(folder / "local/stages.sh", STAGES)
    write(folder / "stubs/siann-recipe", "#!/bin/sh\n").chmod(0o755)
    (folder / "cmd.sh").unlink()
    write(folder / "cmd.sh", f"{(ROOT / 'cmd.sh').read_text()}PATH=$PWD/stubs:$PATH\n")
    for name in ("my speech/text", "$(touch pwned)/lexicon.txt", "lang/topo", "a/text", "b/text", "new.txt"):
        write(tmp_path / name, name)
    return folder


@pytest.fixture
def call(recipe, tmp_path):
    """Runs one stage."""

    def call(stage, *options, cwd=tmp_path, **keywords):
        done = run(recipe / "run.sh", "--stage", stage, "--stop-stage", stage, *options, cwd=cwd, **keywords)
        done.used = done.stdout.replace(f"{tmp_path}/", "").splitlines()
        return done

    return call


def test_a_run_resumes_by_its_name_from_anywhere(call, tmp_path):
    write(tmp_path / "conf", "more_train=a\nmore_train=b\nepochs=7\n")
    first = call(0, "--name", "n", "--corpus", "my speech", "--dict", "$(touch pwned)", "--config", "conf", "--nj", 1)
    command = "./run.sh --name n --corpus 'my speech' --epochs 7 --more-train a --more-train b --dict '$(touch pwned)'"
    assert first.used == [command, "my speech", "7", "$(touch pwned)", "", "", "a", "b"]
    second = call(1, "--name", "n", cwd="/")
    assert second.used == first.used and not list(tmp_path.rglob("pwned"))
    assert "Reusing" not in first.stderr and "--epochs 7" in second.stderr and "--nj" not in second.stderr
    assert "was run without" in call(1, "--name", "n", "--config", "conf", "--unseen", "a", status=1).stderr
    assert call(0, "--name", "n", "--config", "conf", "--more-train", "b").used[6:] == ["b"]


def test_an_option_is_changed_cleared_or_displaced(call):
    speech = ("--corpus", "my speech")
    call(0, *speech, "--lang", "lang", "--epochs", 7, "--more-train", "a", "--keywords", "new.txt")
    assert "run with --stage 0" in call(1, *speech, "--lang", "", status=1).stderr
    changed = call(0, *speech, "--dict", "b", "--more-train", "")
    assert changed.used[1:] == ["my speech", "7", "b", "", "new.txt"] and "takes the place of --lang" in changed.stderr
    call(0, *speech, "--reuse-options", "false")
    assert call(1, *speech).used == ["./run.sh --corpus 'my speech'", "my speech", "2", "", "", ""]


def test_only_a_call_that_did_work_is_remembered(call, tmp_path):
    call(0, "--epochs", 7, "--keywords", "new.txt")
    call(4, "--epochs", 8, status=1)
    call(1, "--epochs", 8, "--dcit", "a", status=1)
    assert "not remembered" in call(1, "--epochs", 8, env={"FAIL": "lang"}, status=1).stderr
    assert call(1).used[2] == "7"
    call(1, "--epochs", 9, env={"KILL": "lang"}, status=-9)
    assert call(1).used[2] == "9"
    (tmp_path / "new.txt").unlink()
    assert "new.txt, which is gone; put it back, give --keywords with" in call(1, status=1).stderr
    assert call(1, "--keywords", "").used[5] == ""


def test_a_recipe_called_by_a_relative_path_remembers_the_options_that_it_adds(call, checkout):
    call(0, "--keywords", "new.txt")
    done = run("egs/kws_tw/run.sh", "--stage", 1, "--stop-stage", 1, "--method", "default", cwd=checkout)
    assert done.stdout.splitlines()[0] == "./run.sh --keywords new.txt" and "sed" not in done.stderr


def test_a_damaged_memory_is_named(call, recipe):
    write(recipe / "exp/demo/.siann-options.json", '{"dict": 1}')
    assert ".siann-options.json: is damaged" in call(0, status=1).stderr


def test_options_are_recovered_from_records_of_format_1(checkout, tmp_path):
    """The records' inputs are as the released recipe wrote them."""
    recipe = checkout / "egs/stress_en"
    files = {"more.csv": "audio,text\n1.wav,a\n", "gold.txt": "utt\tword_index\tstress\n", "lex": "A  AH0\n"}
    for name in ("speech/text", "new/text", "dict/lexicon.txt", "tw/network/training/x", "ctm/words.ctm", *files):
        write(tmp_path / name, files.get(name, ""))
    stages = {
        0: ({"--corpus": "'speech'", "--dict": "'given'", "--lang": "''"}, "speech more.csv new gold.txt lex"),
        1: ({"--unknown-word": "'<UNK>'"}, "dict"),
        2: ({"--pitch": "'false'", "file 1": "0 conf/mfcc.conf"}, ""),
        5: ({"--epochs": "'0'"}, "tw/network/training"),
        6: ({"--compare-gmm": "'true'"}, "ctm"),
        9: ({"--method": "'svm'"}, ""),
    }
    for number, (inputs, paths) in stages.items():
        inputs |= {f"file {place}": f"0 {tmp_path}/{path}" for place, path in enumerate(paths.split(), len(inputs))}
        record = {"format": 1, "number": number, "inputs": inputs, "written": {"data/old/unseen_dev/text": 0}}
        write(recipe / f"exp/old/stages/{number}.json", json.dumps(record))
    shutil.rmtree(tmp_path / "ctm")
    reused, gone = run(recipe / "run.sh", "--name", "old", status=1).stderr.replace(f"{tmp_path}/", "").splitlines()
    assert "--alignments ctm, which is gone" in gone
    assert reused == (
        "Reusing the options of exp/old: --corpus speech --epochs 0 --more-train more.csv --unseen new --dict dict "
        "--unknown-word '<UNK>' --alignments ctm --network tw --method svm --compare-gmm true --labels gold.txt "
        "--lexicon lex"
    )
