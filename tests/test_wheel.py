import shutil
import sys

from helpers import ROOT, run, table, write
from siann.model.folder import SHIPPED


def test_the_shipped_models_are_small_and_have_cards():
    for model in ("en", "tw"):
        assert sum(path.stat().st_size for path in (SHIPPED / model).iterdir()) <= 8_000_000
        assert "Licence" in (SHIPPED / model / "README.md").read_text()


def test_the_wheel_works_in_a_plain_environment(tmp_path, sentence, command):
    shutil.copytree(
        ROOT / "python", tmp_path / "source/python", ignore=shutil.ignore_patterns("__pycache__", "*.egg-info")
    )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path / "source")
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "./source", cwd=tmp_path)
    shutil.rmtree(tmp_path / "source")
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    run("venv/bin/pip install --quiet --no-compile siann-*.whl", cwd=tmp_path)

    def installed(*words):
        return run(*words, cwd=tmp_path, env={"PATH": str(tmp_path / "venv/bin")}).stdout

    text = "the banana is in the garden"
    assert [row["heard"] for row in table(installed("siann", "stress", sentence, text))] == ["2", "1"]
    assert [line.split()[4] for line in installed("siann", "align", sentence, text).splitlines()] == text.split()
    assert len(table(installed("siann", "pitch", sentence))) > 100
    assert [
        row["keyword"]
        for row in table(installed("siann", "spot", "--keywords", write(tmp_path / "list", "台灣"), command))
    ] == ["台灣"]
    check_without_writable_folders(tmp_path, sentence, command)
    code = "import importlib.util as u, siann, sys; siann.Aligner()"
    code += "; print(u.find_spec('torch'), 'sklearn' in sys.modules)"
    assert installed("python", "-c", code) == "None False\n"
    assert installed("python", "-c", "import siann; print(siann.calibrate.__name__)") == "calibrate\n"


def check_without_writable_folders(folder, sentence, command):
    """As in a read-only container. Permissions do not bind root, so a file stands wherever a folder would be made."""
    (installed,) = (folder / "venv/lib").glob("python*/site-packages")
    for package in list((installed / "siann").rglob("__init__.py")):
        shutil.rmtree(package.with_name("__pycache__"), ignore_errors=True)
        package.with_name("__pycache__").touch()
    home = write(folder / "home", "")
    before = set(installed.rglob("*"))
    code = f"""
from siann.cli.main import app
app(["stress", "{sentence}", "the banana is in the garden", "--plot", "stress.png"], standalone_mode=False)
app(["spot", "--keywords", "list", "{command}"], standalone_mode=False)
"""
    done = run("env", "-i", f"HOME={home}", "PYTHONDONTWRITEBYTECODE=1", "venv/bin/python", "-c", code, cwd=folder)
    assert "banana" in done.stdout and "台灣" in done.stdout and (folder / "stress.png").exists()
    assert "NUMBA_CACHE_DIR" in done.stderr and set(installed.rglob("*")) == before
