import re

from helpers import ROOT

LAYERS = ["audio", "text", "kaldi", "acoustic", "stress", "kws", "corpora", "reports", "cli"]


def test_imports_point_up_the_layers_and_the_two_jobs_stay_apart():
    imports = {
        (layer, imported)
        for layer in LAYERS
        for path in (ROOT / "python/siann" / layer).rglob("*.py")
        for imported in re.findall(r"from siann\.(\w+)", path.read_text())
        if imported in LAYERS
    }
    assert ("kws", "acoustic") in imports and ("kws", "stress") not in imports
    assert [pair for pair in imports if LAYERS.index(pair[0]) < LAYERS.index(pair[1])] == []
