"""Timed N-best phone lists from Kaldi's lattices, and their phone error rate."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from siann.errors import SiannError
from siann.files import read_lines, write_json
from siann.kaldi.data import read_utterances
from siann.kaldi.data_tools import reconcile_with_logs
from siann.kaldi.lang import base_phone, read_symbols
from siann.kaldi.timings import AlignmentFolder
from siann.training.kws.costs import edit_pairs


def read_nbest(folder: Path, penalty: str, phones: Sequence[str]) -> dict[str, list[np.ndarray]]:
    """Each utterance's hypotheses, the best first, as rows of an index of `phones`, start and end, without pauses."""
    numbers = {phone.casefold(): number for number, phone in enumerate(phones)}
    own = {
        str(n): numbers.get(base_phone(symbol).casefold(), -1)
        for symbol, n in read_symbols(folder / "phones.txt").items()
    }
    nbest = defaultdict(list)
    for _, line in (line for part in sorted(folder.glob(f"nbest_{penalty}_*")) for line in read_lines(part)):
        key, *fields = line.split()
        decoded, lengths = np.array([own[field] for field in fields[::3]], int), np.array(fields[1::3], int)
        rows = np.column_stack([decoded, np.cumsum(lengths) - lengths, np.cumsum(lengths)])
        nbest[key.rpartition("-")[0]].append(rows[decoded >= 0])
    return dict(nbest)


def error_rate(pairs: Iterable[tuple[Sequence[int], Sequence[int]]]) -> float:
    """In percent, over pairs of true and decoded phones."""
    counts = [(sum(a != b for a, b in edit_pairs(true, decoded)), len(true)) for true, decoded in pairs]
    return 100 * sum(errors for errors, _ in counts) / max(1, sum(length for _, length in counts))


def score_nbest(data: Path, alignments: Path, folder: Path, penalties: Sequence[str], logs: Iterable[Path]) -> None:
    """Writes error_rates.json, by insertion penalty. An utterance without a lattice counts as all deleted."""
    timings, spoken = AlignmentFolder(alignments), {}
    for utterance in read_utterances(data):
        try:
            spoken[utterance.id] = [
                phone.label for phone in timings.tiers(utterance).phones if phone.label.lower() != "spn"
            ]
        except SiannError:
            continue  # The alignment stage has listed it.
    phones = sorted(
        {base_phone(symbol) for symbol in read_symbols(folder / "phones.txt")} - {"SIL", "SPN", "sil", "spn"}
    )
    numbers, rates = {phone.casefold(): number for number, phone in enumerate(phones)}, {}
    for penalty in penalties:
        best = {key: hypotheses[0][:, 0].tolist() for key, hypotheses in read_nbest(folder, penalty, phones).items()}
        rates[penalty] = error_rate(
            ([numbers.get(p.casefold(), -2) for p in own], best.get(key, [])) for key, own in spoken.items()
        )
    reconcile_with_logs("decoded", data, best, logs, folder / "failed.txt")
    write_json(folder / "error_rates.json", rates)
