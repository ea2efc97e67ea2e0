"""A small synthetic corpus for each language, the same at every run, so that the recipes need no download."""

from pathlib import Path

import numpy as np

from siann.audio.source import SAMPLE_RATE, Source, wav_bytes
from siann.corpora.corpus import Corpus
from siann.files import replacing
from siann.kaldi.data import Utterance
from siann.text.stress_places import Label, accepted_places, stressed_syllables
from siann.text.words import Language, Pronunciation, Syllable, Word

VOICES = {"train": ("m1", "m2", "m3", "m4", "f1", "f2", "f3", "f4"), "dev": ("m5", "f5"), "test": ("m6", "linda")}
UTTERANCES_PER_VOICE = 36
MISPLACED_SHARE = 0.15

ENGLISH = """
    table garden window yellow music paper morning doctor pencil teacher village sugar thousand mother pleasure
    hotel machine begin enjoy today about guitar police balloon forget without july canoe
    animal holiday telephone beautiful library hospital banana computer tomorrow potato important remember
    understand kangaroo volunteer introduce japanese television calculator elevator america photography
    discovery information education television university electricity book three go voice choose bird how
""".split()  # noqa: SIM905
# The paper's twenty keywords, then commands, then pairs that differ only in tone.
TAIWANESE = """
    tiān-uē gí-im sū-kiānn tan-uī sann-kenn-puànn-mê ha̍p-lí khó-ònn tsìng-hú ua̍h-tāng thài-thài lâu-hueh ūn-tōng
    pîng-iú siā-huē thîng-tōo tshàu-phuì tâi-uân tsiú-tsuì hun-tsing hué-tshia
    khui-líng-khì kuainn-líng-khì khui-tiān-hué kuainn-tiān-hué khui-mn̂g pàng-im-ga̍k tshiánn-lí to-siā
    kin-á-ji̍t bîn-á-tsài kong-hn̂g tsia̍h-pn̄g ha̍k-hāu tshit-tiám bé-tshia bē-tshia kau-á káu-á tuā-hî tuā-hì
""".split()  # noqa: SIM905

_ENGLISH_SOUNDS = {"AA": "A:", "AE": "a", "AH": "V", "AO": "O:", "AW": "aU", "AY": "aI", "EH": "E", "ER": "3:"}
_ENGLISH_SOUNDS |= {"EY": "eI", "IH": "I", "IY": "i:", "OW": "oU", "OY": "OI", "UH": "U", "UW": "u:", "CH": "tS"}
_ENGLISH_SOUNDS |= {"DH": "D", "HH": "h", "JH": "dZ", "NG": "N", "SH": "S", "TH": "T", "Y": "j", "ZH": "Z"}
# The Mandarin voice's nearest sounds. It has no nasal vowels.
_TAIWANESE_SOUNDS = {"ng": "N", "j": "dz", "e": "E", "o": "@", "oo": "o", "y": "j", "mm": "m-", "nng": "N-"}
_TAIWANESE_SOUNDS |= {"ann": "a", "enn": "E", "inn": "i", "onn": "o", "unn": "u", "-ng": "N", "h": "x"}
_CONTOURS = {1: "55", 2: "51", 3: "21", 4: "21", 5: "35", 7: "33", 8: "55"}


def synthesise(language: Language, folder: Path) -> Corpus:
    from siann.corpora.espeak import Synthesiser, Voice

    accent, vocabulary, speak = DEMOS[language.code]
    synthesiser, random = Synthesiser(), np.random.default_rng(0)
    corpus = Corpus("demo", {split: [] for split in VOICES})
    for split, voices in VOICES.items():
        for name, number in ((name, number) for name in voices for number in range(UTTERANCES_PER_VOICE)):
            key, text = f"{name}-{number:03}", " ".join(random.choice(vocabulary, random.integers(1, 5), replace=False))
            phonemes, labels = zip(*(speak(word, random) for word in language.words(text)), strict=True)
            corpus.labels |= {(key, index): label for index, label in enumerate(labels) if label}
            voice = Voice(f"{accent}+{name}", *map(int, random.integers((130, 40, 50), (175, 60, 80))))
            samples = np.pad(synthesiser.say(" ".join(phonemes), voice), random.integers(2000, 5000, 2))
            with replacing(folder / f"{key}.wav") as scratch:
                scratch.write_bytes(wav_bytes(0.7 * samples + random.normal(0, 0.001, len(samples)), SAMPLE_RATE))
            corpus.splits[split].append(Utterance(key, Source(str(folder / f"{key}.wav")), text, name, key, key))
    return corpus


def english_phonemes(syllables: Pronunciation, stressed: int | None = None) -> str:
    stressed = stressed_syllables(syllables)[0] if stressed is None else stressed
    sounds = []
    for place, syllable in enumerate(syllables):
        for i, phone in enumerate(syllable.phones):
            mark = "" if i != syllable.nucleus else "'" if place == stressed else "%"
            sounds.append(mark + ("@" if (phone, mark) == ("AH", "%") else _ENGLISH_SOUNDS.get(phone, phone.lower())))
    return "|".join(sounds)


def taiwanese_phonemes(syllables: Pronunciation) -> str:
    def sounds(syllable: Syllable, tone: int) -> str:
        parts = [_TAIWANESE_SOUNDS.get(phone, phone.lstrip("-")) for phone in syllable.phones]
        vowel = syllable.nucleus + (syllable.phones[syllable.nucleus] in ("y", "w"))
        parts[vowel] = f"'{parts[vowel]}{_CONTOURS[tone]}"
        return "|".join(parts) + "|_!" * (tone in (4, 8))

    *inner, last = syllables
    return " ".join([*(sounds(syllable, syllable.marks[0]) for syllable in inner), sounds(last, last.marks[-1])])


def _speak_taiwanese(word: Word, _: np.random.Generator) -> tuple[str, Label | None]:
    return taiwanese_phonemes(word.pronunciations[0]), None


def _speak_english(word: Word, random: np.random.Generator) -> tuple[str, Label | None]:
    syllables = word.pronunciations[0]
    if len(syllables) == 1:
        return english_phonemes(syllables), None
    stressed = stressed_syllables(syllables)[0]
    if random.random() < MISPLACED_SHARE:
        stressed = (stressed + int(random.integers(1, len(syllables)))) % len(syllables)
    return english_phonemes(syllables, stressed), Label(stressed in accepted_places(word, syllables), stressed)


# By text reader: eSpeak's accent, the words, and what gives a word's phonemes and its stress label.
DEMOS = {"en": ("en-us", ENGLISH, _speak_english), "tw": ("cmn", TAIWANESE, _speak_taiwanese)}
