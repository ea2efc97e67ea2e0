import shutil

import pytest
from helpers import ROOT, run, say_english, say_taiwanese, write
from hypothesis import settings
from siann.audio.source import wav_bytes

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Each worker builds its own fixtures, so one worker takes all that need the demo, and no file is split further."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("demo" if "demo" in item.fixturenames else item.path.stem))


def make_checkout(folder):
    """The recipes in a scratch folder, with a space and Han characters in its name, on this checkout's environment."""
    folder = folder / "checkout 台語"
    shutil.copytree(
        ROOT / "egs",
        folder / "egs",
        symlinks=True,
        ignore=shutil.ignore_patterns("data", "exp", "downloads", ".running"),
    )
    shutil.copy(ROOT / "run.sh", folder)
    for name in ("steps", "utils", "local", "path.sh", "cmd.sh"):
        (folder / name).symlink_to(ROOT / name)
    return folder


@pytest.fixture
def checkout(tmp_path):
    return make_checkout(tmp_path)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A checkout in which ./run.sh has run both recipes."""
    folder = make_checkout(tmp_path_factory.mktemp("demo"))
    run("./run.sh", cwd=folder)
    return folder


@pytest.fixture(scope="session")
def stress_demo(demo):
    return demo / "egs/stress_en"


@pytest.fixture(scope="session")
def kws_demo(demo):
    return demo / "egs/kws_tw"


@pytest.fixture(scope="session")
def part_of_demo(stress_demo, tmp_path_factory):
    """A smaller corpus, cut from the English one."""
    folder = tmp_path_factory.mktemp("corpus")
    for split, step in (("train", 6), ("dev", 2), ("test", 2)):
        for name in ("wav.scp", "text", "utt2spk"):
            lines = (stress_demo / "data/demo" / split / name).read_text().splitlines(keepends=True)
            write(folder / split / name, "".join(lines[::step]).replace(" data/", f" {stress_demo}/data/"))
    return folder


@pytest.fixture(scope="session")
def kaldi_networks(stress_demo, tmp_path_factory):
    """Directories of tiny networks, each in a recipe folder of its own, trained on the English demo."""
    top = tmp_path_factory.mktemp("networks")
    for kind in ("chain", "nnet3"):
        inputs = ("data/demo/train", "data/demo/lang", "exp/demo/kaldi/final")
        run(ROOT / "tests/train_nnet3.sh", kind, *inputs, top / kind, cwd=stress_demo)
    chain = top / "chain/exp/chain/tdnn1a_sp"
    return {"chain": chain, "online": chain.with_name("tdnn1a_sp_online"), "nnet3": top / "nnet3/exp/nnet3/rnn1a"}


@pytest.fixture(scope="session")
def sentence(tmp_path_factory):
    path = tmp_path_factory.mktemp("speech") / "my sentence.wav"
    path.write_bytes(wav_bytes(say_english("the banana is in the garden")))
    return path


@pytest.fixture(scope="session")
def command(tmp_path_factory):
    path = tmp_path_factory.mktemp("speech") / "指令.wav"
    path.write_bytes(wav_bytes(say_taiwanese("tâi-uân tshiánn-lí tan-uī")))
    return path
