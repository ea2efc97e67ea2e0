"""The comparisons that apply the shipped models."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import kaldi_native_io
import numpy as np
from bench import PEERS, Bench, Row, Timing, ratio
from siann.audio.source import SAMPLE_RATE, Source, read_audio, wav_bytes
from siann.evaluation.kws.metrics import Curve
from siann.files import write_lines
from siann.kaldi.data import read_utterances, read_values
from siann.text.english import English
from siann.text.keyword_lists.keywords import read_keywords
from siann.training.kws.trials import commonest_words, truth_matrix

SPOT = "siann spot --model en --data data/test --keywords"
KALDI_PITCH = "compute-kaldi-pitch-feats --min-f0=60 --max-f0=600 scp:{}/wav.scp ark:pitch.ark"
GROSS_ERROR = 0.2
WORD_EDGE_DECIBELS = 35


def rows_of(timing: Timing) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(timing.output), delimiter="\t"))


def write_keywords(bench: Bench, count: int) -> list[str]:
    """The test speech's commonest words, then the training speech's."""
    commonest = [
        *commonest_words(bench.test, English(), count),
        *commonest_words([*bench.splits["train"], *bench.splits["test"]], English(), count),
    ]
    words = list(dict.fromkeys(keyword.text.lower() for keyword in commonest))
    words = [*words, *(f"{a} {b}" for a, b in zip(words, words[1:], strict=False))][:count]
    write_lines(bench.ours / f"keywords{count}", words)
    return words


def keywords(bench: Bench) -> Iterator[Row]:
    words, ids = write_keywords(bench, 20), [u.id for u in bench.test]
    truth = truth_matrix(read_keywords(words, English()), bench.test, English())

    def accuracy(timing: Timing) -> str:
        scores = np.full(truth.shape, -np.inf)
        for row in rows_of(timing):
            place = words.index(row["keyword"]), ids.index(row["utt"])
            scores[place] = max(scores[place], float(row["score"]))
        curve = Curve(scores, truth)
        return f"{curve.equal_error_rate():.1f} / {curve.recall(1, bench.test_seconds / 3600):.0f}"

    bench.run(f"siann spot --keywords taiwanese --all {bench.test[0].source.location}")
    with_near_misses, ours, peer = (
        bench.run(command)
        for command in (f"{SPOT} keywords20 --all", f"{SPOT} keywords20", f"{PEERS} spot data/test keywords20")
    )
    figures = f"equal error rate / recall at 1 false alarm, {truth.sum()} positives: "
    figures += f"{accuracy(with_near_misses)}; PocketSphinx {accuracy(peer)}"
    yield Row(
        "keyword search, 20 keywords",
        bench.speed(ours),
        f"PocketSphinx {bench.speed(peer)}",
        ratio(ours, peer),
        figures,
    )
    tonal = bench.run("siann spot --data data/test --keywords taiwanese")
    yield Row(
        "the same audio, `tw` model with tone",
        bench.speed(tonal),
        f"PocketSphinx {bench.speed(peer)}",
        ratio(tonal, peer),
        "",
    )


def scaling(bench: Bench) -> Iterator[Row]:
    for count in (20, 1000):
        write_keywords(bench, count)
    few, many = bench.run(f"{SPOT} keywords20"), bench.run(f"{SPOT} keywords1000")
    times = f"{many.seconds / few.seconds:.1f} × the time"
    yield Row("1,000 keywords against 20", f"{many.seconds:.1f} s", f"{few.seconds:.1f} s", times, "")
    one, two = (
        bench.run(f"siann spot --model en --data {bench.tenfold} --keywords keywords20 --nj {n}", cores=n)
        for n in (1, 2)
    )
    yield Row(
        "two jobs against one",
        f"{two.seconds:.1f} s",
        f"{one.seconds:.1f} s",
        ratio(two, one),
        "the same hits" if one.output == two.output else "OTHER HITS",
    )


def pitch(bench: Bench) -> Iterator[Row]:
    ids = [u.id for u in bench.test]
    bench.run(f"siann pitch {bench.test[0].source.location}")
    ours, praat = bench.run("siann pitch --data data/test"), bench.run(f"{PEERS} pitch data/test")
    kaldi = bench.run(KALDI_PITCH.format("data/test"))
    tracks: list[dict[str, list[tuple[float, float]]]] = [defaultdict(list), defaultdict(list)]
    for track, timing in zip(tracks, (ours, praat), strict=True):
        for row in rows_of(timing):
            track[row["utt"]].append((float(row["time"]), float(row["hz"])))
    with kaldi_native_io.SequentialFloatMatrixReader(f"ark:{bench.ours}/pitch.ark") as reader:
        tracks.append(
            {key: [(0.0125 + t / 100, hz) for t, hz in enumerate(matrix[:, 1].tolist())] for key, matrix in reader}
        )

    # With no laryngograph, a tracker is wrong on a frame that Praat calls voiced if the other two agree against it.
    ages, genders = (read_values(bench.corpus / "test" / name) for name in ("spk2age", "spk2gender"))
    errors = defaultdict(list)
    for key, utterance in zip(ids, bench.test, strict=True):
        times = [time for time, hz in tracks[1][key] if hz]
        a, b, c = (np.log(np.interp(times, *np.array(track[key]).T)) for track in tracks)
        group = (
            "children" if int(ages[utterance.speaker]) < 16 else {"m": "men", "f": "women"}[genders[utterance.speaker]]
        )
        errors[group].append([(abs(x - y) > GROSS_ERROR) & (abs(y - c) < GROSS_ERROR / 4) for x, y in ((a, b), (b, a))])
    rates = "; ".join(
        f"{group} {' / '.join(f'{rate:.2f}' for rate in 100 * np.hstack(wrong).mean(axis=1))}"
        for group, wrong in errors.items()
    )
    peers = f"Kaldi {bench.speed(kaldi)}; Praat {bench.speed(praat)}"
    yield Row(
        "pitch", bench.speed(ours), peers, ratio(ours, kaldi, praat), f"gross errors in %, ours / Praat's: {rates}"
    )
    ours, kaldi = bench.run(f"siann pitch --data {bench.tenfold}"), bench.run(KALDI_PITCH.format(bench.tenfold))
    yield Row(
        "pitch, ten times the audio", bench.speed(ours, 10), f"Kaldi {bench.speed(kaldi, 10)}", ratio(ours, kaldi), ""
    )


def alignment(bench: Bench) -> Iterator[Row]:
    bench.warm_up("siann align")
    ours, peer = bench.run("siann align --data data/test"), bench.run(f"{PEERS} align data/test")
    yield Row(
        "alignment, audio to CTM",
        bench.speed(ours),
        f"PocketSphinx {bench.speed(peer)}",
        ratio(ours, peer),
        _boundary_errors(bench),
    )


def _boundary_errors(bench: Bench) -> str:
    """Isolated words are cut to where their sound begins and ends, and joined, so that the boundaries are known."""
    if not bench.words:
        return ""
    words, joined, truth = read_utterances(bench.words), [], {}
    for first in range(0, len(words) - 3, 4):
        clips = []
        for word in words[first : first + 4]:
            samples = read_audio(word.source)
            power = (samples[: len(samples) // 160 * 160].reshape(-1, 160) ** 2).mean(axis=1)
            loud = np.flatnonzero(power > power.max() * 10 ** (-WORD_EDGE_DECIBELS / 10))
            clips.append(samples[loud[0] * 160 : (loud[-1] + 1) * 160])
        key, edges = words[first].id, 0.3 + np.cumsum([0, *map(len, clips)]) / SAMPLE_RATE
        samples, path = np.pad(np.concatenate(clips), 4800), bench.ours / f"{key}.wav"
        path.write_bytes(wav_bytes(samples + np.random.default_rng(0).normal(0, 3e-4, len(samples))))
        truth[key] = np.column_stack([edges[:-1], edges[1:]])
        joined.append(
            replace(
                words[first], source=Source(str(path)), text=" ".join(word.text for word in words[first : first + 4])
            )
        )
    bench.write("joined", joined)
    found = []
    for command in ("siann align --data data/joined", f"{PEERS} align data/joined"):
        spans = defaultdict(list)
        for key, _, start, length, *_ in map(str.split, bench.run(command).output.splitlines()):
            spans[key].append((float(start), float(start) + float(length)))
        found.append(spans)
    keys = [key for key in truth if all(len(spans[key]) == 4 for spans in found)]
    ours, peer = (1000 * np.mean([abs(spans[key] - truth[key]) for key in keys]) for spans in found)
    return f"mean error of {8 * len(keys)} word boundaries: {ours:.0f} ms; PocketSphinx {peer:.0f} ms"


def stress(bench: Bench) -> Iterator[Row]:
    bench.warm_up("siann stress")
    yield Row("stress, audio to verdicts", bench.speed(bench.run("siann stress --data data/test")), "", "", "")


def start_up(bench: Bench) -> Iterator[Row]:
    audio, text = bench.test[0].source.location, bench.test[0].text
    write_lines(bench.ours / "short", ["公園", "火車站"])
    for name, rest in {"stress": f'"{text}"', "align": f'"{text}"', "spot": "--keywords short", "pitch": ""}.items():
        timing = sorted(bench.run(f"siann {name} {audio} {rest}") for _ in range(5))[2]
        yield Row(f"one short file, `siann {name}`", f"{timing.seconds:.2f} s, {timing.megabytes:.0f} MB", "", "", "")
