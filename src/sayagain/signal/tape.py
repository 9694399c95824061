"""A stream, cut into blocks on one fixed grid, and the pulses of speech in its open utterance."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.audio.resample import Resampler
from sayagain.signal.detectors import BLOCK, BLOCKS_PER_S, WARM_UP, Lamel

KEPT = 48  # blocks before an utterance: its lead, or what was said before a late press
LEAD, _TAIL = 12, 8  # blocks around the pulses, for weak consonants and a view of the background
_JOINED = 5  # blocks of quiet within a pulse
_SHORTEST = 2  # blocks of speech that open an utterance
_BATCH = 256  # blocks judged at once


@dataclass
class Pulse:
    """In blocks since the stream began."""

    start: int
    stop: int
    peak: float
    """The energy of its loudest block."""


class Tape:
    """It holds the open utterance and the moment before it, and nothing older."""

    def __init__(self, detector: Lamel, rate_hz: float, channel: int | None = None) -> None:
        self._detector = detector
        self._own = slice(channel - 1, channel) if channel else slice(None)
        self._resampler = Resampler(rate_hz)
        self._pending: list[Floats] = []
        self._warm = False
        self._blocks: deque[Floats] = deque()
        self.closed = 0
        """The block before which all speech belongs to earlier utterances."""
        self.now = 0
        """How many blocks have passed."""
        self.pulses: list[Pulse] = []
        self.held: int | None = None
        """A block from which everything is kept, speech or not."""

    @property
    def open(self) -> bool:
        """Whether there has been enough speech to call it an utterance."""
        return any(pulse.stop - pulse.start >= _SHORTEST for pulse in self.pulses)

    @property
    def quiet_s(self) -> float:
        return (self.now - self.pulses[-1].stop) / BLOCKS_PER_S

    @property
    def length_s(self) -> float:
        return (self.pulses[-1].stop - self.pulses[0].start) / BLOCKS_PER_S

    @property
    def block(self) -> Floats:
        """The newest, as (channels, samples), of the channels that are listened to."""
        return self._blocks[-1][self._own]

    @property
    def oldest(self) -> int:
        return self.now - len(self._blocks)

    def push(self, samples: Floats | None) -> Iterator[bool]:
        """Take in (channels, samples), or None at the end. Yields as each block is added."""
        self._pending += self._resampler.stream(samples)
        size = sum(piece.shape[1] for piece in self._pending)
        if not size or (samples is not None and size < BLOCK * (1 if self._warm else WARM_UP)):
            return
        joined = np.concatenate(self._pending, axis=1)
        if samples is None:
            joined = np.pad(joined, ((0, 0), (0, -size % BLOCK)))
        whole = joined.shape[1] // BLOCK * BLOCK
        self._pending, self._warm = [joined[:, whole:].copy()], True
        blocks = joined[:, :whole].reshape(len(joined), -1, BLOCK).swapaxes(0, 1)
        for first in range(0, len(blocks), _BATCH):
            batch = blocks[first : first + _BATCH].copy()
            mono = _loudest(batch[:, self._own])
            for block, heard, speaking in zip(batch, mono, self._detector.judge(mono), strict=True):
                self._add(block, float(heard @ heard) if speaking else None)
                yield speaking

    def span(self, pulses: list[Pulse]) -> tuple[int, int]:
        """The blocks of some pulses, with their margins."""
        before = (pulse.stop for pulse in self.pulses if pulse.stop <= pulses[0].start)
        after = (pulse.start for pulse in self.pulses if pulse.start >= pulses[-1].stop)
        first = max(pulses[0].start - LEAD, self.closed, *before)
        return first, min(pulses[-1].stop + _TAIL, self.now, *after)

    def between(self, first: int, stop: int) -> Clip:
        first = min(max(first, self.oldest), stop - 1)
        blocks = list(self._blocks)[first - self.oldest : stop - self.oldest]
        return Clip(np.concatenate(blocks, axis=1))

    def close(self) -> None:
        """End the utterance. No later one reaches back into its speech."""
        self.closed = self.pulses[-1].stop if self.pulses else self.closed
        self.pulses, self.held = [], None

    def wipe(self) -> None:
        """Forget everything up to now."""
        self.pulses, self.closed, self.held = [], self.now, None

    def trim(self) -> None:
        """Forget the speech that is more than a moment old."""
        self.pulses = [pulse for pulse in self.pulses if pulse.stop > self.now - KEPT]
        for pulse in self.pulses[:1]:
            pulse.start = max(pulse.start, self.now - KEPT)

    def _add(self, block: Floats, energy: float | None) -> None:
        self._blocks.append(block)
        self.now += 1
        last = self.pulses[-1] if self.pulses else None
        if energy is not None and last and self.now - last.stop <= _JOINED + 1:
            last.stop, last.peak = self.now, max(last.peak, energy)
        elif energy is not None:
            self.pulses.append(Pulse(self.now - 1, self.now, energy))
        elif last and self.now - last.stop > _JOINED and last.stop - last.start < _SHORTEST:
            self.pulses.pop()
        needed = self.pulses[0].start if self.pulses else self.now
        needed = needed if self.held is None else min(needed, self.held)
        while len(self._blocks) > self.now - needed + KEPT:
            self._blocks.popleft()


def _loudest(blocks: Floats) -> Floats:
    """One channel of each block, with no offset. A dead or flipped channel then costs nothing."""
    centred = blocks - blocks.mean(axis=2, keepdims=True)
    if centred.shape[1] == 1:
        return np.asarray(centred[:, 0])
    return np.asarray(centred[np.arange(len(blocks)), np.abs(centred).sum(axis=2).argmax(axis=1)])
