"""How samples become frames of features. Kaldi's have the names and defaults of its programs' options."""

from dataclasses import dataclass
from typing import ClassVar, Literal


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
class PitchTracking:
    """Of compute-kaldi-pitch-feats, which gets the sample frequency of the features that it is appended to."""

    frame_length: float = 25.0
    snip_edges: bool = True
    preemphasis_coefficient: float = 0.0
    min_f0: float = 50.0
    max_f0: float = 400.0
    soft_min_f0: float = 10.0
    penalty_factor: float = 0.1
    delta_pitch: float = 0.005
    lowpass_cutoff: float = 1000.0
    lowpass_filter_width: int = 1
    upsample_filter_width: int = 5
    resample_frequency: float = 4000.0
    nccf_ballast: float = 7000.0
    nccf_ballast_online: bool = False
    frames_per_chunk: int = 0
    max_frames_latency: int = 0
    recompute_frame: int = 500
    simulate_first_pass_online: bool = False


@dataclass(frozen=True, kw_only=True)
class PitchProcessing:
    """Of process-kaldi-pitch-feats."""

    add_pov_feature: bool = True
    add_normalized_log_pitch: bool = True
    add_delta_pitch: bool = True
    add_raw_log_pitch: bool = False
    pitch_scale: float = 2.0
    pov_scale: float = 2.0
    pov_offset: float = 0.0
    delta_pitch_scale: float = 10.0
    delta_pitch_noise_stddev: float = 0.005
    delta_window: int = 2
    normalization_left_context: int = 75
    normalization_right_context: int = 75
    delay: int = 0

    @property
    def dimension(self) -> int:
        return self.add_pov_feature + self.add_normalized_log_pitch + self.add_delta_pitch + self.add_raw_log_pitch


@dataclass(frozen=True)
class Pitch:
    """If it `is_online`, one program does both steps, and may then see little of what lies ahead."""

    tracking: PitchTracking = PitchTracking()
    processing: PitchProcessing = PitchProcessing()
    is_online: bool = False


@dataclass(frozen=True, kw_only=True)
class _MelFrames:
    sample_frequency: float = 16000.0
    frame_shift: float = 10.0
    frame_length: float = 25.0
    preemphasis_coefficient: float = 0.97
    remove_dc_offset: bool = True
    window_type: Literal["povey", "hamming", "hanning", "rectangular", "sine", "blackman"] = "povey"
    blackman_coeff: float = 0.42
    round_to_power_of_two: bool = True
    snip_edges: bool = True
    dither: float = 1.0
    num_mel_bins: int = 23
    low_freq: float = 20.0
    high_freq: float = 0.0
    use_energy: bool = True
    raw_energy: bool = True
    energy_floor: float = 0.0
    htk_compat: bool = False
    pitch: Pitch | None = None

    @property
    def _pitch_dimension(self) -> int:
        return self.pitch.processing.dimension if self.pitch else 0


@dataclass(frozen=True, kw_only=True)
class _Cepstra(_MelFrames):
    num_ceps: int = 13

    @property
    def dimension(self) -> int:
        return self.num_ceps + self._pitch_dimension


@dataclass(frozen=True, kw_only=True)
class Mfcc(_Cepstra):
    kind: ClassVar[str] = "mfcc"
    cepstral_lifter: float = 22.0


@dataclass(frozen=True, kw_only=True)
class Plp(_Cepstra):
    kind: ClassVar[str] = "plp"
    lpc_order: int = 12
    compress_factor: float = 0.33333
    cepstral_lifter: int = 22
    cepstral_scale: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Fbank(_MelFrames):
    kind: ClassVar[str] = "fbank"
    use_energy: bool = False
    use_log_fbank: bool = True
    use_power: bool = True

    @property
    def dimension(self) -> int:
        return self.num_mel_bins + self.use_energy + self._pitch_dimension


KaldiFrontEnd = Mfcc | Fbank | Plp
FrontEnd = LogMel | KaldiFrontEnd
