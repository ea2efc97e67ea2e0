import http.server
import io
import json
import os
import tarfile
import threading
from pathlib import Path

import numpy as np
import pytest
from helpers import voiced, write
from hypothesis import given
from hypothesis import strategies as st
from siann import SiannError
from siann.audio.source import wav_bytes
from siann.corpora.download import download_corpus
from siann.corpora.layouts import load_corpus
from siann.corpora.prepare import prepare_corpus
from siann.kaldi.data import read_utterances
from siann.text.taiwanese import Taiwanese


def load(folder):
    corpus = load_corpus(str(folder), None, folder)
    return corpus, [u for split in corpus.splits.values() for u in split]


def test_speechocean_with_either_ending(tmp_path):
    scores = {}
    for split, speakers in (("train", "12345"), ("test", "6")):
        write(tmp_path / split / "wav.scp", "".join(f"{s}0\tWAVE/S{s}/{s}0.WAV\n" for s in speakers))
        write(tmp_path / split / "text", "".join(f"{s}0\tA TABLE\n" for s in speakers))
        write(tmp_path / split / "utt2spk", "".join(f"{s}0 {s}\n" for s in speakers))
        for s in speakers:
            write(tmp_path / f"WAVE/S{s}/{s}0.{'WAV' if s < '4' else 'opus'}", "")
            scores[f"{s}0"] = {"words": [{"stress": 10}, {"stress": 5}]}
    write(tmp_path / "resource/scores.json", json.dumps(scores))
    corpus, utterances = load(tmp_path)
    assert {name: len(split) for name, split in corpus.splits.items()} == {"train": 4, "dev": 1, "test": 1}
    assert all(os.path.exists(u.source.location) for u in utterances)  # noqa: PTH110
    assert [corpus.labels["60", index].is_correct for index in (0, 1)] == [True, False]


def test_place_names_split_by_name(tmp_path):
    names = [f"{initial}a-lōo" for initial in "ptkmnlhsbg"]
    texts = [
        *names,
        *(name.upper().replace("-", " ") for name in names),
        "Khe/Khue-té",
        "Tâi-pak (Báng-kah)",
        "Ke-lâng",
    ]
    write(
        tmp_path / "public/1/bunji/KipTehomiaData.csv",
        "\ufeff臺灣台語_羅馬字,音檔\n" + "".join(f"{t},{i}_名.mp3\n" for i, t in enumerate(texts)),
    )
    for i in range(len(texts) - 1):
        write(tmp_path / f"public/1/imtong/{i}_名.opus", "")
    corpus, utterances = load(tmp_path)
    assert len(utterances) == 21 and [problem.where[-2:] for problem in corpus.left_out] == ["23", "24"]
    assert sum(len({u.text[:2].lower() for u in split}) for split in corpus.splits.values()) == 11


def test_common_voice_is_split_by_speaker_and_keeps_every_reading(tmp_path):
    sentences = {
        "喙（chhùi）": "tshui3",
        "七堵（Tshit-tóo | Chhit-tó͘）": "tshit4-too2",
        "雞母（ke-bó | kue-bú）": "ke1/kue1-bo2/bu2",
    }
    rows = [f"speaker{i % 10}\t{i}.mp3\t{sentence}" for i, sentence in enumerate([*sentences] * 7)]
    write(tmp_path / "cv/validated.tsv", "\n".join(["client_id\tpath\tsentence", *rows]))
    # A release holds more clips that are not validated than clips that are.
    for i in range(50):
        write(tmp_path / f"cv/clips/{i}.mp3", wav_bytes(voiced([150] * 3200)))
    options = {"more_train": [], "unseen": None, "labels": None, "users": None, "jobs": 1}
    prepare_corpus(str(tmp_path / "cv"), Taiwanese(), tmp_path / "data", **options)
    splits = [read_utterances(tmp_path / "data" / name) for name in ("train", "dev", "test")]
    assert sorted(u.text for split in splits for u in split) == sorted([*sentences.values()] * 7)
    assert [len({u.speaker for u in split}) for split in splits] == [8, 1, 1]
    assert (tmp_path / "data/left_out.txt").read_text().count("no row uses this file") == 29
    with pytest.raises(SiannError, match="already exists"):
        prepare_corpus(str(tmp_path / "cv"), Taiwanese(), tmp_path / "data", **options)


def test_suisiann(tmp_path):
    write(
        tmp_path / "SuiSiann.csv",
        "音檔,漢字,羅馬字\n" + "".join(f'ImTong/SuiSiann_{i}.wav,好,"{c}ó, hó."\n' for i, c in enumerate("hkpt")),
    )
    for i in range(4):
        write(tmp_path / f"ImTong/SuiSiann_{i}.wav", "")
    assert sorted(u.text for u in load(tmp_path)[1]) == ["hó, hó.", "kó, hó.", "pó, hó.", "tó, hó."]


def layout(kind, folder, numbers):
    """Lists a recording for each number, and returns where the recordings belong."""
    if kind == "speechocean762":
        write(folder / "resource/scores.json", "{}")
        for split, listed in (("train", numbers[1:]), ("test", numbers[:1])):
            write(folder / split / "wav.scp", "".join(f"{split}{i} WAVE/{n}.WAV\n" for i, n in enumerate(listed)))
            write(folder / split / "text", "".join(f"{split}{i} ONE\n" for i in range(len(listed))))
        return folder / "WAVE"
    table, header, audio = {
        "common_voice": ("validated.tsv", "client_id\tpath\tsentence", "clips"),
        "suisiann": ("SuiSiann.csv", "漢字,音檔,羅馬字", "ImTong"),
        "tw_placenames": ("public/1/bunji/KipTehomiaData.csv", "序號,音檔,臺灣台語_羅馬字", "public/1/imtong"),
    }[kind]
    rows = [(f"s{n}", f"{n}.mp3", '"' * (n % 2) + "ptkmnlhsb"[n] + "a" + '"' * (n % 2 == 0)) for n in numbers]
    write(folder / table, "\n".join([header, *map(("\t" if "\t" in header else ",").join, rows)]))
    return folder / audio


