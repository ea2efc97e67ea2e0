"""Finding and reading the option files that a model's features were made with."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from siann.audio.source import SAMPLE_RATE
from siann.errors import SiannError, note
from siann.kaldi.options import checked_options, read_options
from siann.kaldi.typed_options import option_names, typed_options
from siann.model.front_end import Fbank, KaldiFrontEnd, Mfcc, Pitch, PitchProcessing, PitchTracking, Plp
from siann.training.importing.layout import named_file, online_options, surroundings

KINDS: dict[str, type[KaldiFrontEnd]] = {"mfcc": Mfcc, "fbank": Fbank, "plp": Plp}
ANY_CONFIG = "--mfcc-config, --fbank-config or --plp-config"


@dataclass(frozen=True)
class Configs:
    """Option files, by the names that Kaldi's scripts give them."""

    mfcc: Path | None = None
    fbank: Path | None = None
    plp: Path | None = None
    pitch: Path | None = None
    online_pitch: Path | None = None
    pitch_postprocess: Path | None = None

    @property
    def spectral(self) -> dict[str, Path]:
        return {kind: path for kind in KINDS if (path := getattr(self, kind))}

    @property
    def has_pitch(self) -> bool:
        return bool(self.pitch or self.online_pitch or self.pitch_postprocess)

    def __str__(self) -> str:
        return " ".join(f"--{name.replace('_', '-')}-config {path}" for name, path in vars(self).items() if path)


def find_front_end(source: Path, dimension: int, given: Configs, *, is_gmm: bool) -> KaldiFrontEnd:
    """The one that makes the model's `dimension` features a frame. What is `given` is not looked for."""
    _check(given)
    fitting: dict[KaldiFrontEnd, Configs] = {}
    misfits: list[str] = []
    for configs in _candidates(source, given, is_gmm):
        try:
            front_end = _read(configs, dimension)
        except SiannError as error:
            if given.spectral:
                raise
            misfits.append(str(error))
            continue
        if front_end.dimension == dimension:
            fitting.setdefault(front_end, configs if front_end.pitch else Configs(**configs.spectral))
        else:
            misfits += [f"{path} makes {front_end.dimension}" for path in configs.spectral.values()]
    if not fitting:
        found = ", and ".join(dict.fromkeys(misfits)) or "no conf/ near it has options for features"
        raise SiannError(f"{source}: takes {dimension} features a frame, but {found}; give its own {ANY_CONFIG}")
    if len(fitting) > 1:
        choices = "".join(f"\n  {configs}" for configs in fitting.values())
        raise SiannError(f"{source}: several front ends fit it; give the one that it was trained with:{choices}")
    ((front_end, configs),) = fitting.items()
    checked_options(f"compute-{front_end.kind}-feats", configs.spectral[front_end.kind])
    if configs not in (given, Configs(**given.spectral)):
        note(source, f"its features are those of {configs}")
    if given.has_pitch and not front_end.pitch:
        note(source, "takes no pitch features, so the options for them are not used")
    if front_end.sample_frequency > SAMPLE_RATE:
        note(source, f"siann hears audio at {SAMPLE_RATE} Hz, so this model gets nothing above {SAMPLE_RATE // 2} Hz")
    return front_end


def read_front_end(kind: str, path: Path) -> KaldiFrontEnd:
    options = read_options(path)
    _take_frame_shift(options, path)
    return typed_options(KINDS[kind], options, path)


def stored_front_end(folder: Path) -> KaldiFrontEnd:
    """That of the features which steps/make_mfcc.sh wrote to the folder."""
    front_end, pitch = read_front_end("mfcc", folder / "mfcc.conf"), folder / "pitch.conf"
    return replace(front_end, pitch=_read_pitch(Configs(pitch=pitch))) if pitch.exists() else front_end


