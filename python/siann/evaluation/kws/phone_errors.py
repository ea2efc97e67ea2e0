"""The phone error rate of Kaldi's N-best lists."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from siann.errors import SiannError
from siann.files import write_json
from siann.kaldi.data import read_utterances
from siann.kaldi.data_tools import reconcile_with_logs
from siann.kaldi.timings import AlignmentFolder
from siann.text.inventory import Inventory
from siann.training.kws.costs import edit_pairs
from siann.training.kws.nbest import read_nbest


def error_rate(pairs: Iterable[tuple[Sequence[int], Sequence[int]]]) -> float:
    """In percent, over pairs of true and decoded phones."""
    counts = [(sum(a != b for a, b in edit_pairs(true, decoded)), len(true)) for true, decoded in pairs]
    return 100 * sum(errors for errors, _ in counts) / max(1, sum(length for _, length in counts))


def score_nbest(
    inventory: Inventory, data: Path, alignments: Path, folder: Path, penalties: Sequence[str], logs: Iterable[Path]
) -> None:
    """Writes error_rates.json, by insertion penalty. An utterance without a lattice counts as all deleted."""
    timings, spoken, rates = AlignmentFolder(alignments), {}, {}
    for utterance in read_utterances(data):
        try:
            places = [inventory.number_of(phone.label) for phone in timings.tiers(utterance).phones]
        except SiannError:
            continue  # The alignment stage has listed it.
        spoken[utterance.id] = [place for place in places if place >= 0]
    for penalty in penalties:
        best = {key: hypotheses[0][:, 0].tolist() for key, hypotheses in read_nbest(folder, penalty, inventory).items()}
        rates[penalty] = error_rate((phones, best.get(key, [])) for key, phones in spoken.items())
    reconcile_with_logs("decoded", data, best, logs, folder / "failed.txt")
    write_json(folder / "error_rates.json", rates)
