"""What all kinds of acoustic model have in common."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Scoring:
    """What every kind says of its log-likelihoods."""

    # Multiplying by this puts them on the scale of the transition weights.
    scale: float
    # On that scale, speech loses less than this a frame to its best pdfs under its true text, and more under another.
    filler_cost: float
    # In a gap, a pause's loss counts this many times, so that it does not pass for a filler.
    pause_weight: float
    # Keyword search and verification weigh the log-likelihoods this many times as much as alignment does.
    search_weight: float = 2.0
    # The frames before and after that one frame's scores may depend on.
    context: tuple[int, int]
    # The tones or degrees of stress that it also gives posteriors of.
    prosody_classes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Cmvn:
    """With the names and defaults of apply-cmvn."""

    norm_means: bool = True
    norm_vars: bool = False
    skip_dims: tuple[int, ...] = ()
