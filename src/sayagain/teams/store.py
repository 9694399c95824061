"""A model's file: arrays and JSON in safetensors, with a format version and a checksum."""

import json
import os
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from sayagain.files import read_bytes
from sayagain.teams.errors import TeamsError
from sayagain.teams.files import MAX_BYTES, write
from sayagain.writing import File

FORMAT = 1

_MARK = "sayagain team model"


def check_free(path: File) -> None:
    """A model replaces nothing but a model."""
    try:
        if os.path.isfile(path) and os.path.getsize(path):
            with open(path, "rb") as file:
                if _MARK.encode() not in file.read(2**14):
                    raise TeamsError(f"{path}: this is not a team model; it was left as it is")
    except OSError as error:
        raise TeamsError(f"cannot write {path}: {error.strerror}") from error


def save(path: File, facts: Mapping[str, Any], parts: Mapping[str, Any]) -> None:
    """Each part is an array, or a dataclass of parts."""
    check_free(path)
    arrays = dict(pair for name, part in parts.items() for pair in _arrays(name, part))
    arrays["facts"] = np.frombuffer(json.dumps(facts).encode(), np.uint8)
    arrays[_MARK] = np.array([FORMAT, _checksum(arrays)])
    write(path, safetensors.numpy.save(arrays))


@contextmanager
def opened(path: File) -> Iterator[tuple[dict[str, Any], Callable[[str, Any], Any]]]:
    """The facts, and what builds a part from its name and type. A fault in using them is damage."""

    def part(name: str, kind: Any) -> Any:
        if isinstance(kind, type) and is_dataclass(kind):
            return kind(*(part(f"{name}.{own.name}", own.type) for own in fields(kind)))
        return arrays[name]

    data = read_bytes(Path(path), TeamsError, "model", MAX_BYTES)
    try:
        arrays = safetensors.numpy.load(data)
        version, checksum = arrays.pop(_MARK)[:2]
        if version > FORMAT:
            raise TeamsError(
                f"{path}: the model has format {version}, from a newer sayagain than this one, "
                f"which reads format {FORMAT}; upgrade sayagain"
            )
        if checksum != _checksum(arrays):
            raise ValueError("the checksum differs")
        yield json.loads(arrays["facts"].tobytes()), part
    except TeamsError:
        raise
    except (SafetensorError, LookupError, TypeError, ValueError) as error:
        raise TeamsError(
            f"{path}: this is not a team model, or it is damaged; `teams train` makes one"
        ) from error


def _arrays(name: str, part: Any) -> Iterator[tuple[str, np.ndarray]]:
    if is_dataclass(part):
        for own in fields(part):
            yield from _arrays(f"{name}.{own.name}", getattr(part, own.name))
    else:
        yield name, np.ascontiguousarray(part)


def _checksum(arrays: Mapping[str, np.ndarray]) -> int:
    checksum = 0
    for name in sorted(arrays):
        form = f"{name}{arrays[name].dtype}{arrays[name].shape}".encode()
        checksum = zlib.crc32(arrays[name].tobytes(), zlib.crc32(form, checksum))
    return checksum
