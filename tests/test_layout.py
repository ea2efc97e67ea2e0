import ast
import graphlib

from helpers import ROOT, run

ROOMS = ["audio", "text", "kaldi", "model", "acoustic", "stress", "kws", "corpora", "training", "evaluation"]
ROOMS += ["output", "cli"]
PACKAGE = ROOT / "python/siann"


def imports():
    """Of each module of the package, late ones included."""
    paths = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
    found = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("siann."):
                module = node.module.removeprefix("siann.")
                found[name] |= {module, *(f"{module}.{alias.name}" for alias in node.names)} & paths.keys()
    return found


def test_imports_point_up_the_rooms_and_the_two_jobs_stay_apart():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(ROOMS)
    pairs = {(name.split(".")[0], other.split(".")[0]) for name, others in imports().items() for other in others}
    pairs = {pair for pair in pairs if set(pair) <= set(ROOMS)}
    assert ("kws", "acoustic") in pairs and ("kws", "stress") not in pairs
    assert [pair for pair in pairs if ROOMS.index(pair[0]) < ROOMS.index(pair[1])] == []


def test_no_import_goes_in_a_circle():
    order = list(graphlib.TopologicalSorter(imports()).static_order())
    assert order.index("model.folder") < order.index("kws.spotter")


def test_the_commands_that_apply_a_model_load_no_training_or_evaluation():
    modules = "siann.cli.main, siann.cli.spot, siann.cli.stress, siann.cli.align, siann.cli.pitch"
    loaded = run(ROOT / ".env/bin/python", "-c", f"import sys, {modules}; print(*sys.modules)").stdout.split()
    assert "siann.kws.spotter" in loaded
    assert [
        name for name in loaded if name.startswith(("siann.training", "siann.evaluation", "sklearn", "torch"))
    ] == []
