"""How alignment copes with transcripts that do not match, on recordings joined from a data directory's utterances.

Usage: python benchmarks/gaps.py [--model M] [--cases N] DATA_DIR
A word is in place if both its ends lie within 0.1 s of where they are when its own utterance is aligned alone.
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
from siann.acoustic.align import MAX_SECONDS, Aligner, Alignment
from siann.audio.source import SAMPLE_RATE, read_audio
from siann.audio.windows import HOP
from siann.evaluation.document import number
from siann.evaluation.statistics import share
from siann.kaldi.data import by_speaker, read_data_dir
from siann.text.words import Transcript

TOLERANCE_FRAMES = 10
# Each letter is one of a speaker's utterances: first those in the audio, then those in the text.
SHORT_CASES = {
    "speech before the text": ("xa", "a"),
    "speech within it": ("axb", "ab"),
    "speech after it": ("ax", "a"),
    "text before the speech": ("a", "xa"),
    "text within it": ("ab", "axb"),
    "text after it": ("a", "ax"),
    "one sentence in another's place": ("axb", "ayb"),
    "another sentence's text": ("x", "y"),
}


class Piece(NamedTuple):
    samples: np.ndarray
    transcript: Transcript
    alone: Alignment


class Outcome(NamedTuple):
    in_place: list[bool]
    found_unspoken: list[bool]
    refused: list[bool]


def align(aligner: Aligner, samples: np.ndarray, transcript: Transcript) -> Alignment:
    return aligner.align_speaker([aligner.recording(samples, transcript)])[0]


def outcome(aligner: Aligner, audio: Sequence[Piece], text: Sequence[Piece]) -> Outcome:
    firsts = np.cumsum([0, *(len(piece.samples) // HOP for piece in audio)])
    offsets = dict(zip(map(id, audio), firsts, strict=False))
    transcript = [readings for piece in text for readings in piece.transcript]
    alignment = align(aligner, np.concatenate([piece.samples for piece in audio]), transcript)
    result = Outcome([], [], [not alignment.matches])
    expected = ((offsets.get(id(piece)), word.bounds) for piece in text for word in piece.alone)
    for word, (offset, bounds) in zip(alignment, expected, strict=True):
        if offset is None:
            result.found_unspoken.append(not word.bounds)
        elif bounds:
            errors = (abs(word.bounds[i] - offset - bounds[i]) for i in (0, -1))
            result.in_place.append(bool(word.bounds) and max(errors) <= TOLERANCE_FRAMES)
    return result


def long_cases(pieces: list[Piece], random: np.random.Generator) -> Iterator[tuple[str, list[Piece], list[Piece]]]:
    count = int(np.searchsorted(np.cumsum([len(piece.samples) for piece in pieces]), MAX_SECONDS * SAMPLE_RATE))
    whole, minutes = pieces[:count], sum(len(piece.samples) for piece in pieces[:count]) / SAMPLE_RATE / 60
    ends = whole[: count // 4] + whole[3 * count // 4 :]
    yield f"{minutes:.0f} minutes, the middle half untranscribed", whole, ends
    yield "the same text, its middle half not spoken", ends, whole
    audio, text = ([piece for piece in whole if random.random() > 0.1] for _ in range(2))
    yield "a tenth of the sentences missing from each", audio, text


def print_row(case: str, outcomes: Sequence[Outcome]) -> None:
    figures = (share(np.concatenate(column)) for column in zip(*outcomes, strict=True))
    cells = (f"{number(figure)} of {figure['count']}" if figure["count"] else "" for figure in figures)
    print("|", " | ".join([case, *cells]), "|", flush=True)


def main(data: str, model: str, cases: int) -> None:
    aligner, random = Aligner(model), np.random.default_rng(0)
    speakers: list[list[Piece]] = []
    for utterances in by_speaker(read_data_dir(data)[0]).values():
        speakers.append([])
        for utterance in utterances:
            samples = read_audio(utterance.source)
            transcript = [readings[:1] for readings in aligner.transcript(utterance.text)]
            samples = samples[: len(samples) // HOP * HOP]
            speakers[-1].append(Piece(samples, transcript, align(aligner, samples, transcript)))
    pieces = [piece for spoken in speakers for piece in spoken]
    print("| case | other words in place, % | words taken as not spoken, % | refused, % |\n| --- | --- | --- | --- |")
    alone = [piece.alone for piece in pieces]
    print_row(
        "the right text", [Outcome([], [not word.bounds for word in words], [not words.matches]) for words in alone]
    )
    speakers = [spoken for spoken in speakers if len(spoken) >= len("abxy")]
    drawn = [
        dict(zip("abxy", (spoken[i] for i in random.permutation(len(spoken))), strict=False))
        for spoken in islice(cycle(speakers), cases)
    ]
    for case, sides in SHORT_CASES.items():
        print_row(case, [outcome(aligner, *([draw[letter] for letter in side] for side in sides)) for draw in drawn])
    for case, audio, text in long_cases(pieces, random):
        print_row(case, [outcome(aligner, audio, text)._replace(refused=[])])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--model", default="en")
    parser.add_argument("--cases", type=int, default=250)
    main(**vars(parser.parse_args()))
