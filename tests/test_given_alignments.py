"""CTMs and TextGrids from other tools, and their pairing with transcripts."""

import numpy as np
import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid
from siann import SiannError
from siann.acoustic.given import check_times, words_from_tiers
from siann.audio.source import Source
from siann.kaldi.data import Utterance, in_speaker_order, read_data_dir, read_utterances, write_data_dir
from siann.kaldi.timings import AlignmentFolder, Interval, Tiers, read_ctm
from siann.text.english import English
from siann.text.taiwanese import Taiwanese

SOUNDS = {"banana": "B AH0 N AE1 N AH0", "table": "T EY1 B AH0 L", "go": "G OW1", "tomato": "T AH0 M EY1 T OW2"}


def spoken(*words, start=0):
    """From `word` or `word: phones`. Each phone lasts 0.1 s, and `start` is in those."""
    tiers = Tiers([], [])
    for word in words:
        label, _, phones = word.partition(": ")
        first = start
        for phone in (phones or SOUNDS[label]).split():
            tiers.phones.append(Interval(start / 10, (start := start + 1) / 10, phone.rstrip("012")))
        tiers.words.append(Interval(first / 10, start / 10, label))
    return tiers


def save(path, speakers):
    grid = textgrid.Textgrid(0, 60)
    grid.addTier(textgrid.IntervalTier("gaps", [(50, 51, "untranscribed")], 0, 60))
    for speaker, tiers in speakers.items():
        for kind, tier in tiers._asdict().items():
            grid.addTier(textgrid.IntervalTier(f"{speaker} - {kind}" if speaker else kind, tier, 0, 60))
    grid.save(str(write(path, "")), "long_textgrid", True)


def save_ctms(folder, sides):
    for kind in Tiers._fields:
        rows = ((side, i) for side, tiers in sides.items() for i in getattr(tiers, kind))
        write(folder / f"{kind}.ctm", "".join(f"{s} {a} {b - a:.2f} {label} 0.93\n" for s, (a, b, label) in rows))


def labels(folder, utterance):
    return " ".join(word.label for word in folder.tiers(utterance).words)


def bounds(text, tiers, language=English):
    words = words_from_tiers(language().words(text), tiers, language())
    return [word.bounds if word.pronunciation else None for word in words]


def test_ctms_keyed_by_file_and_channel_survive_a_copy(tmp_path):
    write(tmp_path / "in/wav.scp", "left call.wav\nright call.wav\n")
    write(tmp_path / "in/reco2file_and_channel", "left call A\nright call B\n")
    write(tmp_path / "in/segments", "u1 left 1 3\nu2 right 1 3\n")
    write(tmp_path / "in/utt2spk", "u1 zoe\nu2 amy\n")
    save_ctms(tmp_path, {"call A": spoken("banana", start=15), "call 2": spoken("table", start=12)})
    write_data_dir(tmp_path / "out", in_speaker_order(read_utterances(tmp_path / "in", needs_text=False)))
    amy, zoe = read_utterances(tmp_path / "out", needs_text=False)
    assert (amy.source.channel, zoe.source.channel) == (2, 1)
    assert bounds("table", AlignmentFolder(tmp_path).tiers(amy)) == [(20, 30, 40, 50, 60, 70)]
    assert bounds("banana", AlignmentFolder(tmp_path).tiers(zoe)) == [(50, 60, 70, 80, 90, 100, 110)]


@given(st.lists(st.sampled_from(["r 1 0.5 1 a", "r A 2,5 1 b 0.9", "r 2 0 1 c", "r 1 nan 1 d", "r 1 1 -1 e", "r 1 2"])))
def test_every_ctm_line_is_kept_or_listed(tmp_path_factory, lines):
    path = write(tmp_path_factory.mktemp("ctm") / "words.ctm", "\r\n".join([";; remark", *lines]))
    if bad := [f"{path}:{number}" for number, line in enumerate(lines, 2) if line[-1] in "de2"]:
        with pytest.raises(SiannError) as error:
            read_ctm(path)
        assert [problem.where for problem in error.value.problems] == bad
    else:
        kept = [(channel, i.label) for (_, channel), own in read_ctm(path).items() for i in own]
        assert sorted(kept) == sorted(("2" if line[2] == "2" else "1", line.split()[4]) for line in lines)


@given(
    st.lists(
        st.tuples(st.sampled_from(["Wordsworth", "Anna Lee", "c"]), st.sampled_from(list(SOUNDS))),
        min_size=1,
        max_size=6,
    ),
    st.booleans(),
)
def test_every_speakers_words_are_found(tmp_path_factory, turns, are_named):
    folder, speakers = tmp_path_factory.mktemp("mfa"), {}
    for number, (speaker, word) in enumerate(turns):
        for whole, own in zip(
            speakers.setdefault(speaker, Tiers([], [])), spoken(word, start=10 * number), strict=True
        ):
            whole += own
    save(folder / "talk.TextGrid", speakers)
    alignments = AlignmentFolder(folder)
    for number, (speaker, word) in enumerate(turns):
        name = speaker.replace(" ", "_") if are_named else "someone"
        assert labels(alignments, Utterance("u", Source("", False, number, number + 1), word, name, "talk")) == word
    text = " ".join(word for _, word in turns)
    assert labels(alignments, Utterance("talk", Source(""), text, "c", "talk")) == text


