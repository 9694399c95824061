"""Cuts one speaker's sound into stretches of speech that the network can take at once."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.resample import RATE_HZ
from sayagain.signal.detectors import BLOCK, BLOCKS_PER_S, Neural
from sayagain.signal.tape import LEAD, Pulse, Tape

PAUSE_S = 1.0
"""Quiet that ends a turn."""

_LONGEST_S = 24.0
_EARLIEST_CUT_S = 8.0
_LULL = 5  # blocks


class Utterance(NamedTuple):
    start_s: float
    samples: Floats


class Cutter:
    def __init__(self) -> None:
        self._tape = Tape(Neural(), RATE_HZ)

    @property
    def settled_s(self) -> float:
        """No utterance that is still to come starts before this."""
        tape = self._tape
        return ((tape.pulses[0].start if tape.pulses else tape.now) - LEAD) / BLOCKS_PER_S

    def push(self, samples: Floats | None) -> Iterator[Utterance]:
        """Take in more samples, or None at the end."""
        tape = self._tape
        for _ in tape.push(None if samples is None else samples[None]):
            if tape.open and tape.quiet_s >= PAUSE_S:
                yield self._take(len(tape.pulses))
            elif tape.pulses and tape.length_s >= _LONGEST_S:
                yield self._take(self._cut())
        if samples is None and tape.open:
            yield self._take(len(tape.pulses))

    def _take(self, count: int) -> Utterance:
        tape = self._tape
        first, stop = tape.span(tape.pulses[:count])
        first = max(first, tape.oldest)
        tape.closed, tape.pulses = stop, tape.pulses[count:]
        return Utterance(first / BLOCKS_PER_S, tape.between(first, stop).mono())

    def _cut(self) -> int:
        """How many pulses lie before the longest pause. Without a pause, a lull is made one."""
        tape = self._tape
        pulses, earliest = tape.pulses, tape.pulses[0].start + round(_EARLIEST_CUT_S * BLOCKS_PER_S)
        gaps = [
            (after.start - before.stop, count)
            for count, (before, after) in enumerate(pairwise(pulses), 1)
            if before.stop >= earliest
        ]
        if gaps:
            return max(gaps)[1]
        last = pulses[-1]
        first = max(earliest, last.start + 1)
        energies = tape.between(first, last.stop).samples.reshape(-1, BLOCK).var(axis=1)
        at = first + int(np.convolve(energies, np.ones(_LULL), "valid").argmin()) + _LULL // 2
        pulses[-1:] = Pulse(last.start, at, last.peak), Pulse(at, last.stop, last.peak)
        return len(pulses) - 1
