"""Place names spoken in Taiwanese, from Taiwan's Ministry of Education, as ChhoeTaigi mirrors them."""

import re
from pathlib import Path

from siann.corpora.corpus import Corpus, read_listed
from siann.errors import SiannError
from siann.kaldi.data import Utterance
from siann.text.taiwanese import Taiwanese

TABLE = "public/*/bunji/KipTehomiaData.csv"
COLUMNS = {"audio": "音檔", "text": "臺灣台語_羅馬字"}
# Brackets, Han characters, commas and spaced slashes bring a second name, which may or may not be spoken.
REMARK = re.compile(r"[()（）,，、／\n\u3400-\u9fff]|\s/|/\s")


def matches(folder: Path) -> bool:
    return any(folder.glob(TABLE))


def load(folder: Path) -> Corpus:
    table, names = max(folder.glob(TABLE)), {}

    def with_one_name(utterance: Utterance, _: object) -> Utterance:
        if REMARK.search(utterance.text):
            raise SiannError("gives remarks or a second name, so what is spoken is unknown")
        names[utterance.where] = " ".join(min(spellings) for spellings in Taiwanese().terms(utterance.text))
        return utterance

    utterances, left_out, unused = read_listed(table, COLUMNS, table.parent.parent / "imtong", with_one_name)
    return Corpus("tw_placenames", {"train": utterances}, left_out, unused, split_key=lambda u: names[u.where])
