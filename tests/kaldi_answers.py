"""Reading what Kaldi's programs compute, to compare ours with."""

import kaldi_native_io
import numpy as np
from siann import Aligner
from siann.audio.source import read_audio
from siann.kaldi.data import by_speaker, read_utterances


def read_archive(command, reader=kaldi_native_io.SequentialFloatMatrixReader):
    with reader(f"ark:{command} |") as archive:
        return {key: np.array(value) for key, value in archive}


def frame_agreement(model, data, alignments):
    """The share of frames with Kaldi's pdf, counting all of silence's as one."""
    aligner = Aligner(model)
    kaldi = read_archive(
        f"gunzip -c {alignments}/ali.*.gz | ali-to-pdf {alignments}/final.mdl ark:- ark:-",
        kaldi_native_io.SequentialInt32VectorReader,
    )
    pauses, step, same = aligner.model.phones.pause_pdfs, aligner.model.hmm.frames_per_arc, []
    for group in by_speaker(read_utterances(data)).values():
        results = aligner.align_speaker(
            [aligner.recording(read_audio(u.source), aligner.transcript(u.text)) for u in group]
        )
        same += [
            np.repeat(np.where(np.isin(kaldi[u.id], pauses), -1, kaldi[u.id]), step) == r.pdfs
            for u, r in zip(group, results, strict=True)
            if u.id in kaldi
        ]
    return np.concatenate(same).mean()
