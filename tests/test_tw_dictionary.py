import zipfile

import pytest
from helpers import write
from siann import SiannError
from siann.corpora.layouts import load_corpus, read_corpus

SHEETS = {
    "詞目": [
        ["詞目id", "羅馬字", "羅馬字音檔檔名"],
        ["1", "【白】káu", "1(1)"],
        ["2", "ke-á/kue-á", "2(1)"],
        ["3", "lâi--ah", "3(1)"],
        ["4", "Tâi-pak (Báng-kah)", "4(1)"],
        ["5", "hó", "5(1)"],
        ["6", "bô", ""],
    ],
    "例句": [["羅馬字", "音檔檔名"], ["Lí hó!", "5-1-1"], ["101 lâu", "5-1-2"]],
}
HEADWORDS = {"sutiau-1-1": "káu", "sutiau-2-1": "ke-á", "sutiau-3-1": "lâi--ah"}


def export(folder, sheets):
    for name, rows in sheets.items():
        write(folder / f"{name}.csv", "\n".join(map(",".join, rows)))


def workbook(folder, sheets):
    def row_of(cells):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{''.join(map(cell.format, cells))}</table:table-row>"

    tables = (f'<table:table table:name="{n}">{"".join(map(row_of, rows))}</table:table>' for n, rows in sheets.items())
    spaces = (f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = f"<office:body><office:spreadsheet>{''.join(tables)}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(folder / "kautian.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content {' '.join(spaces)}>{body}</office:document-content>")


def record(folder, *names):
    for name in names:
        write(folder / f"{name}.mp3", "")


@pytest.mark.parametrize("save", [export, workbook])
def test_headwords_and_sentences(tmp_path, capsys, save):
    save(tmp_path, SHEETS)
    record(tmp_path / "sutiau/0", "1(1)", "2(1)", "3(1)", "4(1)", "9(1)")
    corpus = read_corpus(tmp_path)
    assert {u.id: u.text for u in corpus.utterances} == HEADWORDS
    assert [problem.where[-2:] for problem in corpus.left_out] == [":5", ":6"]
    assert [problem.where for problem in corpus.unused] == [f"{tmp_path}/sutiau/0/9(1).mp3"]
    assert "2 of 2 recordings are not here" in capsys.readouterr().err
    write(tmp_path / "leku-mp3.zip", "")
    with pytest.raises(SiannError, match="leku-mp3.zip: .* unpack it"):
        read_corpus(tmp_path)
    record(tmp_path / "any/folder", "5-1-1", "5-1-2")
    corpus = read_corpus(tmp_path)
    assert {u.id: u.text for u in corpus.utterances} == HEADWORDS | {"leku-5-1-1": "Lí hó!"}
    assert "figures" in corpus.left_out[-1].reason


def test_a_text_is_in_one_split(tmp_path):
    initials = list(enumerate("ptkmnlhsbg"))
    headwords = [(f"{c}a-á/ke", f"{i}(1)") for i, c in initials]
    sentences = [(f"{c.upper()}a a\u0301.", f"{i}-1-1") for i, c in initials]
    export(tmp_path, {"詞目": [("羅馬字", "羅馬字音檔檔名"), *headwords], "例句": [SHEETS["例句"][0], *sentences]})
    record(tmp_path, *(name for _, name in headwords + sentences))
    splits = load_corpus(str(tmp_path), None, tmp_path).splits.values()
    assert [(len(split), len({u.text[0].lower() for u in split})) for split in splits] == [(16, 8), (2, 1), (2, 1)]


def test_what_is_wrong_with_the_workbook_is_said(tmp_path):
    workbook(tmp_path, SHEETS)
    with pytest.raises(SiannError, match="none of the recordings"):
        read_corpus(tmp_path / "kautian.ods")
    # As in the edition of February 2024, which names no recordings.
    workbook(tmp_path, {"詞目": [["詞目id", "羅馬字"], ["1", "hó"]]})
    with pytest.raises(SiannError, match="羅馬字音檔檔名.*current edition"):
        read_corpus(tmp_path)
    workbook(tmp_path, {"other": [["a"]]})
    with pytest.raises(SiannError, match="no sheet named 詞目"):
        read_corpus(tmp_path)
    write(tmp_path / "kautian.ods", "<html>")
    with pytest.raises(SiannError, match="not a whole workbook"):
        read_corpus(tmp_path)
