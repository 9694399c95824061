"""One stream from its first sample to its last: its clock, its faults, and its open utterance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.audio.streams import Chunk
from sayagain.decision import refused
from sayagain.errors import AudioError
from sayagain.listening.events import Event, Fault, Partial, Speech
from sayagain.listening.pressel import Pressed
from sayagain.listening.streaming import is_stale
from sayagain.listening.switches import Switches
from sayagain.listening.utterance import Heard, Patience, Utterance
from sayagain.result import Result
from sayagain.signal.crosstalk import is_leak
from sayagain.signal.detectors import BLOCKS_PER_S, Endpoints, make_detector
from sayagain.signal.tape import Tape
from sayagain.turn import Turn

DOZE_S = 0.16
"""While nobody speaks, sound is gathered for about so long: waking costs more than the work."""

_DEAD_S = 3.0, 30.0  # of zeros: at the start, and later, when a noise gate may be the cause
_AFTER_MUTE = 4  # quiet blocks that show that the machine's own voice has died away
_AFTER_HARM = 18  # and that what follows is not the rest of something half heard


@dataclass(frozen=True, kw_only=True)
class Manner:
    push_to_talk: bool
    endpoints: Endpoints
    partials: bool
    channel: int | None
    rivals: tuple[int, ...] = ()
    """Other users' channels."""


class Stream:
    def __init__(
        self,
        first: Chunk,
        manner: Manner,
        switches: Switches,
        next_turn: Callable[[], tuple[Turn, Patience]],
    ) -> None:
        self._manner, self._switches, self._next_turn = manner, switches, next_turn
        self._form = first.rate_hz, first.samples.shape[1]
        if manner.channel:
            Clip(first.samples.T).channel(max(manner.channel, *manner.rivals, 1))
        self.tape = Tape(make_detector(manner.endpoints), first.rate_hz, manner.channel)
        self._utterance: Utterance | None = None
        self._chunk, self._fed = first, 0
        self._waiting: list[Floats] = []
        self._lost_s = 0.0
        self._quiet, self._needed = _AFTER_HARM, 0
        self._stuck = False
        self._zeros, self._alive = 0, False
        self._shown = ""

    @property
    def fed_s(self) -> float:
        """Without what was lost."""
        return self._fed / self._form[0]

    def hear(self, chunk: Chunk | None) -> Iterator[Event]:
        if chunk is None or chunk.lost_s:
            yield from self._catch_up()
        if chunk is None:
            yield from self._push(None)
            if self._utterance:
                yield self._result(self._utterance, self._utterance.finish())
            return
        yield from self._take_in(chunk)
        self._waiting.append(chunk.samples.copy())
        if self._utterance or sum(map(len, self._waiting)) >= 0.8 * DOZE_S * chunk.rate_hz:
            yield from self._catch_up()

    def _catch_up(self) -> Iterator[Event]:
        waiting, self._waiting = self._waiting, []
        if waiting:
            yield from self._push(np.concatenate(waiting).T)

    def _push(self, samples: Floats | None) -> Iterator[Event]:
        for speaking in self.tape.push(samples):
            self._quiet = 0 if speaking else self._quiet + 1
            yield from self._step()

    def _take_in(self, chunk: Chunk) -> Iterator[Event]:
        if (chunk.rate_hz, chunk.samples.shape[1]) != self._form:
            raise AudioError("unsupported", "the rate or channel count changes in mid-stream")
        if chunk.lost_s:
            detail = f"{chunk.lost_s:.2f} s of sound was lost, because it was not read in time."
            yield Fault("overrun", detail, self._time(self.tape.now), self._manner.channel)
            yield from self._abandon("interrupted")
            self._lost_s += chunk.lost_s
            self._quiet, self._needed = 0, _AFTER_HARM
        self._chunk, self._fed = chunk, self._fed + len(chunk.samples)

    def _step(self) -> Iterator[Event]:
        tape, switches, at_s = self.tape, self._switches, self.tape.now / BLOCKS_PER_S
        heard_at = self._chunk.heard_at
        switches.advance(at_s, heard_at and heard_at - (self.fed_s - at_s))
        if self._is_newly_dead():
            detail = "The input gives only zeros; is the microphone muted, or the wrong one?"
            start = self._time(tape.now - self._zeros)
            yield Fault("only_zeros", detail, start, self._manner.channel)
        if switches.muted:
            self._needed = max(self._needed, _AFTER_MUTE)
            yield from self._abandon("interrupted")
            return
        pressing = self._manner.push_to_talk
        if self._needed and not pressing:
            self._needed *= self._quiet < self._needed
            tape.wipe()
            return
        self._stuck &= switches.pressed
        if not self._utterance:
            if not (switches.pressed and not self._stuck if pressing else tape.open):
                if pressing:
                    tape.trim()
                return
            kind = Pressed if pressing else Utterance
            self._utterance, self._shown = kind(tape, *self._next_turn(), self._manner.channel), ""
            yield Speech(self._time(self._utterance.start), self._manner.channel)
        yield from self._follow(self._utterance)

    def _follow(self, utterance: Utterance) -> Iterator[Event]:
        if isinstance(utterance, Pressed):
            held = self._switches.pressed
            utterance.released = None if held else utterance.released or self.tape.now
        if utterance.too_long:
            yield from self._abandon("too_long")
            self._needed = _AFTER_HARM
        elif heard := utterance.step():
            yield self._result(utterance, heard)
        elif self._manner.partials and (text := utterance.so_far()) and text != self._shown:
            self._shown = text
            yield Partial(text, self._time(self.tape.now), self._manner.channel)

    def _result(self, utterance: Utterance, heard: Heard) -> Result:
        attempt, channel = heard.attempt, self._manner.channel
        if attempt.result.accepted:
            leaked = channel and is_leak(heard.audio, channel, self._manner.rivals)
            if reason := "crosstalk" if leaked else "stale" if is_stale(self._chunk) else None:
                attempt = replace(attempt, result=refused(attempt.result, reason))
        result, offset_s = attempt.result, heard.first / BLOCKS_PER_S + self._lost_s

        def moved(start: float, end: float) -> dict[str, float]:
            return {"start": round(offset_s + start, 3), "end": round(offset_s + end, 3)}

        details = {k: replace(d, **moved(d.start, d.end)) for k, d in result.slot_details.items()}
        times = moved(result.start or 0, result.end or heard.audio.duration_s)
        result = utterance.turn.conclude(attempt, channel=channel, slot_details=details, **times)
        self._utterance = None
        self.tape.close()
        return result if result.accepted else result.holding(attempt.clip)

    def _abandon(self, reason: str) -> Iterator[Result]:
        """Whatever is open cannot be heard whole. A switch that is held must be pressed anew."""
        utterance, channel = self._utterance, self._manner.channel
        audio = utterance and utterance.recorded()
        self._utterance, self._stuck = None, self._stuck or utterance is not None
        self.tape.wipe()
        if utterance and audio:
            start, end = self._time(utterance.start), self._time(self.tape.now)
            result = refused(Result(status="rejected", start=start, end=end), reason)
            result = replace(result, channel=channel, next_state=utterance.turn.state)
            yield result.holding(audio.channel(channel) if channel else audio)

    def _is_newly_dead(self) -> bool:
        if np.count_nonzero(self.tape.block):
            self._zeros, self._alive = 0, True
            return False
        self._zeros += 1
        return self._zeros == round(_DEAD_S[self._alive] * BLOCKS_PER_S)

    def _time(self, block: int) -> float:
        return round(block / BLOCKS_PER_S + self._lost_s, 3)
