"""What is derived from a user's lexicon, and how text is read through it."""

import re

import pytest
from helpers import run, write
from siann import SiannError
from siann.kaldi.dict_dir import read_dict_dir
from siann.kaldi.inventories import read_inventory
from siann.text.english import English
from siann.text.keyword_lists.keywords import read_keywords
from siann.text.languages import language_of
from siann.text.words import phones_of

PINYIN = """你 n i3
好 h ao3
你好 n i3 h ao3
北京 b ei3 j ing1
大学 d a4 x ve2
大学生 d a4 x ve2 sh eng1
生活 sh eng1 h uo2
活 h uo2
妈妈 m a1 m a5
"""
STRESSED = "casa k a1 s a0\ncontra k o1 n t r a0\ntrato t r a1 t o0\nnatal n a0 t a1 l\n"


def reader(tmp_path, text, more=None):
    return language_of(read_inventory(write(tmp_path / "lexicon.txt", text)), more and write(tmp_path / "more", more))


def syllables(language, text):
    return [(" ".join(syllable.phones), *syllable.marks) for syllable in language.keyword(text)[0]]


def test_tone_digits_give_the_tones_and_the_nuclei(tmp_path):
    language = reader(tmp_path, PINYIN)
    assert (language.inventory.prosody, language.inventory.tones) == ("tone", (1, 2, 3, 4, 5))
    assert language.inventory.nuclei == ("a", "ao", "ei", "eng", "i", "ing", "uo", "ve")
    assert syllables(language, "大学生") == [("d a", 4), ("x ve", 2), ("sh eng", 1)]


def test_stress_digits_give_syllables_by_the_onsets_that_words_begin_with(tmp_path):
    language = reader(tmp_path, STRESSED)
    assert language.inventory.prosody == "stress" and language.inventory.codas == ("l",)
    assert syllables(language, "contra") == [("k o n", 1), ("t r a", 0)]


@pytest.mark.parametrize("initials", [True, False])
def test_a_syllables_consonants_may_carry_its_tone(tmp_path, initials):
    entries = "安 a1 N1\n打 d3 a3\n单 d1 a1 N1\n你 n3 i3\n您 n2 i2 N2\n嫩 n4 e4 N4\n"
    entries += "的 d5 e5\n担心 d1 a1 N1 x1 i1 N1\n西 x1 i1\n"
    language = reader(tmp_path, entries if initials else re.sub(r"(?<=[dnx])\d", "", entries))
    assert language.inventory.nuclei == ("a", "e", "i")
    assert syllables(language, "担心") == [("d a N", 1), ("x i N", 1)]


def test_a_stale_lexiconp_is_refused(tmp_path):
    write(tmp_path / "lexiconp.txt", "casa 1.0 k a1 s a0\n")
    write(tmp_path / "lexicon.txt", STRESSED)
    with pytest.raises(SiannError, match="lexicon.txt:2: this entry for 'contra' is not in lexiconp.txt"):
        read_dict_dir(tmp_path)


def test_a_keyword_that_is_an_entry_keeps_what_looks_like_a_bullet(tmp_path):
    language = reader(tmp_path, "*lk D a l i k a\nlk l a k a\n")
    assert [keyword.text for keyword in read_keywords(["*lk", "* lk"], language)] == ["*lk", "lk"]


def test_validate_reads_a_dict_in_cmudicts_phones_as_a_recipe_does(tmp_path, sentence):
    lexicon = write(tmp_path / "words", "!SIL SIL\n<UNK> SPN\nTHE DH AH\nBANANA B AH N AE N AH\n")
    manifest = write(tmp_path / "m.csv", f"audio,text\n{sentence},The banana garden\n")
    found = run("siann", "validate", "--dict", lexicon, "--data", manifest, status=1).stdout
    assert "words: no problems" in found and "m.csv:2: 'garden' is not in the lexicon" in found


