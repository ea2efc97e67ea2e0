"""What holds for any text, in both languages."""

import contextlib
import sys
import unicodedata
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from siann import SiannError
from siann.text.english import English
from siann.text.keyword_lists.keywords import read_keywords
from siann.text.taiwanese import Taiwanese
from siann.text.words import MAX_READINGS, phones_of

EN, TW = English(), Taiwanese()
SIGNS = [*" \n\t.,:;-–—/'\"()[]<>{}$€%#+=&°²½|·（）", "--", " ", " ", "[noise]", "😀", "\u0301", "\u200b"]
NUMBERS = ["0", "1", "2", "00", "12", "30", "555", "000", "1984", "9" * 20]
PARTS = {
    EN: [*SIGNS, *NUMBERS, "us", "US", "am", "the", "A", "km", "s", "th", "Dr", "May", "million", "zzxq", "é", "你"],
    TW: [*SIGNS, *NUMBERS, "台", "南", "第", "啦", "龘", "々", "綴入", "tâi", "lam5", "hó", "kiaN", "A", "hello", "ⁿ"],
}
# The symbols that docs/transcripts.md lists as silent.
SILENT = "|~`´®™♪♫♬─━●○■□◆◇▪►▶★☆"
BOTH = pytest.mark.parametrize("language", [EN, TW], ids=["en", "tw"])


def texts(language):
    return st.lists(st.sampled_from(PARTS[language]), max_size=10).map("".join)


def is_audible(character):
    """By Unicode's categories, not by the readers' own rules."""
    plain = unicodedata.normalize("NFKC", character)
    is_mark = "VARIATION SELECTOR" in unicodedata.name(character, "") or character in "ʼŉ"
    silent = [c in SILENT or c.isspace() or unicodedata.category(c)[0] == "P" for c in character + plain]
    return not (silent[0] or all(silent[1:]) or is_mark or unicodedata.category(character) == "Cf")


@pytest.mark.parametrize(("language", "around"), [(EN, "one"), (TW, "hó")], ids=["en", "tw"])
def test_no_character_is_dropped(language, around):
    codes = [*range(0x700), *range(0x2000, 0x2200), *range(0x3000, 0x3040), *range(0xFF00, 0xFF70)]
    characters = [chr(code) for code in (*codes, *range(0x700, sys.maxunicode, 397)) if is_audible(chr(code))]
    dropped = [c for c in [*characters, *"#%&@§"] if len(language.transcript(f"{around} {c} {around}")) < 3]
    # A particle joins the word before it.
    assert [c for c in dropped if len(language.words(f"{around} {c}")[0].pronunciations[0]) < 2] == []


@BOTH
@settings(max_examples=400)
@given(data=st.data())
def test_every_word_is_sayable_or_has_a_problem_and_its_token_reads_back(language, data):
    try:
        transcript = language.transcript(data.draw(texts(language)))
    except SiannError as error:
        assert "has no syllable" in str(error)
        return
    assert all(1 <= len(stretch) <= MAX_READINGS for stretch in transcript)
    for word in (word for stretch in transcript for reading in stretch for word in reading):
        assert bool(word.problem) != bool(word.pronunciations) and len(word.token.split()) == 1
        assert all(set(phones_of(p)) <= set(language.inventory.phones) for p in word.pronunciations)
    words = [word for stretch in transcript for word in stretch[-1]]
    again = language.words(" ".join(word.token for word in words))
    assert [set(map(phones_of, w.pronunciations)) for w in again] == [
        set(map(phones_of, w.pronunciations)) for w in words
    ]


@BOTH
@settings(max_examples=300)
@given(data=st.data())
def test_a_foreign_character_is_named_wherever_it_stands(language, data):
    before, after = (data.draw(texts(language)).translate(dict.fromkeys(map(ord, "[]<>{}()（）"))) for _ in range(2))
    assert any("ж" in word.text and word.problem for word in language.words(f"{before}ж{after}"))


@BOTH
@settings(max_examples=300)
@given(data=st.data())
def test_any_list_is_read_or_refused(language, data):
    parts = st.sampled_from([*PARTS[language], "keyword", "label", "label=", "threshold=0.5", "• ", "\t", "|", ","])
    lines = data.draw(st.lists(st.lists(parts, max_size=6).map("".join), max_size=4))
    with contextlib.suppress(SiannError):
        assert all(keyword.text and all(keyword.pronunciations) for keyword in read_keywords(lines, language))


@BOTH
def test_any_run_of_digits_and_signs_is_read_or_named(language):
    random = Random(0)
    between = [*".,:/- $¥€%'+x", "", "th", "s", " km", "k", "May ", "pm", "½", " million", "(", ") "]
    for _ in range(3000):
        text = "".join(
            random.choice(between) + random.choice([*NUMBERS, "5", "50"]) for _ in range(random.randint(1, 4))
        )
        assert any(reading for stretch in language.transcript(text + random.choice(between)) for reading in stretch)