@given(
    st.sampled_from(["speechocean762", "common_voice", "suisiann", "tw_placenames"]),
    st.lists(st.integers(4, 8), max_size=6),
    st.sets(st.tuples(st.sampled_from(["", "x/", "y/"]), st.sampled_from("45678"), st.sampled_from([".mp3", ".AIFF"]))),
)
def test_a_published_corpus_accounts_for_every_row_and_file(tmp_path_factory, kind, numbers, files):
    folder, numbers = tmp_path_factory.mktemp("corpus"), [0, 1, 2, 3, *numbers]
    audio = layout(kind, folder, numbers)
    paths = [write(audio / "".join(name), "") for name in [*files, *(f"{n}.opus" for n in range(4))]]
    corpus, utterances = load(folder)
    assert corpus.kind == kind and len(utterances) >= 4
    assert len({u.audio_where or u.where for u in utterances} | {p.where for p in corpus.left_out}) == len(numbers)
    assert len(utterances) + len(corpus.left_out) == len(numbers)
    assert sorted(map(Path, [u.source.location for u in utterances] + [p.where for p in corpus.unused])) == sorted(
        paths
    )


def archive(name, content, *special):
    """Each of `special` is a name, a kind and a link's target, and comes before the file."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for fields in special:
            member = tarfile.TarInfo()
            member.name, member.type, member.linkname = fields
            tar.addfile(member)
        member = tarfile.TarInfo(name)
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture
def server():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            first = int(self.headers.get("Range", "bytes=0-")[6:-1])
            served.starts.append(first)
            self.send_response(206 if first else 200)
            self.send_header("Content-Length", len(served.body) - first)
            self.end_headers()
            self.wfile.write(served.body[first : served.cut])

    served = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    served.starts, served.cut, served.url = [], None, f"http://127.0.0.1:{served.server_port}/corpus.tar.gz"
    threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
    yield served
    served.shutdown()
    served.server_close()


def test_a_broken_download_resumes(server, tmp_path):
    content = os.urandom(9000)
    server.body, server.cut = archive("corpus/a", content), 4000
    with pytest.raises(SiannError, match="resume"):
        download_corpus(server.url, tmp_path / "corpus")
    assert not (tmp_path / "corpus").exists()
    server.cut = None
    assert (download_corpus(server.url, tmp_path / "corpus") / "a").read_bytes() == content
    assert server.starts == [0, 4000]


@pytest.mark.parametrize("fault", ["escapes", "damaged"])
def test_a_bad_archive_leaves_nothing(server, tmp_path, fault):
    server.body = bytearray(archive("../outside" if fault == "escapes" else "corpus/a", os.urandom(9000)))
    server.body[5000] ^= fault == "damaged"
    with pytest.raises(SiannError, match="damaged or unsafe"):
        download_corpus(server.url, tmp_path / "downloads/corpus")
    assert [path.name for path in tmp_path.rglob("*")] == ["downloads"]


@pytest.mark.parametrize(
    "special",
    [
        [("corpus/link", tarfile.SYMTYPE, "../..")],
        [("corpus/out", tarfile.SYMTYPE, "up/.."), ("corpus/up", tarfile.SYMTYPE, "..")],
        [("corpus/link", tarfile.LNKTYPE, "../corpus.tar.gz.part")],
        [("corpus/pipe", tarfile.FIFOTYPE, "")],
    ],
)
def test_links_that_lead_out_and_special_files_are_refused(server, tmp_path, special):
    server.body = archive("corpus/a", b"one", *special)
    with pytest.raises(SiannError, match="damaged or unsafe"):
        download_corpus(server.url, tmp_path / "corpus")
    assert not list(tmp_path.iterdir())


def test_unpacking_needs_no_filter_of_tarfiles(server, tmp_path, monkeypatch):
    for name in ("extract", "extractall"):
        monkeypatch.delattr(tarfile.TarFile, name)
    server.body = archive("corpus/a", b"one", ("corpus/link", tarfile.SYMTYPE, "a"))
    assert (download_corpus(server.url, tmp_path / "corpus") / "link").read_bytes() == b"one"


def test_speech_of_another_split_is_not_trained_on(tmp_path):
    for name, hz in {"train/a": 100, "train/b": 150, "train/c": 200, "valid/d": 250, "test/copy": 150}.items():
        write(tmp_path / f"corpus/{name}.wav", wav_bytes(voiced(np.full(8000, hz))))
        write(tmp_path / f"corpus/{name}.txt", "公園")
    options = {"more_train": [], "unseen": None, "labels": None}
    prepare_corpus(str(tmp_path / "corpus"), Taiwanese(), tmp_path / "data", **options, users=None, jobs=1)
    ids = {split: [u.id for u in read_utterances(tmp_path / "data" / split)] for split in ("train", "dev", "test")}
    assert ids == {"train": ["a", "c"], "dev": ["d"], "test": ["copy"]}
    assert "'b' is also in test" in (tmp_path / "data/left_out.txt").read_text()
