"""English lexical stress and Taiwanese keyword spotting."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from siann.errors import SiannError

if TYPE_CHECKING:
    from siann.acoustic.align import Aligner, align
    from siann.audio.pitch import PitchTrack, pitch
    from siann.kws.spotter import Hit, Spotter
    from siann.stress.detector import StressDetector, StressResult, WordStress, detect_stress
    from siann.training.calibration import calibrate

# Unless told before it is imported, ONNX Runtime stores a device id and reports usage to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = ["Aligner", "Hit", "PitchTrack", "SiannError", "Spotter", "StressDetector", "StressResult", "WordStress"]
__all__ += ["align", "calibrate", "detect_stress", "pitch"]
_MODULES = {
    "siann.acoustic.align": ("Aligner", "align"),
    "siann.audio.pitch": ("PitchTrack", "pitch"),
    "siann.kws.spotter": ("Hit", "Spotter"),
    "siann.stress.detector": ("StressDetector", "StressResult", "WordStress", "detect_stress"),
    "siann.training.calibration": ("calibrate",),
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, as Numba takes longer to import than many commands take to run.
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'siann' has no attribute '{name}'")
