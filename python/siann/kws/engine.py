"""From what was heard to scored candidates: a first pass, then verification."""

from collections.abc import Sequence

import numpy as np

from siann.kws.evidence import verify
from siann.kws.hearing import Hearing
from siann.kws.paper.fillers import KEYWORD_FLOOR, filler_scores
from siann.kws.paper.mismatch import match_phones
from siann.kws.paths import Paths, best_of_each
from siann.kws.states import Units
from siann.model.folder import Arrays
from siann.text.keyword_lists.keywords import Keyword

# Without a gain for each frame, the best match would always be the shortest.
FRAME_BONUS = 1.5
# A partial match is given up below this score, and a whole one is not worth verifying below the next.
SEARCH_FLOOR = -15.0
LEAST_SCORE = 5.0
EVERY_FRAME = slice(0, np.inf)


class Engine:
    def __init__(self, keywords: Sequence[Keyword], units: Units, model: Arrays) -> None:
        self.paths, self._units, self._model = Paths(keywords, units), units, model

    def candidates(
        self, hearing: Hearing, first_pass: str, least: float = -np.inf, ends: slice = EVERY_FRAME
    ) -> np.ndarray:
        """Those that score at least `least`, and end within the frames `ends`."""
        if first_pass == "default":
            found, least = self.paths.search(hearing.deficits, bonus=FRAME_BONUS, floor=SEARCH_FLOOR), LEAST_SCORE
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
        return verify(hearing, candidates, self.paths, self._units, self._model)

    def _unpruned(self, hearing: Hearing, first_pass: str, floor: float) -> np.ndarray:
        if first_pass == "default":
            return self.paths.search(hearing.deficits, bonus=FRAME_BONUS, floor=floor)
        if first_pass != "hmm":
            return match_phones(hearing.nbest, self.paths, self._model["costs"][first_pass])
        fillers = filler_scores(hearing.deficits, self._units.free[-1][0], **self._model["fillers"])
        return self.paths.search(hearing.deficits - fillers[:, None], bonus=0.0, floor=floor)


def _ending_in(ends: slice, candidates: np.ndarray) -> np.ndarray:
    return candidates[(candidates["end"] > ends.start) & (candidates["end"] <= ends.stop)]