def _check(given: Configs) -> None:
    if len(given.spectral) > 1:
        raise SiannError(f"a model has one kind of features; give only one of {ANY_CONFIG}")
    if given.online_pitch and (given.pitch or given.pitch_postprocess):
        raise SiannError("--online-pitch-config holds all the options of its pitch; give no other pitch config with it")
    for path in vars(given).values():
        if path and not path.is_file():
            raise SiannError(f"{path}: no such file; give the options that the model's features were made with")


def _candidates(source: Path, given: Configs, is_gmm: bool) -> list[Configs]:
    if given.spectral:
        (path,) = given.spectral.values()
        return _with_pitch(given, path.parent, is_gmm)
    if (online := online_options(source)) is not None:
        return [_online_configs(source, online, given)]
    folder = _conf_folder(source)
    spectral = [replace(given, **{kind: path}) for kind, path in _spectral_files(folder)]
    return [configs for each in spectral for configs in _with_pitch(each, folder, is_gmm)]


def _conf_folder(source: Path) -> Path:
    """That of the model's own recipe, or else the working directory's."""
    folders = (top / "conf" for top in surroundings(source))
    nearest = next(filter(_spectral_files, folders), Path("conf"))
    return Path("conf") if nearest == Path("conf").absolute() else nearest


def _spectral_files(folder: Path) -> list[tuple[str, Path]]:
    return [(kind, path) for kind in KINDS for path in sorted(folder.glob(f"*{kind}*.conf"))]


def _online_configs(source: Path, online: Mapping[str, str], given: Configs) -> Configs:
    kind = online.get("feature-type", "mfcc")
    if kind not in KINDS or f"{kind}-config" not in online:
        raise SiannError(f"{source}/conf/online.conf: names no options for its features; give {ANY_CONFIG}")
    configs = replace(given, **{kind: named_file(source, online[f"{kind}-config"])})
    if "online-pitch-config" in online and not given.has_pitch:
        return replace(configs, online_pitch=named_file(source, online["online-pitch-config"]))
    return configs


def _with_pitch(configs: Configs, folder: Path, is_gmm: bool) -> list[Configs]:
    """With each file of pitch options in the folder. Stock recipes give online pitch only to networks."""
    if configs.pitch or configs.online_pitch:
        return [configs]
    offline, online = folder / "pitch.conf", folder / "online_pitch.conf"
    found = [replace(configs, pitch=offline)] if offline.is_file() else []
    if online.is_file() and not configs.pitch_postprocess and not (is_gmm and found):
        found.append(replace(configs, online_pitch=online))
    return found or [configs]


def _read(configs: Configs, dimension: int) -> KaldiFrontEnd:
    """With pitch only if the model takes more than the other features."""
    ((kind, path),) = configs.spectral.items()
    front_end = read_front_end(kind, path)
    if front_end.dimension >= dimension:
        return front_end
    with_pitch = replace(front_end, pitch=_read_pitch(configs))
    return with_pitch if with_pitch.dimension == dimension else front_end


def _read_pitch(configs: Configs) -> Pitch:
    path = configs.online_pitch or configs.pitch
    tracking = read_options(path) if path else {}
    tracking.pop("sample-frequency", None)
    _take_frame_shift(tracking, path)
    if configs.online_pitch:
        processing = {name: tracking.pop(name) for name in option_names(PitchProcessing) & tracking.keys()}
    else:
        processing = read_options(configs.pitch_postprocess) if configs.pitch_postprocess else {}
    return Pitch(
        typed_options(PitchTracking, tracking, path),
        typed_options(PitchProcessing, processing, configs.pitch_postprocess or path),
        is_online=bool(configs.online_pitch),
    )


def _take_frame_shift(options: dict[str, str], path: Path | None) -> None:
    if not re.fullmatch(r"10(\.0*)?", shift := options.pop("frame-shift", "10")):
        raise SiannError(f"{path}: --frame-shift={shift} is not supported; siann takes models of 10 ms frames")
