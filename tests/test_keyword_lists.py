from pathlib import PurePosixPath

import pytest
from helpers import ROOT, write
from siann import SiannError
from siann.text.english import English
from siann.text.keyword_lists.keywords import read_keywords
from siann.text.taiwanese import Taiwanese

TW, EN = Taiwanese(), English()
CLEAN = ["台南 | tâi-lâm | label=room #3, left | threshold=0.95", "高雄"]


def summary(source, language=TW):
    return [(k.text, k.pronunciations, k.label, k.threshold) for k in read_keywords(source, language)]


@pytest.mark.parametrize(
    "text",
    [
        "• 台南\n•高雄\n",
        "- 台南\n* 高雄\n",
        "\uf0b7\t台南\n- [ ] 高雄\n",
        "1. 台南\n2.高雄\n",
        "(1) 台南\n２）高雄\n",
        "一、台南\n②高雄\n",
        "1\t台南\n2\t高雄\n",
        "1 台南\n2 高雄\n",
        "17,台南\n23,高雄\n",
        "1 | 台南\n2 | 高雄\n",
        "Keywords\n台南\n高雄\n",
        "Word\n台南\n高雄\n",
        "詞彙\n台南\n高雄\n",
        "我的關鍵詞清單\n=====\n台南\n高雄\n",
        "地點：\n1. 台南\n2. 高雄\n",
        "My places\n\nNo.,Keyword,Notes\n1,台南,south\n2,高雄,\n",
        "#,關鍵字\n1,台南\n2,高雄\n",
        ",keyword\n0,台南\n1,高雄\n",
        '"台南",,\n"高雄";\n',
        "台南、\n高雄 #south\n",
        "1 - 台南\n2 - 高雄\n",
        "1 台南\n3 高雄\n",
        '"1. 台南"\n"• 高雄"\n',
        "```\n台南\n高雄\n```\n",
        "#\tKeyword\n1\t台南\n2\t高雄\n",
    ],
)
def test_bullets_numbers_titles_and_headers_are_not_keywords(tmp_path, text):
    assert summary(write(tmp_path / "list", text)) == summary(["台南", "高雄"])


@pytest.mark.parametrize(
    "text",
    [
        "台南 | tâi-lâm | label=room #3, left | threshold=0.95 # a | comment\n高雄\n",
        '台南（tâi-lâm、Tâi-lâm） | label="room #3, left" | threshold=.95\n高雄\n',
        "台南（tâi-lâm | Tâi-lâm）\tlabel=room #3, left\tthreshold=0.95\n高雄\n",
        '台南,tâi-lâm,"label=room #3, left",threshold=0.95\n高雄,,,\n',
        '"台南 | tâi-lâm | label=room #3, left | threshold=0.95"\n高雄\n',
        'keyword,pronunciation,label,threshold\n"台南","tâi-lâm","room #3, left","0.95"\n"高雄","","",""\n',
        '"Keyword"\t"Label"\t"Threshold"\t"Reading"\n"台南"\t"room #3, left"\t"9.5E-01"\t"tâi-lâm"\n"高雄"\n',
        "sep=;\nThreshold;Label;Keyword;Reading\n0,95;room #3, left;台南;tâi-lâm\n;;高雄;\n",
        "Threshold\tLabel\tKeyword\tReading\n0.95\troom #3, left\t台南\ttâi-lâm\n\t\t高雄\t\n",
        "編號\t漢字\t台羅\t標籤\t門檻\n1\t台南\ttâi-lâm\troom #3, left\t0.95\n2\t高雄\n",
        "| keyword | reading | label | threshold |\n|---|---|---|---|\n"
        "| 台南 | tâi-lâm | room #3, left | 0.95 |\n| 高雄 | | | |\n",
    ],
)
def test_tables_and_typed_fields_give_the_same_settings(tmp_path, text):
    assert summary(write(tmp_path / "list", text)) == summary(CLEAN)
    assert summary(CLEAN)[0][2:] == ("room #3, left", 0.95)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((f"台南{between}高雄", "not one keyword") for between in (*",，、;/\t。", " / ")),
        ("tâi-lâm,ko-hiông", "not one keyword"),
        ("台南\t0.8", "not one keyword"),
        ("台南 0.8", "not one keyword"),
        ("台南 | threshold: 0.8", "not one keyword"),
        ("台南 /1e-20/", "not one keyword"),
        ("台南（tâi-lâm", "bracket"),
        ("台南*", "no pattern"),
        ("台南#note", "NUMBER SIGN"),
        ("台南 | threshold=0.5 | threshold=0.9", "two values"),
        ("台南 #3 | threshold=0.9", "NUMBER SIGN"),
        ('"台南,tâi-lâm', "not closed"),
        ("台南\n2\t高雄", "row's number"),
        ("1台南\n2高雄\n3台北", "row's number"),
        ("1 | 頭名\n2 | 第二名", "row's number"),
        ("1-1 台南", "row's number"),
        ("2.1 台南\n2.2 高雄", "row's number"),
        *((f"台南{rest}", "remark or a count") for rest in (" 25", "：25", " // 地名", " - 地名", "：地名", " → 地名")),
        ("台南【地名】", "remark"),
        *((f"台南\t{code}", "not a pronunciation") for code in ("A1", "KW-001", "12:30", "3號")),
        *((text, "tone or a number") for text in ("tshiu-2 loo-7 tshai-3", "tshiu 2 loo 7", "tshiu-2-loo-7")),
        ("南部\n• 台南\n• 高雄", "title"),
        ("keyword,weight\n台南,2", "column 'weight'"),
        ("keyword,label\n,south", "no keyword"),
    ],
)
def test_a_doubtful_line_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(SiannError, match=rf"list:\d: .*{cause}"):
        read_keywords(write(tmp_path / "list", text), TW)