def test_speakers_who_talk_at_once_are_kept_apart(tmp_path):
    save(tmp_path / "talk.TextGrid", {"amy": spoken("banana", "go"), "bob": spoken("table", start=1)})
    alignments = AlignmentFolder(tmp_path)
    for speaker in ("bob", "unnamed"):
        assert bounds("table", alignments.tiers(Utterance("talk", Source(""), "table", speaker, "talk")))[0][0] == 10
    with pytest.raises(SiannError, match="overlap"):
        bounds("banana table go", alignments.tiers(Utterance("talk", Source(""), "banana table go", "x", "talk")))


def test_textgrids_of_one_name_are_not_confused(tmp_path):
    save(tmp_path / "amy/day 1/take.TextGrid", {"": spoken("go")})
    save(tmp_path / "bob/day 1/take.textgrid", {"": spoken("table")})
    save(tmp_path / "bob/last.TextGrid", {"": spoken("go")})
    write(tmp_path / "wav.scp", "amy-day_1-take a\nbob-day_1-take b\nother c\ntake d\n")
    amy, bob, other, take = read_data_dir(tmp_path, needs_text=False)[0]
    alignments = AlignmentFolder(tmp_path)
    assert [labels(alignments, amy), labels(alignments, bob)] == ["go", "table"]
    lost = Utterance("amy-last", Source(""), "go", "amy", "amy-last")
    for utterance, reason in ((other, "other.TextGrid is not in"), (take, "several"), (lost, "has no alignment")):
        with pytest.raises(SiannError, match=reason):
            alignments.tiers(utterance)


@pytest.mark.parametrize(
    ("word", "phones", "nuclei"),
    [
        ("banana", "b ə n æ n ə", [(10, 20), (30, 40), (50, 60)]),
        ("thousand", "θ aw z n̩", [(10, 20), (30, 35)]),
        ("water", "w ɑː ɾ ɚ", [(10, 20), (30, 40)]),
        ("twenty", "tʷ ɛ ɾ̃ i", [(10, 20), (30, 40)]),
        ("human", "ç ʉː mʲ ə n", [(10, 20), (30, 40)]),
        ("else", "ɛ ɫ t s", [(0, 10)]),
    ],
)
def test_ipa_vowels_are_the_nuclei(word, phones, nuclei):
    (aligned,) = words_from_tiers(English().words(word), spoken(f"{word}: {phones}"), English())
    assert [(syllable.nucleus, syllable.nucleus_end) for syllable in aligned.syllables] == nuclei


@pytest.mark.parametrize(
    ("text", "words", "reason"),
    [
        ("go banana", ["go", "tomato"], "has 'tomato' at 0.20 s, where its transcript has 'banana'"),
        ("go", ["go", "table"], "after its transcript's end"),
        ("banana", ["banana: b @ n { n @"], "the phone '@'"),
        ("banana", ["banana: K IY T OW P UW"], "only 0 of its 1"),
        ("banana", ["banana: B N N AE N AH"], "only 0 of its 1"),
        ("go table banana", ["go"], "only 1 of its 3"),
    ],
)
def test_nothing_is_paired_by_count_alone(text, words, reason):
    with pytest.raises(SiannError, match=reason):
        bounds(text, spoken(*words))


def test_words_left_out_or_unknown_do_not_shift_the_others():
    tiers = spoken("[laughter]: spn", "go", "<unk>: spn", "table")
    assert bounds("banana go blorfle table tomato", tiers) == [None, (10, 20, 30), None, (40, 50, 60, 70, 80, 90), None]


def test_words_cut_in_other_ways():
    assert bounds("go table", spoken("go-table: G OW T EY B AH L")) == [(0, 10, 20), (20, 30, 40, 50, 60, 70)]
    assert bounds("John's", spoken("john: JH AA N", "'s: Z")) == [(0, 10, 20, 30, 40)]


@pytest.mark.parametrize("label", ["Tâi-pak", "tai5-pak4", "台北"])
def test_taiwanese_words_in_any_spelling(label):
    assert bounds("tai5-pak4", spoken(f"{label}: T A I P A -K"), Taiwanese) == [(0, 10, 20, 30, 40, 50, 60)]
    with pytest.raises(SiannError, match="where its transcript has"):
        bounds("tai5-lam5", spoken(f"{label}: t a i p a -k"), Taiwanese)


def test_times_must_be_those_of_the_audio():
    words = words_from_tiers(English().words("banana table"), spoken("banana", "table", start=2), English())

    def audio(stretch):
        speech = np.random.default_rng(0).normal(size=round(17600 * stretch))
        return np.pad(speech, round(3200 * stretch))

    check_times(words, audio(1))
    with pytest.raises(SiannError, match="ends at 1.30 s, and its audio at 0.75 s"):
        check_times(words, audio(0.5))
    with pytest.raises(SiannError, match="frame shift"):
        check_times(words, audio(3))
