"""Two small invented languages, one with tones and one with stress, in Greek letters and phones of their own."""

import numpy as np
from helpers import synthesise, write
from siann.audio.source import wav_bytes
from siann.corpora.espeak import Voice

# By letter: the lexicon's phone, and eSpeak's. Only case tells S from s.
CONSONANTS = {"π": ("P", "p"), "τ": ("T", "t"), "κ": ("K", "k"), "μ": ("M", "m"), "λ": ("L", "l")}
CONSONANTS |= {"σ": ("s", "s"), "ξ": ("S", "S"), "φ": ("F", "f")}
VOWELS = {"α": ("A:", "a"), "ι": ("I:", "i"), "υ": ("U:", "u"), "ω": ("O:", "o")}
CONTOURS = {1: "55", 3: "51", 6: "35"}
# A digit after a syllable is its tone, or 1 for stress.
TONAL = """
    πα1-τι3 πα6-τι3 κυ1-μω6-λα3 σι3-ξα1 φω6-κα6 λυ3-σω1-μι1 τα1-φυ6 μα3-κι6-πυ1 ξω1-λι1 κω3-τυ3-σα6 πι6-μυ3 λω6-φα1-ξι3
    συ1-πω3 τω3-λα6-κι1 φι1-σα3 μω1-ξυ6
""".split()  # noqa: SIM905
STRESSED = """
    πα1-τι0 κυ0-μω1-λα0 σι0-ξα1 φω1-κα0 λυ0-σω0-μι1 τα0-φυ1 μα1-κι0-πυ0 ξω1-λι0 κω0-τυ1-σα0 πι0-μυ1 λω1-φα0-ξι0 συ0-πω1
    τω0-λα0-κι1 φι1-σα0 μω0-ξυ1 κα1-λυ0
""".split()  # noqa: SIM905
VOICES = {"train": ("m1", "m2", "m3", "f1", "f2", "f3"), "dev": ("m5", "f5"), "test": ("m6", "f4")}


def spelling(word):
    """Tones are written as digits, and stress not at all."""
    return "".join(syllable[: 3 if word in TONAL else 2] for syllable in word.split("-"))


def lexicon(words, digits=True):
    def phones(word):
        return " ".join(f"{CONSONANTS[c][0]} {VOWELS[v][0]}{digit * digits}" for c, v, digit in word.split("-"))

    return "".join(f"{spelling(word)} {phones(word)}\n" for word in words)


def say(words, *, tonal, voice="m1", prosody=(150, 50, 70)):
    def sounds(consonant, vowel, digit):
        nucleus = f"'{VOWELS[vowel][1]}{CONTOURS[int(digit)]}" if tonal else "%'"[int(digit)] + VOWELS[vowel][1]
        return f"{CONSONANTS[consonant][1]}|{nucleus}"

    phonemes = " ".join((" " if tonal else "|").join(sounds(*s) for s in word.split("-")) for word in words)
    samples = np.pad(synthesise((phonemes, Voice(f"{'cmn' if tonal else 'it'}+{voice}", *prosody)))[0], 3000)
    return wav_bytes(0.7 * samples + np.random.default_rng(0).normal(0, 0.001, len(samples)))


def write_corpus(folder, words, each=18):
    """Folders of recordings with their transcripts, which have capitals and punctuation."""
    random = np.random.default_rng(0)
    for split, voices in VOICES.items():
        for voice, number in ((voice, number) for voice in voices for number in range(each)):
            spoken = random.choice(words, random.integers(1, 4), replace=False).tolist()
            prosody = random.integers((130, 40, 50), (175, 60, 80)).tolist()
            stem = folder / split / voice / f"{voice}-{number}"
            write(stem.with_suffix(".wav"), say(spoken, tonal=words is TONAL, voice=voice, prosody=prosody))
            write(stem.with_suffix(".txt"), ", ".join(map(spelling, spoken)).capitalize() + ".")
    return folder
