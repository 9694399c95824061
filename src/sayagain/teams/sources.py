"""Where a mission's turns come from: a transcript, a pipe, a growing file or a microphone."""

import codecs
import io
import math
import os
import queue
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from sayagain.audio.devices import Microphone
from sayagain.audio.files import named_as_audio
from sayagain.audio.streams import Chunk, file_chunks, is_stored
from sayagain.errors import AudioError
from sayagain.teams.errors import TeamsError, listed
from sayagain.teams.missions import Mission, key
from sayagain.teams.times import from_zero
from sayagain.teams.transcripts import SUFFIXES, parse
from sayagain.transcription.turns import Turn

_POLL_S = 0.1
_LONGEST_LINE = 2**20
_T = TypeVar("_T")


def is_recording(path: Path) -> bool:
    """By its name; or, where that tells nothing, by whether it can be decoded."""
    if (
        (named := named_as_audio(path))
        or path.suffix.lower() in SUFFIXES
        or not os.path.isfile(path)
    ):
        return named
    try:
        return next(file_chunks(path), None) is not None
    except AudioError:
        return False


def one_mission(missions: Sequence[Mission], name: str | None) -> Mission:
    found = [own for own in missions if name is None or key(own.name) == key(name)]
    if len(found) != 1:
        fault = f"there are {len(missions):,} missions" if found else f"there is no '{name}'"
        raise TeamsError(f"{fault}; give --mission one of {listed([m.name for m in missions])}")
    return found[0]


def arriving(file: io.BufferedReader, where: str, mission: str | None = None) -> Iterator[Turn]:
    """The turns of a transcript, each as soon as its line or cue is whole."""
    lines = parse(_lines(file, where), where)

    def turns(wanted: str | None) -> Iterator[Turn]:
        for line in lines:
            wanted = wanted or line.mission
            if key(line.mission) in ("", key(wanted)):
                yield line.turn
            elif mission is None:
                raise TeamsError(f"{where}: a second mission begins; name one with --mission")

    return from_zero(turns(mission))


def growing(path: Path, mission: str | None = None, idle_s: float = math.inf) -> Iterator[Turn]:
    """The same from a file that is being written. It ends once nothing is added for `idle_s`."""
    try:
        with path.open("rb", buffering=0) as file:
            yield from arriving(io.BufferedReader(_Tail(file, idle_s)), str(path), mission)
    except OSError as error:
        raise TeamsError(f"{path}: cannot read the file: {error.strerror}") from error


def unbroken(microphone: Microphone) -> Iterator[Chunk]:
    """Its sound until Ctrl-C. It is read on a thread, so none is lost while a turn is written."""
    waiting: queue.SimpleQueue[Chunk | None] = queue.SimpleQueue()

    def gather() -> None:
        for chunk in microphone:
            waiting.put(chunk)

    with ThreadPoolExecutor(1) as pool, microphone:
        reader = pool.submit(gather)
        reader.add_done_callback(lambda _: waiting.put(None))
        yield from until_interrupted(iter(waiting.get, None))
    reader.result()


def until_interrupted(items: Iterable[_T]) -> Iterator[_T]:
    """Ctrl-C while waiting for an item is their end."""
    with suppress(KeyboardInterrupt):
        yield from items


def _lines(file: io.BufferedReader, where: str) -> Iterator[str]:
    start = file.peek(2)
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig")
    try:
        while line := text.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE or "\0" in line:
                raise TeamsError(f"{where}: this is not a transcript with a turn on each line")
            yield line
    except UnicodeError as error:
        raise TeamsError(f"{where}: this is not UTF-8 text") from error


class _Tail(io.RawIOBase):
    """Waits at a file's end for more."""

    def __init__(self, file: io.FileIO, idle_s: float) -> None:
        self._file, self._idle_s, self._grew = file, idle_s, time.monotonic()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._file.readinto(buffer)):
            if time.monotonic() - self._grew >= self._idle_s or not is_stored(self._file):
                return 0
            now = os.stat(self._file.name)
            if now.st_size < self._file.tell() or not os.path.samestat(
                now, os.fstat(self._file.fileno())
            ):
                raise TeamsError(f"{self._file.name}: the file was replaced; it may only grow")
            time.sleep(_POLL_S)
        self._grew = time.monotonic()
        return count
