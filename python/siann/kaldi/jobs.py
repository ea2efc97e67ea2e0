"""Feeding Kaldi's jobs, and gathering and checking what they wrote."""

import sys
from pathlib import Path

from siann.audio.source import SAMPLE_RATE, read_audio, wav_bytes
from siann.audio.windows import FRAME_SECONDS
from siann.errors import SiannError
from siann.files import read_text, write_json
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


def gather_features(data: Path, folder: Path) -> None:
    """Later steps need features for every utterance, so any failure here stops the stage."""
    parts = (part for part in folder.glob("feats.*.scp") if part.stem.removeprefix("feats.").isdecimal())
    features = {key: value for part in parts for key, value in read_values(part).items()}
    reconcile_with_logs("given features", data, features, folder.glob("log/mfcc.*.log"), folder / "failed.txt")
    if read_text(folder / "failed.txt"):
        raise SiannError(f"mend or remove the utterances listed in {folder / 'failed.txt'}")
    write_table(data / "feats.scp", features)
    lengths = (
        line.split() for line in run_kaldi("feat-to-len", f"scp:{data}/feats.scp", "ark,t:-").decode().splitlines()
    )
    write_table(data / "utt2dur", {key: round(int(frames) * FRAME_SECONDS + 0.02, 2) for key, frames in lengths})


def count_alignments(data: Path, folder: Path) -> None:
    import kaldi_native_io

    parts = " ".join(f"ali.{job + 1}.gz" for job in range(int(read_text(folder / "num_jobs"))))
    with kaldi_native_io.SequentialInt32VectorReader(f"ark:cd {folder} && gunzip -c {parts} |") as reader:
        aligned = {key for key, _ in reader}
    reconcile_with_logs("aligned", data, aligned, folder.glob("log/align.*.log"), folder / "failed.txt")
    write_json(folder / "counts.json", {"aligned": len(aligned), "utterances": len(read_values(data / "utt2spk"))})
