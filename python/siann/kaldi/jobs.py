"""Feeding Kaldi's jobs, and gathering and checking what they wrote."""

import sys
from collections.abc import Sequence
from pathlib import Path

from siann.audio.source import SAMPLE_RATE, read_audio, wav_bytes
from siann.audio.windows import FRAME_SECONDS
from siann.errors import SiannError
from siann.files import read_text, write_json, write_lines
from siann.kaldi.data import read_utterances, read_values, write_table
from siann.kaldi.data_tools import reconcile_with_logs
from siann.kaldi.options import read_options
from siann.kaldi.programs import run_kaldi


def write_wav_archive(data: Path, mfcc_config: Path) -> None:
    rate = int(float(read_options(mfcc_config).get("sample-frequency", SAMPLE_RATE)))
    for utterance in read_utterances(data, needs_text=False):
        try:
            wav = wav_bytes(read_audio(utterance.source, target_rate=rate), rate)
            sys.stdout.buffer.write(f"{utterance.id} ".encode() + wav)
        except SiannError as error:
            print(f"WARNING (siann) {utterance.id} {error}", file=sys.stderr)


def gather_features(data: Path, parts: Sequence[Path], logs: Sequence[Path], listing: Path) -> None:
    """Writes feats.scp, and lists the utterances that it lacks."""
    features = {key: value for part in parts for key, value in read_values(part).items()}
    reconcile_with_logs("given features", data, features, logs, listing)
    write_table(data / "feats.scp", features)


def write_lengths(data: Path, mfcc_config: Path, *, frames: bool, seconds: bool) -> None:
    shift = float(read_options(mfcc_config).get("frame-shift", 1000 * FRAME_SECONDS)) / 1000
    counts = count_frames(data / "feats.scp")
    write_lines(data / "frame_shift", [shift])
    if frames:
        write_table(data / "utt2num_frames", counts)
    if seconds:
        # The last window reaches past its frame's start, and what is left after it fills no frame.
        write_table(data / "utt2dur", {key: round(count * shift + 0.02, 2) for key, count in counts.items()})


def count_frames(feats_scp: Path) -> dict[str, int]:
    lines = run_kaldi("feat-to-len", f"scp:{feats_scp}", "ark,t:-").decode().splitlines()
    return {key: int(frames) for key, frames in map(str.split, lines)}


def count_alignments(data: Path, folder: Path) -> None:
    import kaldi_native_io

    parts = " ".join(f"ali.{job + 1}.gz" for job in range(int(read_text(folder / "num_jobs"))))
    with kaldi_native_io.SequentialInt32VectorReader(f"ark:cd {folder} && gunzip -c {parts} |") as reader:
        aligned = {key for key, _ in reader}
    reconcile_with_logs("aligned", data, aligned, folder.glob("log/align.*.log"), folder / "failed.txt")
    write_json(folder / "counts.json", {"aligned": len(aligned), "utterances": len(read_values(data / "utt2spk"))})
