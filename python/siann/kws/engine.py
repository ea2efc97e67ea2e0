"""From what was heard to scored candidates: a first pass, then verification."""

from collections.abc import Sequence

import numpy as np

from siann.kws.evidence import verify
from siann.kws.hearing import Hearing
from siann.kws.paper.fillers import KEYWORD_FLOOR, filler_scores
from siann.kws.paper.mismatch import match_phones
from siann.kws.paths import Accents, Paths, best_of_each
from siann.kws.states import PhoneStates
from siann.model.keyword_head import Verifiers
from siann.text.keyword_lists.keywords import Keyword

# Without a gain for each frame, the best match would always be the shortest.
FRAME_BONUS = 1.5
# A partial match is given up below this score.
SEARCH_FLOOR = -15.0
EVERY_FRAME = slice(0, np.inf)


class Engine:
    def __init__(
        self, keywords: Sequence[Keyword], states: PhoneStates, verifiers: Verifiers, accents: Accents = ()
    ) -> None:
        self.paths, self._states, self._verifiers = Paths(keywords, states, accents), states, verifiers

    def candidates(
        self, hearing: Hearing, first_pass: str, least: float = -np.inf, ends: slice = EVERY_FRAME
    ) -> np.ndarray:
        """Those that score at least `least`, and end within the frames `ends`."""
        if first_pass == "default":
            found = self.paths.search(hearing.deficits, bonus=FRAME_BONUS, floor=SEARCH_FLOOR)
        else:
            found = self._unpruned(hearing, first_pass, KEYWORD_FLOOR)
        return _ending_in(ends, found[found["score"] >= least])

    def near_misses(self, hearing: Hearing, first_pass: str, found: np.ndarray, ends: slice) -> np.ndarray:
        """The best stretch, however poor, for each path that has none in `found`."""
        best = best_of_each(_ending_in(ends, self._unpruned(hearing, first_pass, -np.inf)))
        return best[~np.isin(best["label"], found["label"])]

    def best_scores(self, hearing: Hearing, first_pass: str) -> np.ndarray:
        """Each keyword's best first-pass score."""
        found, paths = self.candidates(hearing, first_pass), self.paths
        by_path, by_keyword = np.full(paths.count, -np.inf), np.full(paths.variant_keywords.max() + 1, -np.inf)
        np.maximum.at(by_path, found["label"], found["score"])
        np.maximum.at(by_keyword, paths.variant_keywords, np.repeat(by_path, np.diff(paths.variant_offsets)))
        return by_keyword

    def verify(self, hearing: Hearing, candidates: np.ndarray) -> np.ndarray:
        return verify(hearing, candidates, self.paths, self._states, self._verifiers)

    def _unpruned(self, hearing: Hearing, first_pass: str, floor: float) -> np.ndarray:
        if first_pass == "default":
            return self.paths.search(hearing.deficits, bonus=FRAME_BONUS, floor=floor)
        if first_pass != "hmm":
            return match_phones(hearing.nbest, self.paths, self._verifiers.costs[first_pass])
        fillers = filler_scores(hearing.deficits, self._states.free[-1][0], self._verifiers.fillers)
        return self.paths.search(hearing.deficits - fillers[:, None], bonus=0.0, floor=floor)


def _ending_in(ends: slice, candidates: np.ndarray) -> np.ndarray:
    return candidates[(candidates["end"] > ends.start) & (candidates["end"] <= ends.stop)]
