import unicodedata

import pytest
from helpers import write
from siann import SiannError
from siann.kaldi.data import Utterance
from siann.kws.keywords import read_keywords
from siann.kws.trials import truth_matrix
from siann.text.taiwanese import Taiwanese

TW = Taiwanese()


@pytest.mark.parametrize(
    "spellings",
    [
        (
            "公園",
            "Kong-hn̂g",
            "kong hn̂g",
            "kong1-hng5",
            "KONG1HNG5",
            "kong　hn̂g",
            "ｋｏｎｇ１－ｈｎｇ５",
            "forpa:gong2_hng5",
        ),
        ("tsia̍h-pn̄g", "chia̍h-pn̄g", "tsiah8-png7", unicodedata.normalize("NFD", "tsia̍h-pn̄g")),
        ("tâi-uân", "Tâi-oân", "台灣", "臺灣"),
        ("tshiánn-sing-lōo", "chhiáⁿ-seng-lō͘"),
        ("tiān-uē", "tiān-ōe", "forpa: den3 ue2"),
        ("guá", "góa", "forpa:ghua4"),
    ],
)
def test_spellings_of_one_word_sound_alike(spellings):
    assert len({TW.keyword(spelling) for spelling in spellings}) == 1


@pytest.mark.parametrize(
    ("text", "tones"),
    [
        ("lâu-hueh", [(7, 3), (2, 4)]),
        ("hué-tshia", [(1,), (7, 1)]),
        ("ha̍k-hāu", [(4,), (3, 7)]),
        ("tsia̍h-pn̄g", [(3,), (3, 7)]),
        ("kok-ka", [(8,), (7, 1)]),
        ("tiàm-á", [(1,), (1, 2)]),
        ("hio̍h-á", [(7,), (1, 2)]),
        ("tńg--lâi", [(2,), ()]),
        ("âng-âng-âng", [(5,), (7, 3), (7, 3, 5)]),
    ],
)
def test_tone_sandhi(text, tones):
    assert [syllable.marks for syllable in TW.keyword(text)[0]] == tones


def test_both_accents_are_searched():
    assert (
        set(TW.keyword("火車"))
        == set(TW.keyword("hué/hé-tshia"))
        == {*TW.keyword("hué-tshia"), *TW.keyword("hé-tshia")}
    )


def test_a_trial_needs_the_same_syllables_and_tones():
    keywords = read_keywords(["公園", "kong-hn̄g", "khue-té", "forpa:gong2_hng5"], TW)
    utterances = [Utterance("u", None, text, "s", "r") for text in ("Tiong-san Kong-hn̂g", "khe/khue-té-lōo")]
    assert truth_matrix(keywords, utterances, TW).tolist() == [
        [True, False],
        [False, False],
        [False, True],
        [True, False],
    ]


def test_a_list_as_saved_reads_like_a_clean_one(tmp_path):
    clean = write(tmp_path / "clean", "公園\n冷氣 | líng-khì | label=cool | threshold=0.8\n")
    saved = write(
        tmp_path / "saved",
        '\ufeff# mine\r\n\r\n　"公園",,\r\n冷氣\tlíng-khì\tLabel = cool｜threshold=0,8  # note\r\n公園\r\n',
    )
    assert read_keywords(saved, TW) == read_keywords(clean, TW)
    assert [(k.text, k.label, k.threshold) for k in read_keywords(clean, TW)] == [
        ("公園", "", None),
        ("冷氣", "cool", 0.8),
    ]


def test_a_nist_list_gives_labels(tmp_path):
    xml = '<?xml version="1.0"?>\n<kwlist><kw kwid="K&amp;1"><kwtext>公園</kwtext></kw></kwlist>'
    assert [(k.text, k.label) for k in read_keywords(write(tmp_path / "list.xml", xml), TW)] == [("公園", "K&1")]


def test_every_unusable_line_is_listed(tmp_path):
    lines = ["公園", "den2_ue2", "龘", "hello", "冷氣 | threshold=2", "電話,火車", "tsiah2", "a-" * 100]
    with pytest.raises(SiannError) as raised:
        read_keywords(write(tmp_path / "list", "\n".join(lines)), TW)
    assert [problem.where.rpartition(":")[2] for problem in raised.value.problems] == list("2345678")
    assert "forpa:" in raised.value.problems[0].reason


@pytest.mark.parametrize("encoding", ["big5", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused_with_the_remedy(tmp_path, encoding):
    with pytest.raises(SiannError, match="list:1: not UTF-8 text; save"):
        read_keywords(write(tmp_path / "list", "公園\n".encode(encoding)), TW)
