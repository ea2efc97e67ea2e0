"""A transcript's words as a lang directory numbers them."""

import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from siann.errors import SiannError
from siann.files import read_text
from siann.kaldi.data import read_values
from siann.kaldi.data_tools import MIN_KEPT_SHARE
from siann.kaldi.lang import read_symbols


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
