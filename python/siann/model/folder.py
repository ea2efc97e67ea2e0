"""Model folders: a few typed parts, and model.json with the format and each file's checksum."""

import hashlib
import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

from siann.errors import SiannError
from siann.files import StrPath, read_json, replacing, write_text
from siann.kaldi.hmm import Hmm
from siann.model.acoustic import Acoustic
from siann.model.front_end import FrontEnd
from siann.model.keyword_head import KeywordHead, ToneHead
from siann.model.storage import pack, unpack
from siann.model.stress_head import StressHead, TwoStage
from siann.text.inventory import Inventory

FORMAT = 2
SHIPPED = Path(__file__).parent.parent / "models"


class ModelFolder:
    """Every file is checked at once, and each part is read when first needed. `parts` names those that it has."""

    def __init__(self, model: StrPath) -> None:
        self.path = SHIPPED / model if model in ("en", "tw") else Path(model)
        if not (self.path / "model.json").is_file():
            raise SiannError(f"{model}: not a model; give en, tw or a folder that holds model.json")
        manifest = read_json(self.path / "model.json")
        if not isinstance(manifest, dict) or not isinstance(manifest.get("format"), int):
            raise self._damaged("model.json")
        if manifest["format"] > FORMAT:
            raise SiannError(
                f"{self.path}: has format {manifest['format']}, newer than this siann's {FORMAT}; upgrade siann"
            )
        if manifest.pop("checksum", None) != _manifest_checksum(manifest):
            raise self._damaged("model.json")
        self._files: dict[str, bytes] = {}
        for name, checksum in manifest["files"].items():
            path = self.path / name
            if path.name != name or not path.is_file() or _checksum(content := path.read_bytes()) != checksum:
                raise self._damaged(name)
            self._files[name] = content
        self._format_1 = None
        if manifest["format"] == 1:
            from siann.model.migration import Format1

            self._format_1 = Format1(manifest["settings"], self._files)
        self.parts: list[str] = self._format_1.parts if self._format_1 else manifest["parts"]

    @cached_property
    def front_end(self) -> FrontEnd:
        return self._read("front_end", *get_args(FrontEnd))

    @cached_property
    def acoustic(self) -> Acoustic:
        return self._read("acoustic", *get_args(Acoustic))

    @cached_property
    def hmm(self) -> Hmm:
        return self._read("hmm", Hmm)

    @cached_property
    def inventory(self) -> Inventory:
        return self._read("inventory", Inventory)

    @cached_property
    def kws(self) -> KeywordHead:
        remedy = f"run `siann calibrate --model {self.path} --data DIR NEW_FOLDER` on a little transcribed speech"
        return self._read("kws", KeywordHead, lack=f"has no keyword verifiers; {remedy}")

    @cached_property
    def stress(self) -> StressHead:
        lack = "has no stress classifier; use en, or the model folder of egs/stress_en"
        return self._read("stress", StressHead, lack=lack)

    # A recipe fits these two before the heads that they become part of, and keeps each in a folder by itself.
    @cached_property
    def tone(self) -> ToneHead:
        return self._read("tone", ToneHead)

    @cached_property
    def two_stage(self) -> TwoStage:
        return self._read("two_stage", TwoStage)

    def copy(self, target: Path, **new_parts: object) -> None:
        write_model(target, **{**{name: getattr(self, name) for name in self.parts}, **new_parts})

    def _read(
        self, name: str, *kinds: type, lack: str = "is not a whole model; give the one that a recipe ends with"
    ) -> Any:
        if name not in self.parts:
            raise SiannError(f"{self.path}: {lack}")
        try:
            return getattr(self._format_1, name)() if self._format_1 else unpack(name, kinds, self._files)
        except (LookupError, TypeError, ValueError) as error:
            remedy = "restore the model folder, or upgrade siann"
            raise SiannError(
                f"{self.path}: its part '{name}' is damaged or of a new kind ({error}); {remedy}"
            ) from None

    def _damaged(self, name: str) -> SiannError:
        return SiannError(f"{self.path / name}: missing, damaged or edited; restore the model folder, or make it again")


def write_model(folder: Path, **parts: object) -> None:
    """Each part goes by the name of its property in `ModelFolder`. model.json comes last, and makes it a model."""
    files = {name: content for key, part in parts.items() for name, content in pack(key, part).items()}
    for name, content in files.items():
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)
    manifest = {"format": FORMAT, "parts": list(parts), "files": {name: _checksum(files[name]) for name in files}}
    write_text(
        folder / "model.json", json.dumps({**manifest, "checksum": _manifest_checksum(manifest)}, indent=1) + "\n"
    )


def _manifest_checksum(manifest: Mapping[str, object]) -> str:
    return _checksum(json.dumps(manifest, sort_keys=True).encode())


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
