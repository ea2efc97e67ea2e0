"""Feeding Kaldi's jobs, and gathering and checking what they wrote."""

import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from siann.audio.source import SAMPLE_RATE, read_audio, wav_bytes
from siann.audio.windows import FRAME_SECONDS
from siann.errors import SiannError
from siann.files import read_text, write_json
from siann.kaldi.data import read_utterances, read_values, write_table
from siann.kaldi.data_tools import MIN_KEPT_SHARE, reconcile_with_logs
from siann.kaldi.lang import read_symbols
from siann.kaldi.options import read_options
from siann.kaldi.programs import run_kaldi


def write_wav_archive(data: Path, mfcc_config: Path) -> None:
    rate = int(float(read_options(mfcc_config).get("sample-frequency", SAMPLE_RATE)))
    for utterance in read_utterances(data, needs_text=False):
        try:
            wav = wav_bytes(read_audio(utterance.source, target_rate=rate), rate)
            sys.stdout.buffer.write(f"{utterance.id} ".encode() + wav)
        except SiannError as error:
            print(f"WARNING (siann) {utterance.id} {error}", file=sys.stderr)


def _numbered_text(lang: Path, data: Path) -> Iterator[tuple[str, list[tuple[str, int | None]]]]:
    """Each utterance's words, with their numbers if the lexicon has them."""
    words = read_symbols(lang / "words.txt")
    any_case = {_folded(word): number for word, number in words.items()}
    for key, text in read_values(data / "text").items():
        yield key, [(word, words.get(word) or any_case.get(_folded(word))) for word in text.split()]


def _folded(word: str) -> str:
    return unicodedata.normalize("NFC", word).casefold()


def check_vocabulary(lang: Path, data: Path, source: Path) -> None:
    """An utterance with an unknown word is no example for the network, so most must have none."""
    texts = [numbers for _, numbers in _numbered_text(lang, data)]
    unknown = Counter(word for text in texts for word, number in text if not number)
    affected = sum(not all(number for _, number in text) for text in texts)
    summary = (
        f"{source} lacks {unknown.total()} of the {sum(map(len, texts))} words in {data / 'text'}, "
        f"in {affected} of {len(texts)} utterances; the commonest are {' '.join(dict(unknown.most_common(8)))}"
    )
    if len(texts) - affected < MIN_KEPT_SHARE * len(texts):
        raise SiannError(f"{summary}\nAdd them to its lexicon, or spell the transcripts as the lexicon does.")
    if unknown:
        print(f"  {summary}", file=sys.stderr)


def print_numbered_text(lang: Path, data: Path) -> None:
    unknown_word = read_text(lang / "oov.int").strip()
    unknown: Counter[str] = Counter()
    for key, numbers in _numbered_text(lang, data):
        unknown.update(word for word, number in numbers if not number)
        print(key, *(number or unknown_word for _, number in numbers))
    for word, count in unknown.most_common():
        print(f"'{word}' is not in the lexicon, and is treated as noise ({count} times)", file=sys.stderr)


def gather_features(data: Path, folder: Path) -> None:
    """Later steps need features for every utterance, so any failure here stops the stage."""
    parts = (part for part in folder.glob("feats.*.scp") if part.stem.removeprefix("feats.").isdecimal())
    features = {key: value for part in parts for key, value in read_values(part).items()}
    reconcile_with_logs("given features", data, features, folder.glob("log/mfcc.*.log"), folder / "failed.txt")
    if read_text(folder / "failed.txt"):
        raise SiannError(f"mend or remove the utterances listed in {folder / 'failed.txt'}")
    write_table(data / "feats.scp", features)
    lengths = (
        line.split() for line in run_kaldi("feat-to-len", f"scp:{data}/feats.scp", "ark,t:-").decode().splitlines()
    )
    write_table(data / "utt2dur", {key: round(int(frames) * FRAME_SECONDS + 0.02, 2) for key, frames in lengths})


def count_alignments(data: Path, folder: Path) -> None:
    import kaldi_native_io

    parts = " ".join(f"ali.{job + 1}.gz" for job in range(int(read_text(folder / "num_jobs"))))
    with kaldi_native_io.SequentialInt32VectorReader(f"ark:cd {folder} && gunzip -c {parts} |") as reader:
        aligned = {key for key, _ in reader}
    reconcile_with_logs("aligned", data, aligned, folder.glob("log/align.*.log"), folder / "failed.txt")
    write_json(folder / "counts.json", {"aligned": len(aligned), "utterances": len(read_values(data / "utt2spk"))})
