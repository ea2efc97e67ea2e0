"""The names by which heads ask for their features, in the order in which they are measured."""

_FIFTHS = range(1, 6)
_SURROUNDINGS = ("earlier", "just before", "just after", "later")
# A final's pitch and volume are relative to their means over the final.
TONE = (
    *(f"{track} {fifth}" for track in ("pitch", "volume", "voicing") for fifth in _FIFTHS),
    *(f"{track} {place}" for place in _SURROUNDINGS for track in ("pitch", "voicing", "volume")),
    *("register", "log frames", "log voiced frames"),
)
# The paper's: the shapes of the pitch and of the volume.
CONTOUR = ("pitch 1", "pitch 2", "pitch 4", "pitch 5", "volume 1", "volume 3", "volume 5")

PROSODIC = (
    *("vowel length", "syllable length", "mean level", "peak level", "mean pitch", "peak pitch", "pitch slope"),
    *("voicing", "low tilt", "middle tilt", "high tilt"),
)
CEPSTRA = tuple(f"cepstrum {order}" for order in range(1, 11))
# The prosodic measures that mean the same in any voice, and so are used as they are too.
ABSOLUTE = ("vowel length", "syllable length", "pitch slope", "voicing")
PROMINENCE = (
    *(f"{name} over the word's mean" for name in (*PROSODIC, *CEPSTRA)),
    *(f"{name} {change}" for change in ("over the best other", "from the last", "to the next") for name in PROSODIC),
    *ABSOLUTE,
    *CEPSTRA,
    *("is first", "is last", "pause before", "pause after", "ends the utterance", "syllables"),
)


def word_vector(syllables: int) -> tuple[str, ...]:
    """The thesis's second stage takes each vowel's two log-likelihoods."""
    return tuple(f"{kind} {place + 1}" for place in range(syllables) for kind in ("unstressed", "stressed"))