def test_a_few_digits_are_part_of_the_phones_names(tmp_path):
    inventory = reader(tmp_path, "peu p 2\npas p a\nsa s a\nchat S a\n").inventory
    assert (inventory.prosody, inventory.phones) == ("none", ("2", "S", "a", "p", "s"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("你好，北京！", "你好 北京"),
        ("大学生活", "大学生 活"),
        ("北京 [noise] 大学", "北京 大学"),
        ("你去北京wi-fi", "你 去 北京 wi-fi"),
    ],
)
def test_text_without_spaces_is_cut_into_the_lexicons_words(tmp_path, text, words):
    found = reader(tmp_path, PINYIN).words(text)
    assert " ".join(word.text for word in found) == words
    assert [word.text for word in found if word.problem] == [w for w in words.split() if w in ("去", "wi-fi")]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + STRESSED.replace("\n", "\r\n\r\n"),
        "word,phones\n" + "".join(line.replace(" ", ",", 1) + "\n" for line in STRESSED.splitlines()) + ",\n",
        "".join('"{}";"{}"\n'.format(*line.split(" ", 1)) for line in STRESSED.splitlines()),
        "".join(line.replace(" ", "\t0.9\t0.1\t1.0\t1.0\t", 1) + "\n" for line in STRESSED.splitlines()),
        "My words,,\nPhones,Note,Word\n"
        + "".join("{1},x,{0}\n".format(*e.split(" ", 1)) for e in STRESSED.splitlines()),
        ";;; a comment\n" + STRESSED.replace("casa", "casa(1)"),
    ],
)
def test_a_lexicon_as_people_save_it(tmp_path, saved):
    clean, other = (reader(tmp_path, text).inventory for text in (STRESSED, saved))
    assert other.phones == clean.phones and other.lexicon.entries.content == clean.lexicon.entries.content


def test_the_lists_of_a_dict_directory_are_derived(tmp_path):
    derived = read_dict_dir(write(tmp_path / "lexicon.txt", "<UNK> nz\n!SIL sil\nba b a1\nbá b a2\n"))
    assert (sum(derived.silent, []), derived.optional_silence) == (["SPN", "nz", "sil"], "sil")
    assert derived.spoken == [["a1", "a2"], ["b"]] and ["a2"] in derived.questions


def test_a_lang_directory_gives_what_its_dict_does(tmp_path):
    lexicon = write(tmp_path / "dict/lexicon.txt", PINYIN)
    run("utils/prepare_lang.sh", lexicon.parent, "<unk>", tmp_path / "tmp", tmp_path / "lang")
    one, other = read_inventory(lexicon), read_inventory(tmp_path / "lang")
    assert "i3_I" in (tmp_path / "lang/phones.txt").read_text()
    assert (other.phones, other.tones, other.initials) == (one.phones, one.tones, one.initials)
    assert other.lexicon.entries.content == b"<unk>\n" + one.lexicon.entries.content


def test_a_lexicon_in_cmudicts_phones_wins_and_english_reads_the_rest(tmp_path):
    every_phone = " ".join(p + "0" * (p in English.inventory.nuclei) for p in English.inventory.phones)
    language = reader(tmp_path, f"ALL {every_phone}\nTOMATO T AA1 M AH0 T OW0\nZORP Z AO1 R P\n")
    words = language.words("Tomato, 3 zorp")
    assert [" ".join(phones_of(word.pronunciations[0])) for word in words] == ["T AA M AH T OW", "TH R IY", "Z AO R P"]


def test_more_entries_must_have_the_lexicons_phones(tmp_path):
    assert syllables(reader(tmp_path, PINYIN, "好 h ao4\n马 m a3\n"), "好马") == [("h ao", 4), ("m a", 3)]
    with pytest.raises(SiannError, match="more:2: '去': 'q' is not a phone"):
        reader(tmp_path, PINYIN, "马 m a3\n去 q v4\n")


def test_validate_names_each_word_that_the_lexicon_lacks(tmp_path, sentence):
    manifest = write(tmp_path / "m.csv", f"id,audio,text,end\na,{sentence},你好北京,1\nb,{sentence},你去北京,1.2\n")
    options = ("--dict", write(tmp_path / "lexicon.txt", PINYIN), "--keywords", write(tmp_path / "k", "大学生活\n"))
    found = run("siann", "validate", *options, "--data", manifest, status=1).stdout
    assert "m.csv:3: '去' is not in the lexicon" in found and "m.csv: 1 problem" in found
    assert "with the tones 1 2 3 4 5" in found and "大学生活: d a4  x ve2  sh eng1  h uo2" in found
    broken = run("siann", "validate", write(tmp_path / "lexicon.txt", PINYIN + "去\n"), status=1).stdout
    assert "lexicon.txt:10: '去' has no phones" in broken
