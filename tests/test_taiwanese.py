import unicodedata

import pytest
from siann import SiannError
from siann.kaldi.data import Utterance
from siann.text.keyword_lists.keywords import other_accents, read_keywords
from siann.text.taiwanese import Taiwanese
from siann.text.words import phones_of
from siann.training.kws.trials import left_out_matrix, tone_twins, truth_matrix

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
        ("iû-tsāi--lí", "由在--你", "由在--lí", "iû-tsāi--你", "由-在－－你", "由在 --你", "iu5-tsai7-li0"),
        ("kiann--sí", "驚--死", "kiaN1--si2"),
        ("tshiūnn-phú", "chhiūN-phú", "chhiūⁿ-phú", "chhiuN7-phu2", "CHHIŪᴺ-PHÚ", "tshiunn⁷-phu²"),
        ("hannh8", "ha̍hN", "ha̍Nh", "hahⁿ8"),
        ("hóo-bé", "hó͘-bé", "hó‧-bé", "hó·-bé", "hó・-bé", "hó˙-bé", "hó.-bé", "ho.2-be2", "hou2-be2"),
        ("tiān-iánn", "tiēn-iáⁿ"),
        ("tshiú-lōo-tshài", "手路菜（tshiú-lōo-tshài）", "手路菜 (Chhiú-lō͘-chhài)", "tshiú-lōo-tshài（手路菜）"),
        ("tshit-tóo", "七堵（Tshit-tóo | Chhit-tó͘）", "七堵 tshit-tóo", "七堵：Tshit-tóo"),
        ("tshiú-lōo-tshài", "手路菜【tshiú-lōo-tshài】", "手路菜 /tshiú-lōo-tshài/", "手路菜「tshiú-lōo-tshài」"),
        ("tshiú-lōo-tshài", "tshiú-lōo-tshài 手路菜", "tshiu2-loo7-tshai3：手路菜", "手路菜 [tshiú-lōo-tshài]"),
        ("thih-bé", "腳踏車（thih-bé）", "腳踏車〔thih-bé〕", "腳踏車 /thih-bé/"),
        ("hué/hé-tshia", "hué-tshia/hé-tshia"),
        ("kiann sí", "驚——死", "驚—死", "驚──死"),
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
        ("kok4-ka1", [(8,), (7, 1)]),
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


def readings(text):
    """Each stretch's readings, as tokens."""
    return [[" ".join(word.token for word in reading) for reading in stretch] for stretch in TW.transcript(text)]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("由在--你！走--出來", "iu5-tsai7-li0 tsau2-tshut0-lai0"),
        ("tńg--來，好--啦，囡-á", "tng2-lai0 ho2-lah0 gin2-a2"),
        ("guá——lí guá—lí guá -- lí", "gua2 li2 gua2 li2 gua2 li2"),
        ("TÂI-OÂN kiâN", "tai5-uan5 kiann5"),
        ("kiaN5 loo7", "kiann5 loo7"),
        ("tai-tsi", "tai1-tsi1"),
        ("káu-káu-káu-peh/pueh-káu-káu-káu", "kau2-kau2-kau2-peh4/pueh4-kau2-kau2-kau2"),
        ("七堵（Tshit-tóo | Chhit-tó͘）", "tshit4-too2"),
        ("我愛手路菜（tshiú-lōo-tshài），你咧？", "gua2 ai3 tshiu2-loo7-tshai3 li2 leh4"),
        ("手路菜【tshiú-lōo-tshài】【笑】", "tshiu2-loo7-tshai3"),
        ("食飽未，你？（Tsia̍h-pá--buē, lí?）", "tsiah8-pa2-bue0 li2"),
        ("昨昏來（tsa̋ng lâi）", "tsang9 lai5"),
        ("[noise] 台南 <unk>（笑）", "tai5-lam5"),
        ("我e5冊", "gua2 e5 tsheh4"),
        ("台南·高雄", "tai5-lam5 ko1-hiong5"),
    ],
)
def test_transcripts_are_read_as_spoken(text, tokens):
    words = TW.words(text)
    assert " ".join(word.token for word in words) == tokens
    assert all(word.pronunciations for word in words)


def test_a_foreign_word_in_brackets_is_no_reading():
    assert readings("台南（city）") == [["tai5-lam5"], ["city"]]


