"""Hands-free endpoints: the detector finds a pause, and the grammar says how long to wait."""

from collections.abc import Iterator
from typing import NamedTuple

from sayagain.audio.clip import Clip
from sayagain.engines.effort import hurried
from sayagain.grammar.words import plain
from sayagain.signal.detectors import BLOCKS_PER_S
from sayagain.signal.tape import Pulse, Tape
from sayagain.turn import Attempt, Turn

_QUICK_S = 0.19  # of quiet, before the speech so far is recognised
_TRAILING = 0.35  # of the pause is waited for words that could change nothing
_HOPELESS = 0.5  # of the pause is waited after speech that begins no command
_AFTER_WAKE_S = 3.0
_RIVAL = 0.05  # the confidence of an alternative whose going on is worth waiting for
_TALK_S = 1.5  # speech so long that begins no command is not heard again until it ends
_PARTIAL_BLOCKS = 25
_WEAK = 10 ** (-15 / 10)  # of the loudest pulse
_CLICK_BLOCKS, _BLIP_BLOCKS, _FADING_BLOCKS = 3, 12, 18
_SURE = 0.9


class Patience(NamedTuple):
    pause_s: float = 1.2
    longest_s: float = 20.0


class Heard(NamedTuple):
    attempt: Attempt
    audio: Clip
    """With all its channels."""
    first: int
    """The block at which it starts."""


class Utterance:
    """What is open on the tape. Call `step` after each block."""

    def __init__(self, tape: Tape, turn: Turn, patience: Patience, channel: int | None) -> None:
        self.turn = turn
        self.start = tape.pulses[0].start if tape.pulses else tape.now
        self._tape, self._patience, self._channel = tape, patience, channel
        self._heard: Heard | None = None
        self._heard_to = self._spoken_to = self._shown_at = self.start
        self._wait_s = 0.0
        self._talk = False

    @property
    def too_long(self) -> bool:
        return (self._stop - self.start) / BLOCKS_PER_S > self._patience.longest_s

    @property
    def _stop(self) -> int:
        return self._tape.pulses[-1].stop

    def step(self) -> Heard | None:
        """The outcome, once the utterance is over."""
        tape = self._tape
        if self._heard_to != self._stop:
            if tape.quiet_s < (_HOPELESS * self._patience.pause_s if self._talk else _QUICK_S):
                return None
            before, since = self._heard, self._heard_to
            attempt = self.finish().attempt
            added = sum(
                pulse.stop - max(pulse.start, since) for pulse in tape.pulses if pulse.stop > since
            )
            # A clatter that adds no word must not prolong the wait into the next utterance.
            if not before or added > _BLIP_BLOCKS or _words(before.attempt) != _words(attempt):
                self._spoken_to = self._stop
            self._wait_s = self._waiting_s(attempt)
        return (
            self._last_look()
            if (tape.now - self._spoken_to) / BLOCKS_PER_S >= self._wait_s
            else None
        )

    def _last_look(self) -> Heard:
        """In noise the detector misses a fading last word, and the wait has brought it in."""
        heard, (first, now) = self.finish(), self._span()
        ranking = heard.attempt.ranking
        if ranking.confidence > _SURE or ranking.so_far == "" or now - self._stop < _FADING_BLOCKS:
            return heard
        longer = self._hear(first, self._stop + _FADING_BLOCKS)
        return max(heard, longer, key=lambda own: own.attempt.ranking.confidence)

    def finish(self) -> Heard:
        """The first of the candidate endpoints that is accepted, or else the widest."""
        if self._heard is None or self._heard_to != self._stop:
            self._heard, self._heard_to = self._best_of(self._candidates()), self._stop
            self._shown_at = self._tape.now
        return self._heard

    def so_far(self) -> str | None:
        """The words up to now, at each pause and now and then between. It changes no result."""
        tape = self._tape
        if self._heard and self._shown_at == tape.now:
            return _words(self._heard.attempt)
        if self._talk or tape.now - self._shown_at < _PARTIAL_BLOCKS or self._stop < tape.now:
            return None
        self._shown_at = tape.now
        with hurried():
            return _words(self._hear(*self._span()).attempt)

    def recorded(self) -> Clip:
        return self._tape.between(*self._span())

    def _span(self) -> tuple[int, int]:
        return self._tape.span(self._tape.pulses)[0], self._tape.now

    def _hear(self, first: int, stop: int) -> Heard:
        first = max(first, self._tape.oldest)
        audio = self._tape.between(first, stop)
        own = audio if self._channel is None else audio.channel(self._channel)
        return Heard(self.turn.attempt(own), audio, first)

    def _best_of(self, spans: Iterator[tuple[int, int]]) -> Heard:
        widest = self._hear(*next(spans))
        if widest.attempt.result.accepted:
            return widest
        others = (self._hear(*span) for span in spans)
        return next((heard for heard in others if heard.attempt.result.accepted), widest)

    def _candidates(self) -> Iterator[tuple[int, int]]:
        """Lamel's order. But only a click or a faint sound is left out, never what may be "not"."""
        pulses = self._tape.pulses
        loudest = max(pulse.peak for pulse in pulses)

        def is_stray(pulse: Pulse) -> bool:
            return pulse.peak < _WEAK * loudest or pulse.stop - pulse.start <= _CLICK_BLOCKS

        kept = [i for i, pulse in enumerate(pulses) if not is_stray(pulse)] or [0, len(pulses) - 1]
        ends = ((first, stop) for first in (0, kept[0]) for stop in (len(pulses), kept[-1] + 1))
        return (self._tape.span(pulses[first:stop]) for first, stop in dict.fromkeys(ends))

    def _waiting_s(self, attempt: Attempt) -> float:
        ranking, grammar, pause_s = attempt.ranking, self.turn.grammar, self._patience.pause_s
        self._talk = False
        if attempt.result.accepted:
            shares = zip(ranking.hypotheses, ranking.probabilities, strict=True)
            likely = [h for h, share in shares if share > _RIVAL or h is ranking.hypotheses[0]]
            endings = {grammar.ending(hypothesis.reading.text) for hypothesis in likely}
            cut_off = ranking.evidence and ranking.evidence.cut_off
            if cut_off or "open" in endings:
                return pause_s
            return _TRAILING * pause_s if "trailing" in endings else 0
        if ranking.so_far == "":
            self._talk = self._tape.length_s > _TALK_S
            return _HOPELESS * pause_s
        if ranking.so_far and grammar.is_wake(ranking.so_far):
            return max(pause_s, _AFTER_WAKE_S)
        return pause_s


def _words(attempt: Attempt) -> str:
    return attempt.result.text or plain(attempt.ranking.so_far or "").strip()
