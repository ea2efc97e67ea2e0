"""PocketSphinx and Praat as commands that read a data directory's wav.scp, and print what siann's commands print."""

import sys
import wave
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def table(path: Path) -> dict[str, str]:
    return dict(line.split(maxsplit=1) for line in path.read_text().splitlines())


def decoded(decoder: Any, path: str) -> Iterator[Any]:
    with wave.open(path) as file:
        decoder.start_utt()
        decoder.process_raw(file.readframes(file.getnframes()), full_utt=True)
        decoder.end_utt()
    return decoder.seg() or iter(())


def spot(data: str, keywords: str) -> None:
    from pocketsphinx import Decoder

    # A threshold this low returns near misses too, which an equal error rate needs.
    decoder = Decoder(lm=None, kws=keywords, kws_threshold=1e-40, loglevel="FATAL")
    print("utt\tkeyword\tscore")
    for key, path in table(Path(data, "wav.scp")).items():
        for hit in decoded(decoder, path):
            print(key, hit.word.strip(), hit.prob, sep="\t")


def align(data: str) -> None:
    from pocketsphinx import Decoder

    decoder, texts = Decoder(lm=None, bestpath=False, loglevel="FATAL"), table(Path(data, "text"))
    for key, path in table(Path(data, "wav.scp")).items():
        try:
            decoder.set_align_text(texts[key].lower())
        except RuntimeError:
            continue  # A word is not in its dictionary.
        for word in decoded(decoder, path):
            if word.word[0] not in "<[(":
                print(key, 1, word.start_frame / 100, (word.end_frame + 1 - word.start_frame) / 100, word.word)


def pitch(data: str) -> None:
    import parselmouth

    print("utt\ttime\thz")
    for key, path in table(Path(data, "wav.scp")).items():
        track = parselmouth.Sound(path).to_pitch_ac(0.01, 60, pitch_ceiling=600)
        rows = zip(track.xs().tolist(), track.selected_array["frequency"].tolist(), strict=True)
        sys.stdout.write("".join(f"{key}\t{time:.3f}\t{hz:.2f}\n" for time, hz in rows))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