@pytest.mark.parametrize(
    ("lines", "language"),
    [
        (["1 | tsi̍t", "2 | nn̄g"], TW),
        (["119 | kiù-hué", "台南"], TW),
        (["3 號", "5 號"], TW),
        (["1 號", "2 號"], TW),
        (["關鍵字 | kuan-kiān-jī", "台南"], TW),
        (["地名", "台南"], TW),
        (["詞彙", "台南"], TW),
        (["1 | tsi̍t-hō", "2 | nn̄g-hō"], TW),
        (["1 | 一號", "2 | 二號"], TW),
        (["1 號線", "2 號線"], TW),
        (["1號線 | it-hō-suànn", "2月份"], TW),
        (["1 | first", "2 | second"], EN),
        (["1 dollar", "2 dollars", "3 dollars"], EN),
        (["1 o'clock", "2 o'clock"], EN),
        (["1 foot | one foot", "2 feet | two feet"], EN),
        (["1st place", "2nd prize"], EN),
        (["wake word"], EN),
        (["search terms", "and/or", "on/off switch | on off switch", "E. coli", "J. Smith", "channel 5"], EN),
        (["uh uh", "UH M", "T V", "Canon AE1", "record | record[2]", "Mission: Impossible"], EN),
        (["name", "shopping list", "room #3"], EN),
        (["keyword spotting", "-5", "2.5 percent", "7 eleven", "555-123-4567", "1,000"], EN),
    ],
)
def test_keywords_that_look_like_numbers_or_headers_are_kept(lines, language):
    assert [k.text for k in read_keywords(lines, language)] == [line.partition(" |")[0] for line in lines]


@pytest.mark.parametrize(
    ("first", "language", "kind"),
    [
        ("Keywords for the demo", TW, "title"),
        ("詞彙", TW, "header"),
        ("wake word", EN, "header"),
        ("search term", EN, "header"),
        ("Keyword", EN, ""),
        ("Term,Label", EN, ""),
    ],
)
def test_a_title_or_a_header_that_may_be_a_keyword_is_reported(tmp_path, capsys, first, language, kind):
    assert summary(write(tmp_path / "list", f"{first}\nkong\n"), language) == summary(["kong"], language)
    report = capsys.readouterr().err
    assert f"list:1: '{first}' is taken as a {kind}" in report if kind else not report


def test_a_header_needs_rows_and_a_python_list_has_only_a_certain_one(tmp_path):
    assert [k.text for k in read_keywords(write(tmp_path / "list", "wake word\n"), EN)] == ["wake word"]
    assert summary(["Keywords", "hello"], EN) == summary(["term,note", "hello,hi"], EN) == summary(["hello"], EN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 minute\n2 hours", "row's number"),
        ("747\tjumbo jet\n911\temergency", "row's number"),
        ("a. banana\nb. apple\nc. orange", "row's number"),
        ("1banana\n2apple", "row's number"),
        ("I. banana\nII. apple", "row's number"),
        *((f"banana{sign} fruit", "remark") for sign in (" //", " =>", " ->", " -", " =", ":")),
        *((f"evening\t{code}\nnight", f"label={code}") for code in ("KW-001", "KW1", "kw_a", "10:30")),
        ("Keyword,Pronunciation\nbat,B AE T", "no stress digit"),
        ("evening IY1 V N IH0 NG", r"not a CMUdict phone.*record \| /"),
        ("evening | IY1 V N IX0 NG", "'IX0' is not a CMUdict phone"),
        ("on/off switch", r"one phrase, add \| and its reading"),
    ],
)
def test_a_doubtful_english_line_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(SiannError, match=rf"list:\d: .*{cause}"):
        read_keywords(write(tmp_path / "list", text), EN)