def test_a_dash_ends_a_phrase():
    assert [word.pronunciations[0][-1].marks for word in TW.words("guá——lí hó")] == [(2,), (1, 2), (2,)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("這馬（tsit-má | tsit-mái）", [["tsit4-ma2", "tsit4-mai2"]]),
        ("行（kiânn, hâng）", [["kiann5", "hang5"]]),
        ("第3台", [["te7"], ["sann1", "sam1"], ["tai5"]]),
        ("第1", [["te7"], ["it4", "tsit8"]]),
        ("2 tâi", [["nng7", "ji7/li7"], ["tai5"]]),
        ("tē-3-tâi", [["te7-sann1-tai5", "te7-sam1-tai5"]]),
        ("11", [["tsap8-it4"]]),
        ("150", [["tsit8-pah4-goo7-tsap8", "pah4-goo7", "it4-ngoo2-khong3", "it4-goo7-khong3"]]),
        ("3,005", [["sann1-tshing1-khong3-goo7", "sann1-tshing1-ling5-goo7"]]),
        ("40%", [["pah4-hun1-tsi1-si3-tsap8", "si3-tsap8-pha1"]]),
        ("3:30", [["sann1-tiam2-puann3", "sann1-tiam2-sann1-tsap8-hun1", "sann1-tiam2-sann1-tsap8"]]),
        ("6~7", [["lak8", "liok8"], ["kau3", ""], ["tshit4"]]),
    ],
)
def test_the_audio_is_offered_each_reading(text, expected):
    assert readings(text) == expected


def test_a_year_is_read_digit_by_digit():
    assert readings("1995年")[0][0] == "it4-kiu2-kiu2-ngoo2"


def test_a_keyword_matches_each_reading_of_its_number():
    assert set(TW.keyword("第3台")) == {*TW.keyword("tē-sann-tâi"), *TW.keyword("tē-sam-tâi")}


@pytest.mark.parametrize(
    ("text", "phones"), [("sirinn5", "s w inn"), ("tsie7", "ts y e"), ("pói", "p oo i"), ("o̍ih", "oo i")]
)
def test_rare_finals_are_built_from_trained_phones(text, phones):
    assert phones_of(TW.keyword(text)[0]) == tuple(phones.split())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("開 iPhone", "'iPhone' is not Taiwanese"),
        ("COVID-19", "is not Taiwanese"),
        ("tâiuân", "hyphen"),
        ("khui3 pái", "tone or a number"),
        ("維他命A2", "tone or a number"),
        ("tshiu-2", "tone or a number"),
        ("tē3台", "two tones"),
        ("tai53", "several digits"),
        ("tńg·lâi", "dot"),
        ("1/2", "too many ways"),
        ("台ㄟ", "BOPOMOFO"),
        ("台南+", "PLUS SIGN"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_cause(text, cause):
    (word,) = (word for word in TW.words(text) if word.problem)
    assert cause in word.problem and not word.pronunciations
    assert [bool(own.problem) for own in TW.words(word.token)] == [True]
    with pytest.raises(SiannError, match=cause):
        TW.keyword(text)


@pytest.mark.parametrize(
    ("text", "cause"), [("tńg—lâi", "dash"), ("驚-- 死", "dash"), ("台南（地名）", "remark"), ("台南[1]", "remark")]
)
def test_a_keyword_holds_only_what_is_said(text, cause):
    with pytest.raises(SiannError, match=cause):
        TW.keyword(text)


def test_a_keyword_with_no_tone_anywhere_has_any_tones():
    marks = {text: [s.marks for s in TW.keyword(text)[0]] for text in ("tai-tsi", "tai1-tsi1", "tai-tsì", "kok-bah")}
    assert marks == {
        "tai-tsi": [(1, 2, 3, 5, 7), (1, 2, 3, 5, 7)],
        "tai1-tsi1": [(7,), (7, 1)],
        "tai-tsì": [(7,), (2, 3)],
        "kok-bah": [(4, 8), (2, 3, 4, 8)],
    }
    keywords = read_keywords(["tai-tsi", "tai1-tsi1"], TW)
    utterances = [Utterance("u", None, text, "s", "r") for text in ("tāi-tsì", "tai-tsi", "tāi-tsiah")]
    assert truth_matrix(keywords, utterances, TW).tolist() == [[True, True, False], [False, True, False]]
    assert list(tone_twins(keywords, TW)) == [1]


def test_a_pair_that_differs_only_in_written_tone_is_no_trial():
    utterances = [Utterance(str(n), None, text, "s", "r") for n, text in enumerate(["tsi̍t ê", "tsi̍t-ē", "tsi̍t-pái"])]
    assert left_out_matrix(read_keywords(["tsi̍t-ē"], TW), utterances, TW).tolist() == [[True, False, False]]


@pytest.mark.parametrize(
    ("written", "others"),
    [
        ("hué-tshia", ["hé-tshia"]),
        ("peh-gue̍h", ["peh-ge̍h", "pueh-gue̍h", "pueh-ge̍h"]),
        ("ji̍t-thâu", ["li̍t-thâu"]),
        ("tshenn-hî", ["tshenn-hû", "tshinn-hî", "tshinn-hû"]),
        ("kin-lâm", ["kun-lâm"]),
        ("pí-sin", []),
    ],
)
def test_regular_accent_variants(written, others):
    (keyword,) = read_keywords([written], TW)
    assert other_accents(keyword, TW) == [TW.keyword(other)[0] for other in others]
