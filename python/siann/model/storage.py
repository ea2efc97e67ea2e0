"""A part of a model as files: its dataclass as JSON, its arrays in one NumPy archive, and its attachments."""

import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from siann.files import Attachment


def pack(name: str, part: object) -> dict[str, bytes]:
    arrays: dict[str, Any] = {}
    files: dict[str, bytes] = {}

    def stand_in(value: Any) -> object:
        if isinstance(value, Attachment):
            files[value.name] = value.content
            return value.name
        if isinstance(value, np.ndarray):
            arrays[key := str(len(arrays))] = value
            return f"{name}.npz:{key}"
        return value.item()

    fields = msgspec.to_builtins(part, enc_hook=stand_in)
    if hasattr(part, "kind"):
        fields = {"kind": part.kind, **fields}
    if arrays:
        np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
        files[f"{name}.npz"] = buffer.getvalue()
    lines = (f' "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in fields.items())
    return {f"{name}.json": ("{\n" + ",\n".join(lines) + "\n}\n").encode(), **files}


def unpack(name: str, kinds: Sequence[Any], files: Mapping[str, bytes]) -> Any:
    """As whichever of the dataclasses `kinds` it is. Raises LookupError or ValueError if it is none."""
    fields = json.loads(files[f"{name}.json"])
    kind = {getattr(kind, "kind", None): kind for kind in kinds}[dict(fields).get("kind")]
    arrays = np.load(io.BytesIO(files[f"{name}.npz"]), allow_pickle=False) if f"{name}.npz" in files else {}

    def stood_for(wanted: type, reference: str) -> object:
        return Attachment(reference, files[reference]) if wanted is Attachment else arrays[reference.partition(":")[2]]

    return msgspec.convert(fields, kind, dec_hook=stood_for, str_keys=True)
