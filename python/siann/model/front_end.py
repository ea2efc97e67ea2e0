"""How samples become frames of features."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True, kw_only=True)
class LogMel:
    """Our network's: each frame's spectral shape, and its level against the loudest frame near it."""

    kind: ClassVar[str] = "log-mel"
    sample_rate: int = 16000
    frame_shift: float = 0.01
    frame_length: float = 0.025
    preemphasis: float = 0.9
    bands: int = 64
    low_hz: float = 50.0
    high_hz: float = 7600.0
    # How many frames before and after count as near. Little lies ahead, for the sake of streaming.
    level_context: tuple[int, int] = (120, 10)

    @property
    def dimension(self) -> int:
        return self.bands + 1


@dataclass(frozen=True, kw_only=True)
class Mfcc:
    """Kaldi's, with the names and defaults of compute-mfcc-feats. `pitch` has the options of appended pitch."""

    kind: ClassVar[str] = "mfcc"
    sample_frequency: float = 16000.0
    frame_shift: float = 10.0
    frame_length: float = 25.0
    preemphasis_coefficient: float = 0.97
    remove_dc_offset: bool = True
    window_type: str = "povey"
    snip_edges: bool = True
    dither: float = 1.0
    num_mel_bins: int = 23
    low_freq: float = 20.0
    high_freq: float = 0.0
    num_ceps: int = 13
    use_energy: bool = True
    energy_floor: float = 0.0
    cepstral_lifter: float = 22.0
    pitch: dict[str, str] | None = None


FrontEnd = LogMel | Mfcc
