"""Training the network, resumably, and exporting one ONNX file for each language."""

import math
import platform
import sys
import time
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from siann.errors import SiannError
from siann.files import replacing, write_json
from siann.training.network.augment import Clip, ClipMaker
from siann.training.network.examples import Examples
from siann.training.network.export import export
from siann.training.network.layers import Muon, Network
from siann.training.network.noise import read_noises

CHUNKS, CHUNK_FRAMES = 24, 256
PROSODY_WEIGHT = 0.5
LABEL_SMOOTHING = 0.03
MIN_STEPS = 30
SECONDS_BETWEEN_CHECKPOINTS = 30


class Batches(torch.utils.data.Dataset):
    """Batch n depends on n alone, so a resumed run sees what an unbroken one would have."""

    def __init__(self, corpora: Sequence[Examples], noises: Sequence[np.ndarray]) -> None:
        self._makers = [ClipMaker(examples, noises) for examples in corpora]

    def __getitem__(self, step: int) -> list[Clip]:
        random, chunks = np.random.default_rng(step), CHUNKS // len(self._makers)
        batch = []
        for maker in self._makers:
            clips: list[Clip] = []
            while sum(len(clip.states) for clip in clips) < chunks * CHUNK_FRAMES:
                clips.append(maker.clip(random))
            joined = (np.concatenate(arrays)[: chunks * CHUNK_FRAMES] for arrays in zip(*clips, strict=True))
            batch.append(Clip(*(array.reshape(chunks, CHUNK_FRAMES, *array.shape[1:]) for array in joined)))
        return batch


def train_network(
    example_folders: Sequence[Path],
    folder: Path,
    *,
    epochs: int,
    noise: Path | None,
    checkpoint: Path,
    needs_gpu: bool,
    jobs: int,
) -> None:
    if needs_gpu and not torch.cuda.is_available():
        raise SiannError(
            f"cmd.sh asks for a GPU, but PyTorch {torch.__version__} finds none that it can use on {platform.node()}; "
            "check cuda_cmd, and that the NVIDIA driver there is new enough for this PyTorch"
        )
    corpora = sorted(map(Examples, example_folders), key=lambda examples: examples.info.language)
    languages = {examples.info.language: examples.info for examples in corpora}
    if len(languages) < len(corpora):
        raise SiannError("--share-with must name a run of the other recipe; use --more-train for more of this language")
    steps = max(
        MIN_STEPS, math.ceil(epochs * sum(len(examples.frames) for examples in corpora) / (CHUNKS * CHUNK_FRAMES))
    )
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    # On the CPU, making a batch takes about a third of the time of learning from it, so the two share cores.
    workers = jobs - 1 if device.type == "cuda" else (jobs + 2) // 4
    torch.set_num_threads(1 if device.type == "cuda" else jobs)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.deterministic = True
    torch.manual_seed(0)

    network = Network(languages).to(device)
    inner = network.hidden_weights()
    outer = [weight for weight in network.parameters() if all(weight is not other for other in inner)]
    optimisers = [Muon(inner, lr=0.02, weight_decay=0.03), torch.optim.AdamW(outer, lr=0.003, weight_decay=0.01)]
    state_counts = {code: torch.ones(len(info.outputs), dtype=torch.float64) for code, info in languages.items()}
    parts = [network, *optimisers]

    noises = read_noises(noise) if noise else []
    heard = [*(info.digest for info in languages.values()), *map(zlib.crc32, map(bytes, noises))]
    identity = f"{steps} {heard} {network}"
    first = 0
    if checkpoint.exists() and (saved := torch.load(checkpoint, "cpu", weights_only=True))["identity"] == identity:
        first, state_counts = saved["step"], saved["counts"]
        for part, state in zip(parts, saved["parts"], strict=True):
            part.load_state_dict(state)  # type: ignore[attr-defined]
        print(f"  resuming at step {first} of {steps}", file=sys.stderr)

    loader = torch.utils.data.DataLoader(
        Batches(corpora, noises), batch_size=None, sampler=range(first, steps), num_workers=workers
    )
    last_save, losses = time.monotonic(), []
    for step, batch in enumerate(loader, first + 1):
        for optimiser in optimisers:
            # Warm up briefly, hold, then fall to nothing over the last 70 %.
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * min(
                1, step / 20, (1 - (step - 1) / steps) / 0.7
            )
            optimiser.zero_grad()
        hidden = network.encoder(torch.cat([clip.features for clip in batch]).to(device).transpose(1, 2))
        terms = []
        for code, clip, frames in zip(languages, batch, hidden.chunk(len(batch)), strict=True):
            terms += _losses(network.heads[code](frames), clip.states.to(device).long(), clip.classes.to(device))
            state_counts[code] += torch.bincount(clip.states.flatten().long(), minlength=len(state_counts[code]))
        torch.stack([term * (PROSODY_WEIGHT if i % 2 else 1) for i, term in enumerate(terms)]).sum().backward()
        for optimiser in optimisers:
            optimiser.step()
        losses.append([term.item() for term in terms])
        if step == steps or time.monotonic() - last_save > SECONDS_BETWEEN_CHECKPOINTS:
            with replacing(checkpoint) as scratch:
                states = [part.state_dict() for part in parts]  # type: ignore[attr-defined]
                torch.save({"identity": identity, "step": step, "counts": state_counts, "parts": states}, scratch)
            print(
                f"step {step} of {steps}: state and prosody losses {np.mean(losses, axis=0).round(3)}", file=sys.stderr
            )
            last_save, losses = time.monotonic(), []

    for code, examples in zip(languages, corpora, strict=True):
        export(network.cpu(), examples, state_counts[code], folder / f"{code}.onnx")
    write_json(folder / "trained.json", {code: info.digest for code, info in languages.items()})


def _losses(outputs: tuple[Tensor, Tensor], true_states: Tensor, true_classes: Tensor) -> list[Tensor]:
    states, prosody = outputs
    state_loss = nn.functional.cross_entropy(
        states.flatten(0, 1), true_states.flatten(), label_smoothing=LABEL_SMOOTHING
    )
    # A tone after sandhi may be one of several, so the loss asks only that some allowed class be likely.
    labelled = true_classes > 0
    allowed = (true_classes[labelled, None] >> torch.arange(prosody.shape[2], device=prosody.device)) & 1
    likely = prosody[labelled].log_softmax(1).masked_fill(allowed == 0, -1e9).logsumexp(1)
    return [state_loss, -likely.sum() / max(1, len(likely))]
