"""Push-to-talk: Power's pressel sets the endpoints, and the detector forgives a clumsy thumb."""

from collections.abc import Iterator

from sayagain.listening.utterance import Heard, Patience, Utterance
from sayagain.signal.detectors import BLOCKS_PER_S
from sayagain.signal.tape import KEPT, LEAD, Tape
from sayagain.turn import Turn

_QUIET = 6  # blocks after the release, and after speech that outlasts it
_EARLIEST = 31  # blocks by which a release may be early
_LATEST = KEPT - LEAD  # and a press late
_WITHIN = 10  # blocks of quiet across which speech before the press belongs to it
_SLACK = 5  # blocks before the press that count in any case
_HELD = 2  # times the longest command, for which the switch may be held


class Pressed(Utterance):
    """Never over while the switch is held, however long the pause."""

    def __init__(self, tape: Tape, turn: Turn, patience: Patience, channel: int | None) -> None:
        super().__init__(tape, turn, patience, channel)
        self._pressed = self.start = tape.now
        self.released: int | None = None
        for pulse in reversed(tape.pulses):
            if pulse.stop >= self.start - _WITHIN:
                self.start = max(pulse.start, self._pressed - _LATEST)
        self._shown_at = self.start
        tape.held = self._pressed

    @property
    def too_long(self) -> bool:
        return (self._tape.now - self.start) / BLOCKS_PER_S > _HELD * self._patience.longest_s

    @property
    def _stop(self) -> int:
        return self._tape.pulses[-1].stop if self._tape.pulses else self.start

    def step(self) -> Heard | None:
        if self.released is None:
            return None
        now = self._tape.now
        over = now >= min(max(self.released, self._stop) + _QUIET, self.released + _EARLIEST)
        return self.finish() if over else None

    def finish(self) -> Heard:
        """With the speech around the press; or, if that is rejected, without what came after."""
        return self._best_of(self._candidates())

    def _span(self) -> tuple[int, int]:
        late = self.start < self._pressed
        return max(self.start - (LEAD if late else _SLACK), self._tape.closed), self._tape.now

    def _candidates(self) -> Iterator[tuple[int, int]]:
        """Speech that runs on past both limits is someone else's, and may be cut off."""
        first, stop = self._span()
        yield first, stop
        if self.start == self._pressed - _LATEST and self._stop == stop and self.released:
            yield self._pressed - _SLACK, min(stop, self.released + _QUIET)