@pytest.mark.parametrize(
    "text", ["siann | S IY0 AE1 N", "siann | /S IY0 AE1 N", "siann\t[s iy0 ae1 n]", "Word,Phones\nsiann,S IY0 AE1 N"]
)
def test_english_phones_need_no_slashes(tmp_path, text):
    (keyword,) = read_keywords(write(tmp_path / "list", text), EN)
    assert [[s.phones for s in p] for p in keyword.pronunciations] == [[("S", "IY"), ("AE", "N")]]
    assert [reading.upper() for reading in keyword.readings] == ["/S IY0 AE1 N/"]


@pytest.mark.parametrize("others", [[], ["hello"]])
def test_one_large_number_before_a_tab_is_a_keyword(others):
    assert summary(["747\tjumbo jet", *others], EN)[0] == ("747", EN.keyword("jumbo jet"), "", None)


def test_han_words_with_a_space_are_one_phrase_and_reported(capsys):
    assert summary(["台南 車站"]) == [("台南 車站", TW.keyword("台南車站"), "", None)]
    assert "keyword 1: '台南 車站' is read as one phrase" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("fields", "settings"),
    [
        ("label=a #note", ("a", None)),
        ("label=a # 3", ("a", None)),
        ("label=a #3", ("a #3", None)),
        ("label=a #b | tâi-lâm", ("a #b", None)),
        ("label=a #b | threshold=0.3 #0.5 before", ("a #b", 0.3)),
    ],
)
def test_a_comment_may_follow_a_setting(fields, settings):
    assert summary([f"台南 | {fields}"])[0][2:] == settings


def test_kaldis_keyword_ids_become_labels():
    assert summary(["KW-001 good day"], EN) == summary(["good day | label=KW-001"], EN)


def test_a_quoted_english_cell_may_hold_a_comma():
    assert summary(['"hello, world",label=hi'], EN) == [("hello, world", EN.keyword("hello world"), "hi", None)]


def test_a_keyword_listed_twice_has_both_readings():
    assert summary(["行（kiânn）", "行 | hâng"]) == summary(["行 | kiânn | hâng"])


def test_a_string_is_a_file_if_it_names_one_and_else_a_keyword(tmp_path):
    path = write(tmp_path / "list", "台灣\n")
    for source in ("台灣", "台灣\n", str(path), PurePosixPath(path), iter(["台灣"])):
        assert summary(source) == summary(["台灣"])
    assert summary("hué/hé-tshia") == summary(["hué/hé-tshia"])
    for missing, language in (("台灣.txt", TW), ("keywords", TW), ("lists/mine", EN), (tmp_path / "台灣", TW)):
        with pytest.raises(SiannError, match="(?i)no such file"):
            read_keywords(missing, language)
    with pytest.raises(SiannError, match="list of strings"):
        read_keywords([119], TW)


@pytest.mark.parametrize(
    ("declared", "saved"),
    [("GB2312", "gb2312"), ("Big5", "big5"), ("GB2312", "utf-8"), ("UTF-16", "utf-16"), ("UTF-16BE", "utf-16-be")],
)
def test_a_nist_list_may_declare_its_encoding(tmp_path, declared, saved):
    xml = f'<?xml version="1.0" encoding="{declared}"?>\n<kwlist><kw kwid="1"><kwtext>台南</kwtext></kw></kwlist>'
    assert summary(write(tmp_path / "list.xml", xml.encode(saved))) == summary(["台南 | label=1"])


def test_a_nist_list_in_an_unknown_encoding_is_refused(tmp_path):
    with pytest.raises(SiannError, match="list:1: cannot be read as X-9; save"):
        read_keywords(write(tmp_path / "list", b'<?xml version="1.0" encoding="X-9"?><kwlist>\xff</kwlist>'), TW)


@pytest.mark.parametrize("path", sorted(ROOT.glob("egs/kws_tw/keywords/*")), ids=lambda path: path.stem)
def test_the_recipes_lists_give_every_keyword_its_tones(path):
    syllables = [s for keyword in read_keywords(path, TW) for p in keyword.pronunciations for s in p]
    assert max(len(s.marks) for s in syllables) <= 3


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
