"""Place names spoken in Taiwanese, from Taiwan's Ministry of Education, as ChhoeTaigi mirrors them."""

import re
from pathlib import Path

from siann.audio.source import Source
from siann.corpora.corpus import DEFAULT_SHARES, Corpus, audio_by_stem, split_by, stem_of
from siann.errors import Problem, SiannError
from siann.files import read_rows
from siann.kaldi.data import Utterance, safe_id
from siann.text.taiwanese import Taiwanese

TABLE = "public/*/bunji/KipTehomiaData.csv"
# Brackets, Han characters, commas and spaced slashes bring a second name, which may or may not be spoken.
REMARK = re.compile(r"[()（）,，、／\n\u3400-\u9fff]|\s/|/\s")


def matches(folder: Path) -> bool:
    return any(folder.glob(TABLE))


def load(folder: Path) -> Corpus:
    table = max(folder.glob(TABLE))
    audio = audio_by_stem(table.parent.parent / "imtong")
    utterances, left_out, names = [], [], {}
    for where, row in read_rows(table, ["臺灣台語_羅馬字", "音檔"]):
        text, stem = row["臺灣台語_羅馬字"], stem_of(row["音檔"])
        try:
            if stem not in audio:
                raise SiannError("has no audio")
            if REMARK.search(text):
                raise SiannError("gives remarks or a second name, so what is spoken is unknown")
            key = safe_id(stem)
            names[key] = " ".join(min(spellings) for spellings in Taiwanese().units(text))
            utterances.append(Utterance(key, Source(audio[stem]), text, key, key, where))
        except SiannError as error:
            left_out.append(Problem(where, str(error)))
    return Corpus("tw_placenames", split_by(utterances, lambda u: names[u.id], DEFAULT_SHARES), left_out)
