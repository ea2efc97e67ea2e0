"""A transcript's words as a lang directory numbers them, and those that it lacks."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from siann.errors import SiannError, some_of
from siann.files import read_text, write_lines
from siann.kaldi.data import read_values
from siann.kaldi.data_tools import MIN_KEPT_SHARE
from siann.kaldi.dict_dir import RESERVED_WORDS
from siann.kaldi.inventories import read_lang
from siann.kaldi.lang import base_phone, read_symbols
from siann.text.vocabulary import Token, Vocabulary, in_lookup_order


def _vocabulary(lang: Path) -> Vocabulary:
    """Each entry is a word and its number."""
    words = read_symbols(lang / "words.txt")
    return Vocabulary(in_lookup_order(f"{word} {words[word]}" for word in words if word not in RESERVED_WORDS))


def _number(token: Token) -> str:
    return token.entries[0].partition(" ")[2] if token.entries else ""


def _transcripts(vocabulary: Vocabulary, data: Path) -> Iterator[tuple[str, list[Token]]]:
    return ((key, vocabulary.tokens(text)) for key, text in read_values(data / "text").items())


def check_vocabulary(lang: Path, splits: Sequence[Path], source: Path, listing: Path) -> None:
    """A lexicon that lacks words of most utterances is likely spelt otherwise. The first split is trained on."""
    vocabulary, missing, heard = _vocabulary(lang), Counter[str](), set[str]()
    for data in splits:
        texts = [[token for token in tokens if not token.is_tag] for _, tokens in _transcripts(vocabulary, data)]
        unknown = Counter(token.text for text in texts for token in text if not token.entries)
        affected = sum(not all(token.entries for token in text) for text in texts)
        summary = (
            f"{source} lacks {unknown.total()} of the {sum(map(len, texts))} words in {data / 'text'}, "
            f"in {affected} of {len(texts)} utterances; the commonest are {' '.join(dict(unknown.most_common(8)))}"
        )
        if len(texts) - affected < MIN_KEPT_SHARE * len(texts):
            remedy = "Add them to its lexicon, or spell the transcripts as the lexicon does"
            raise SiannError(f"{summary}\n{remedy}; `siann validate` gives every line.")
        if unknown:
            print(f"  {summary}", file=sys.stderr)
        missing += unknown
        heard = heard or {token.spelling for text in texts for token in text if token.entries}
    if missing:
        write_lines(listing, (f"{word} {count}" for word, count in missing.most_common()))
        print(f"  They are treated as noise; {listing} lists all {len(missing)}", file=sys.stderr)
    if unheard := _unheard_phones(lang, heard):
        reason = "no training utterance has these phones, so words with them will be heard poorly"
        print(f"  {source}: {reason}: {some_of(unheard, 20)}", file=sys.stderr)


def _unheard_phones(lang: Path, heard_words: set[str]) -> list[str]:
    entries, spoken = read_lang(lang)
    listed = {base_phone(phone) for _, phones in entries for phone in phones if phone in spoken}
    return sorted(listed - {base_phone(phone) for word, phones in entries if word in heard_words for phone in phones})


def print_numbered_text(lang: Path, data: Path) -> None:
    unknown_word = read_text(lang / "oov.int").strip()
    unknown: Counter[str] = Counter()
    for key, tokens in _transcripts(_vocabulary(lang), data):
        unknown.update(token.text for token in tokens if not token.entries)
        print(key, *(_number(token) or unknown_word for token in tokens))
    for word, count in unknown.most_common():
        print(f"'{word}' is not in the lexicon, and is treated as noise ({count} times)", file=sys.stderr)
