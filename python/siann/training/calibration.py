"""Making any model folder a keyword spotter, from a little transcribed speech and with no acoustic training."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from siann.acoustic.align import MISMATCH, Aligner
from siann.acoustic.aligned import AlignedWord
from siann.corpora.layouts import read_speech
from siann.corpora.prepare import MAX_UTTERANCE_SECONDS
from siann.errors import InputError, Problem, SiannError, note
from siann.files import StrPath, require_new_folder, write_lines
from siann.kaldi.data import Utterance, spread
from siann.kaldi.data_tools import MIN_KEPT_SHARE, PROBLEMS_SHOWN
from siann.model.keyword_head import ToneHead
from siann.parallel import parallel_map
from siann.training.kws.development import Development
from siann.training.kws.fit import MAX_UTTERANCES, fit_keyword_head
from siann.training.kws.tone import fit_tone_head, tone_examples

# Of the utterances that tones are learnt from, one in this many chooses the GMMs' size.
HELD_OUT_EVERY = 5
FEW_UTTERANCES = 30


def calibrate(
    model: StrPath, data: StrPath, target: StrPath, *, lexicon: StrPath | None = None, jobs: int = 1
) -> list[Problem]:
    """Writes the new model folder `target`, and returns what was left out of `data`, as its left_out.txt lists it."""
    require_new_folder(target := Path(target))
    aligner = Aligner(model, lexicon=lexicon)
    folder, (utterances, problems) = aligner.model.folder, read_speech(Path(data))
    tone = folder.kws.verifiers.tone if "kws" in folder.parts else None
    needs_tone = bool(folder.inventory.tones) and not tone
    if len(sample := spread(utterances, MAX_UTTERANCES * (1 + needs_tone))) < len(utterances):
        print(f"  {len(sample)} of the {len(utterances)} utterances are enough, taken evenly", file=sys.stderr)
    groups = aligner.speaker_groups(sample)
    faults = [fault for found in parallel_map(partial(_faults, aligner), groups, jobs, "checking") for fault in found]
    problems += [Problem(utterance.where, f"'{utterance.id}': {reason}") for utterance, reason in faults]
    unusable = {utterance for utterance, _ in faults}
    usable = [utterance for utterance in sample if utterance not in unusable]
    if not usable or len(usable) < MIN_KEPT_SHARE * len(sample):
        remedy = "mend those above or, if they are right, check the model's language and its imported feature options"
        reason = f"only {len(usable)} of {len(usable) + len(problems)} utterances can be used; {remedy}"
        raise InputError([*problems, Problem(str(data), reason)])
    if len(usable) < FEW_UTTERANCES:
        note(data, f"only {len(usable)} utterances, so the threshold is a rough one; some minutes of speech are better")
    if needs_tone:
        # A verifier is surer on the speech that it learnt from, so the calibration would trust it too much.
        tone, usable = _fit_tone(aligner, usable[1::2], jobs), usable[::2]
    head, _ = fit_keyword_head(Development(aligner, usable, jobs), tone)
    if problems:
        write_lines(listing := target / "left_out.txt", problems)
        print(
            f"  left out: {len(problems)}, listed in {listing}",
            *problems[:PROBLEMS_SHOWN],
            sep="\n    ",
            file=sys.stderr,
        )
    folder.copy(target, kws=head)
    return problems


def _faults(aligner: Aligner, utterances: Sequence[Utterance]) -> list[tuple[Utterance, str]]:
    """Those of one speaker's utterances that cannot be read, or do not match their text."""
    results = zip(utterances, aligner.align_group(utterances, MAX_UTTERANCE_SECONDS), strict=True)
    return [
        (utterance, str(result) if isinstance(result, SiannError) else MISMATCH)
        for utterance, result in results
        if isinstance(result, SiannError) or not result[1].matches
    ]


def _fit_tone(aligner: Aligner, utterances: Sequence[Utterance], jobs: int) -> ToneHead:
    def timer(utterance: Utterance, samples: np.ndarray) -> list[AlignedWord]:
        return aligner.force(aligner.model.hear(samples).loglikes, utterance.text)

    inventory, held_out = aligner.model.inventory, utterances[::HELD_OUT_EVERY]
    learnt = [utterance for number, utterance in enumerate(utterances) if number % HELD_OUT_EVERY]
    train, dev = (tone_examples(part, timer, inventory, jobs, varied=part is learnt)[0] for part in (learnt, held_out))
    return fit_tone_head(train, dev, inventory)[0]
