"""A program's options as a dataclass. Only numbers, booleans and listed words pass, so none can name a file."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

import msgspec

from siann.errors import SiannError

Options = TypeVar("Options")
# These have no bearing on what a program computes for us.
_IGNORED = ("verbose", "print-args", "allow-downsample", "allow-upsample", "num-threads")


def typed_options(kind: type[Options], options: Mapping[str, str], where: object) -> Options:
    """`options` are as `read_options` gives them."""
    values = {}
    for name, text in options.items():
        try:
            if name not in _IGNORED:
                field = _plain_fields(kind)[name]
                values[field.name] = msgspec.convert(_parse(text, field.default), field.type)
        except (KeyError, ValueError):
            raise SiannError(f"{where}: --{name}={text} is not supported, so this model cannot be imported") from None
    return kind(**values)


def option_names(kind: type) -> set[str]:
    return set(_plain_fields(kind))


def as_flags(options: object) -> list[str]:
    values = {name: getattr(options, field.name) for name, field in _plain_fields(type(options)).items()}
    return [
        f"--{name}={':'.join(map(str, value)) if isinstance(value, tuple) else str(value).lower()}"
        for name, value in values.items()
    ]


def _plain_fields(kind: Any) -> dict[str, Any]:
    plain = (field for field in fields(kind) if isinstance(field.default, int | float | str | tuple))
    return {field.name.replace("_", "-"): field for field in plain}


def _parse(text: str, default: object) -> object:
    if isinstance(default, bool):
        return {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}[text.lower()]
    if isinstance(default, tuple):
        return tuple(map(int, text.split(":")))
    return type(default)(text)  # type: ignore[call-arg]
