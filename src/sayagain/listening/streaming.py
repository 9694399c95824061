"""The ways in which chunks go in and events come out: by call, by iterator, and asynchronously."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from typing import TypeVar

import numpy as np

from sayagain.audio.resample import Resampler
from sayagain.audio.streams import Chunk, Samples, Unpacker, file_chunks
from sayagain.listening.events import Event

STALE_S = 2.0
"""A live command that could not be handed over so soon after it ended is rejected."""

Source = str | os.PathLike[str] | Iterable[Samples]

_T = TypeVar("_T")
_SLICE = 2**16  # samples of a large chunk that are handled at once


class Streaming(ABC):
    def __init__(self, sample_rate: float, channels: int) -> None:
        Resampler(sample_rate)  # refuses a rate that cannot be used
        self._format = sample_rate, channels
        self._unpack = Unpacker(*self._format)

    def feed(self, samples: Samples) -> list[Event]:
        """Take in a chunk of any size: 16-bit bytes, or (samples,) or (samples, channels)."""
        return list(self._events(samples))

    def finish(self) -> list[Event]:
        """End the stream, and with it any open utterance. The next chunk starts a new one."""
        events = list(self._events(None))
        self._restart()
        return events

    def listen(self, source: Source) -> Iterator[Event]:
        """The events of a whole stream: a `Microphone`, a file's path, or an iterable of chunks."""
        try:
            for samples in _chunks(source):
                yield from self._events(samples)
            yield from self._events(None)
        finally:
            self._restart()

    async def alisten(self, source: Source | AsyncIterable[Samples]) -> AsyncIterator[Event]:
        """The same, with the work done off the event loop."""
        chunks = source if isinstance(source, AsyncIterable) else _threaded(_chunks(source))
        try:
            async for samples in chunks:
                async for event in _threaded(self._events(samples)):
                    yield event
            async for event in _threaded(self._events(None)):
                yield event
        finally:
            self._restart()

    def _events(self, samples: Samples | None) -> Iterator[Event]:
        for chunk in [None] if samples is None else _slices(self._unpack(samples)):
            for _, event in self._hear(chunk):
                yield event

    def _restart(self) -> None:
        self._unpack = Unpacker(*self._format)

    @abstractmethod
    def _hear(self, chunk: Chunk | None) -> Iterator[tuple[int, Event]]:
        """Each event, with the block that settled it. None is the end of the stream."""


def is_stale(chunk: Chunk | None) -> bool:
    return bool(chunk and chunk.heard_at and time.monotonic() - chunk.heard_at > STALE_S)


def _chunks(source: Source) -> Iterator[Samples]:
    if isinstance(source, str | os.PathLike):
        return file_chunks(source)
    return iter([source] if isinstance(source, np.ndarray | bytes | Chunk) else source)


def _slices(chunk: Chunk) -> list[Chunk]:
    """So that a long recording is never copied whole."""
    if len(chunk.samples) <= _SLICE or chunk.heard_at or chunk.lost_s:
        return [chunk]
    starts = range(0, len(chunk.samples), _SLICE)
    return [Chunk(chunk.samples[at : at + _SLICE], chunk.rate_hz) for at in starts]


async def _threaded(items: Iterator[_T]) -> AsyncIterator[_T]:
    import asyncio

    while (item := await asyncio.to_thread(next, items, None)) is not None:
        yield item
