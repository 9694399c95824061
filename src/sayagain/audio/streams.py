"""Audio that arrives piece by piece: from a file of any length, from a pipe, or from the caller."""

import io
import os
import stat
import time
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sayagain.arrays import Floats
from sayagain.audio.clip import as_floats
from sayagain.audio.files import OnDamage, decode, read_error
from sayagain.audio.resample import MAX_CHANNELS
from sayagain.errors import AudioError

_CONTAINERS = (b"RIFF", b"RIFX", b"RF64", b"fLaC", b"OggS", b"\x1aE\xdf\xa3")
_READ = 2**16  # bytes at most; a pipe gives what it has
_WAITED_S = 0.005
_GATHERED_S = 1.0  # of a file, in each chunk


class Chunk(NamedTuple):
    samples: Floats
    """(samples, channels)"""
    rate_hz: float
    lost_s: float = 0.0
    """How much audio went missing just before it."""
    heard_at: float | None = None
    """`time.monotonic()` at its last sample, if it is live."""


Samples = Chunk | bytes | bytearray | memoryview | ArrayLike


class Unpacker:
    """Makes chunks of arrays, and of interleaved raw samples that may be cut anywhere."""

    def __init__(self, rate_hz: float, channels: int = 1, kind: str = "<i2") -> None:
        self._rate_hz, self._channels, self._kind = rate_hz, channels, np.dtype(kind)
        self._spare = b""

    def __call__(self, samples: Samples) -> Chunk:
        if isinstance(samples, Chunk):
            return samples
        if isinstance(samples, bytes | bytearray | memoryview):
            data = self._spare + bytes(samples)
            whole = len(data) - len(data) % (self._kind.itemsize * self._channels)
            self._spare = data[whole:]
            samples = np.frombuffer(data[:whole], self._kind).reshape(-1, self._channels)
        array = np.asarray(samples)
        array = array[:, None] if array.ndim == 1 else array
        if array.dtype.kind not in "iuf" or array.ndim != 2 or array.shape[1] > MAX_CHANNELS:
            raise AudioError(
                "unreadable",
                f"a chunk must be bytes, or numbers as (samples,) or (samples, channels) with up "
                f"to {MAX_CHANNELS} channels; not {array.dtype} of shape {array.shape}",
            )
        return Chunk(as_floats(array) if array.size else array.astype(np.float32), self._rate_hz)


def file_chunks(path: str | os.PathLike[str], on_damage: OnDamage | None = None) -> Iterator[Chunk]:
    try:
        with open(path, "rb") as file:
            pieces: list[Floats] = []
            size = 0
            for piece, rate_hz in decode(file, on_damage):
                pieces.append(piece)
                if (size := size + piece.shape[1]) >= _GATHERED_S * rate_hz:
                    yield Chunk(np.hstack(pieces).T, rate_hz)
                    pieces, size = [], 0
            if pieces:
                yield Chunk(np.hstack(pieces).T, rate_hz)
    except OSError as error:
        raise read_error(error) from error


def pipe_chunks(pipe: io.BufferedReader, unpack: Unpacker) -> Iterator[Chunk]:
    """Raw samples; unless they start as a recording does, which then gives its own format."""
    if pipe.peek(4).startswith(_CONTAINERS):
        chunks = (Chunk(piece.T, rate_hz) for piece, rate_hz in decode(_Unbuffered(pipe)))
    else:
        chunks = (unpack(data) for data in iter(partial(pipe.read1, _READ), b""))
    return chunks if is_stored(pipe) else _clocked(chunks)


def is_stored(file: io.IOBase) -> bool:
    """False for a pipe. On Windows even a pipe says that it is `seekable`."""
    return stat.S_ISREG(os.fstat(file.fileno()).st_mode)


def _clocked(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """A pipe may be live. A chunk that had to be waited for is fresh; the others follow on from it.

    A recording that is poured in runs ahead of the clock, and so is never late.
    """
    due = asked = time.monotonic()
    for chunk in chunks:
        length_s, now = len(chunk.samples) / chunk.rate_hz, time.monotonic()
        due += length_s
        if now - asked > _WAITED_S:
            due = now if now - asked > length_s / 2 else max(due, now)
        yield chunk._replace(heard_at=due)
        asked = time.monotonic()


class _Unbuffered:
    """Never waits for more than has arrived."""

    def __init__(self, pipe: io.BufferedReader) -> None:
        self.read = pipe.read1
