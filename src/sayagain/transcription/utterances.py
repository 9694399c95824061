"""Cuts one speaker's sound into stretches of speech that the network can take at once."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.resample import RATE_HZ
from sayagain.signal.detectors import BLOCK, BLOCKS_PER_S, Neural
from sayagain.signal.tape import LEAD, Tape
from sayagain.transcription.turns import Word

_TURN_PAUSE_S = 0.8
_PAUSE_S = 2.0  # turns that are any closer are heard together, as context saves errors
_LONGEST = round(25 * BLOCKS_PER_S)
_EARLIEST_CUT = round(10 * BLOCKS_PER_S)
_LULL = np.hanning(21)  # blocks
_LATE = 3  # blocks by which the detector follows the start of speech


class Utterance(NamedTuple):
    """Times are in seconds from the stream's start."""

    start: float
    samples: Floats
    pauses: list[tuple[float, float]]
    """Those between turns."""

    def turns(self, words: list[Word]) -> Iterator[tuple[Word, ...]]:
        """Words that were timed within the samples, in the stream's time, turn by turn."""
        middles = [(start + end) / 2 - self.start for start, end in self.pauses]
        edges = [self.start, *(time for pause in self.pauses for time in pause), np.inf]
        for number, own in groupby(words, lambda word: bisect(middles, word.end)):
            first, last = edges[2 * number : 2 * number + 2]
            yield tuple(
                Word(text, *(round(min(max(self.start + time, first), last), 2) for time in times))
                for text, *times in own
            )


class Cutter:
    def __init__(self) -> None:
        self._tape = Tape(Neural(), RATE_HZ)

    @property
    def settled_s(self) -> float:
        """No utterance that is still to come starts before this."""
        return self._first / BLOCKS_PER_S

    @property
    def _first(self) -> int:
        tape = self._tape
        if tape.held is not None:  # it goes on from a cut
            return tape.held
        start = tape.pulses[0].start if tape.pulses else tape.now
        return max(start - LEAD, tape.closed, tape.oldest)

    def push(self, samples: Floats | None) -> Iterator[Utterance]:
        """Take in more samples, or None at the end."""
        tape = self._tape
        for _ in tape.push(None if samples is None else samples[None]):
            if tape.open and tape.quiet_s >= _PAUSE_S:
                yield self._take(tape.span(tape.pulses)[1])
            elif tape.open and tape.pulses[-1].stop - self._first >= _LONGEST:
                yield self._take(self._lull())
        if samples is None and tape.open:
            yield self._take(tape.span(tape.pulses)[1])

    def _take(self, stop: int) -> Utterance:
        tape, first = self._tape, self._first
        pauses = [
            (before.stop / BLOCKS_PER_S, (after.start - _LATE) / BLOCKS_PER_S)
            for before, after in pairwise(tape.pulses)
            if after.start < stop and after.start - before.stop >= _TURN_PAUSE_S * BLOCKS_PER_S
        ]
        utterance = Utterance(first / BLOCKS_PER_S, tape.between(first, stop).mono(), pauses)
        tape.pulses = [replace(p, start=max(p.start, stop)) for p in tape.pulses if p.stop > stop]
        tape.closed, tape.held = stop, stop if tape.open else None
        return utterance

    def _lull(self) -> int:
        """The quietest moment, in speech that has gone on too long."""
        first = self._first + _EARLIEST_CUT
        samples = self._tape.between(first, self._tape.now).samples
        loudness = np.convolve(samples.reshape(-1, BLOCK).std(axis=1), _LULL, "valid")
        return first + int(loudness.argmin()) + len(_LULL) // 2
