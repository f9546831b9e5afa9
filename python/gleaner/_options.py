"""Turns keyword options into the words of a command line."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike, fspath
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays

#: A flag is True or False, a list is a sequence, and `cull_param` is a mapping. None leaves an option out.
Option: TypeAlias = None | bool | int | float | str | PathLike[str] | Iterable[Any]

#: These decide how a scene is loaded, lit or held, so a single call cannot change them.
FIXED_AT_OPENING = frozenset(
    ["allow_files", "config", "device", "max_texture_size", "models", "textures", "tile", "validate"]
    + ["auto_exposure", "environment", "exposure", "haze", "tone_map"]
)
#: The program writes files or makes several runs for these. A script has the records and its own loops.
OF_THE_PROGRAM = frozenset(["against", "csv", "difference", "help", "html", "json", "models_csv", "sweep", "trace"])


@dataclass(frozen=True)
class Call:
    """What the native half is asked for."""

    words: list[str]
    shader: str | None
    buffers: dict[str, NDArray[np.uint32]]
    mask: NDArray[np.bool_] | None


def call_of(
    words: list[str], shader: str | None, buffers: Mapping[str, ArrayLike] | None, visible: ArrayLike | None
) -> Call:
    mask = None if visible is None else np.ascontiguousarray(visible)
    if mask is not None and (mask.dtype != np.bool_ or mask.ndim != 1):
        raise ValueError("visible must be a flat array of booleans, indexed by id")
    contents = {name: _arrays.words(name, values) for name, values in (buffers or {}).items()}
    return Call(words=words, shader=shader, buffers=contents, mask=mask)


def command_line(scene: str, options: Mapping[str, Option]) -> list[str]:
    words = []
    for name, value in options.items():
        if name in OF_THE_PROGRAM:
            raise ValueError(f"{name} is an option of the program only")
        flag = "--" + name.replace("_", "-")
        if isinstance(value, bool | np.bool_):
            words += [flag] if value else []
        elif value is not None:
            words += [f"{flag}={text}" for text in _texts(name, value)]
    return [*words, "--", scene]


def _texts(name: str, value: object) -> list[str]:
    """One for each time that the option is given."""
    if isinstance(value, Mapping):
        return [f"{key}={number}" for key, number in value.items()]
    parts = _flattened(value)
    if name == "allow_files" or not parts:
        return parts
    return [("x" if name == "size" else ",").join(parts)]


def _flattened(value: object) -> list[str]:
    if isinstance(value, str | PathLike):
        return [fspath(value)]
    if isinstance(value, Iterable):
        return [part for element in value for part in _flattened(element)]
    return [str(value)]
