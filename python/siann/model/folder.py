"""Model folders: JSON, NumPy, ONNX and TSV files, and model.json with the format and their checksums."""

import hashlib
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from siann.errors import SiannError
from siann.files import StrPath, read_json, replacing, write_json

FORMAT = 1
SHIPPED = Path(__file__).parent.parent / "models"
# Nested dictionaries of arrays, numbers and strings.
Arrays = dict[str, Any]


class ModelFolder:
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
        if manifest.pop("checksum", None) != _checksum(json.dumps(manifest, sort_keys=True).encode()):
            raise self._damaged("model.json")
        self.settings: dict[str, Any] = manifest["settings"]
        self.files: dict[str, bytes] = {}
        for name, checksum in manifest["files"].items():
            path = self.path / name
            if path.name != name or not path.is_file() or _checksum(content := path.read_bytes()) != checksum:
                raise self._damaged(name)
            self.files[name] = content

    def arrays(self, name: str) -> Arrays:
        nested: Arrays = {}
        try:
            with np.load(io.BytesIO(self.files[f"{name}.npz"]), allow_pickle=False) as archive:
                for key, array in archive.items():
                    *parents, leaf = key.split("/")
                    level = nested
                    for parent in parents:
                        level = level.setdefault(parent, {})
                    level[leaf] = array if array.ndim else array.item()
        except ValueError:
            raise self._damaged(f"{name}.npz") from None
        return nested

    def _damaged(self, name: str) -> SiannError:
        return SiannError(f"{self.path / name}: missing, damaged or edited; restore the model folder, or make it again")


def write_model(folder: Path, settings: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)
    manifest = {
        "format": FORMAT,
        "settings": settings,
        "files": {name: _checksum(data) for name, data in files.items()},
    }
    write_json(
        folder / "model.json", {**manifest, "checksum": _checksum(json.dumps(manifest, sort_keys=True).encode())}
    )


def pack_arrays(nested: Arrays) -> bytes:
    def flatten(level: Arrays, prefix: str) -> Arrays:
        parts = (flatten(v, f"{prefix}{k}/") if isinstance(v, dict) else {prefix + k: v} for k, v in level.items())
        return {key: value for part in parts for key, value in part.items()}

    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **flatten(nested, ""))
    return buffer.getvalue()


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
