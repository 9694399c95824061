"""The public way to listen: chunks in, events out."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, get_args

from sayagain.audio.resample import MAX_CHANNELS, RATE_HZ
from sayagain.audio.streams import Chunk
from sayagain.errors import OptionError
from sayagain.grammar import GrammarSource
from sayagain.grammar.active import Selection
from sayagain.listening.events import Event
from sayagain.listening.stream import Manner, Stream
from sayagain.listening.streaming import Streaming
from sayagain.listening.switches import Switch, Switches
from sayagain.listening.utterance import Patience
from sayagain.profiles.settings import checked_settings
from sayagain.recognizer import Recognizer
from sayagain.result import Result
from sayagain.signal.detectors import DEFAULT_ENDPOINTS, Endpoints, make_detector
from sayagain.turn import Turn

_SELECTION = ("state", "intents", "lists", "context")
_LIMITS = ("pause_s", "longest_s")
_FOR_THE_TURN = ("profile", "threshold", "learn", "effort")
_CHOICES = ("grammar", *_SELECTION, *_FOR_THE_TURN, "wake", *_LIMITS)


class Listener(Streaming):
    """Finds the utterances in one stream, and recognises each.

    One thread feeds it. Any thread may call `change`, `press`, `release`, `mute` and `unmute`.

    Args:
        grammar: A `Recognizer`, which listeners may share; or a grammar, for a default one.
        sample_rate: In hertz, of chunks that are arrays or bytes.
        channels: Of chunks that are bytes.
        channel: Hear only this one, counted from 1.
        push_to_talk: Hear only what is said between `press` and `release`.
        endpoints: The speech detector: `neural` or `lamel`.
        partials: Whether to report `Partial` text. It doubles the work on a long command.
        choices: Any of those that `change` takes.
    """

    def __init__(
        self,
        grammar: Recognizer | GrammarSource,
        *,
        sample_rate: float = RATE_HZ,
        channels: int = 1,
        channel: int | None = None,
        push_to_talk: bool = False,
        endpoints: Endpoints = DEFAULT_ENDPOINTS,
        partials: bool = True,
        **choices: Any,
    ) -> None:
        if endpoints not in get_args(Endpoints):
            raise OptionError(f"endpoints must be {' or '.join(get_args(Endpoints))}")
        if not (1 <= channels <= MAX_CHANNELS and (channel is None or channel >= 1)):
            raise OptionError(f"channels are counted from 1, and there are {MAX_CHANNELS} at most")
        super().__init__(sample_rate, channels)
        self._manner = Manner(
            push_to_talk=push_to_talk, endpoints=endpoints, partials=partials, channel=channel
        )
        self._switches = Switches()
        self._stream: Stream | None = None
        self._choices: dict[str, Any] = dict.fromkeys(_CHOICES) | {"wake": not push_to_talk}
        self._told_state = False
        self.change(grammar=grammar, **choices)
        self._turn(self._choices)[0].warm_up()
        make_detector(endpoints)

    @property
    def recognizer(self) -> Recognizer:
        recognizer: Recognizer = self._choices["grammar"]
        return recognizer

    @property
    def channel(self) -> int | None:
        return self._manner.channel

    @property
    def state(self) -> str | None:
        """For the next utterance. It follows each accepted result's `next_state`."""
        return self._choices["state"] or self.recognizer.grammar.start_state

    def change(self, **choices: Any) -> None:
        """From the next utterance on. A bad choice raises at once, and changes nothing.

        Args:
            grammar: Another grammar or `Recognizer`. It resets the next four.
            state, intents, lists, context, profile, threshold, learn, effort: As for `recognize`.
            wake: False to do without the grammar's wake phrase.
            pause_s: The wait when a command could go on. By default the profile's, or 1.2.
            longest_s: The longest utterance. By default the profile's, or 20.
        """
        for name in choices.keys() - set(_CHOICES):
            raise OptionError(f"there is no choice '{name}'; there are {', '.join(_CHOICES)}")
        reset = dict.fromkeys(_SELECTION if "grammar" in choices else ())
        new: dict[str, Any] = self._choices | reset | choices
        if not isinstance(grammar := new["grammar"], Recognizer):
            old = self._choices["grammar"]
            new["grammar"] = old.with_grammar(grammar) if old else Recognizer(grammar)
        selection = Selection.of(*(new[name] for name in _SELECTION))
        new |= {name: getattr(selection, name) for name in _SELECTION}
        self._turn(new)
        self._choices = new
        self._told_state |= "state" in choices or "grammar" in choices

    def press(self) -> None:
        self._set("pressed", True)

    def release(self) -> None:
        self._set("pressed", False)

    def mute(self) -> None:
        """Hear nothing from now on. An open utterance is rejected, as `interrupted`."""
        self._set("muted", True)

    def unmute(self) -> None:
        self._set("muted", False)

    @contextmanager
    def muted(self) -> Iterator[None]:
        """While the caller's own machine speaks."""
        self.mute()
        try:
            yield
        finally:
            self.unmute()

    def _set(self, switch: Switch, on: bool) -> None:
        if switch == "pressed" and not self._manner.push_to_talk:
            raise OptionError("the listener has no talk switch; make it with push_to_talk=True")
        stream = self._stream
        self._switches.set(switch, on, stream.fed_s if stream else 0)

    def _beside(self, channels: list[int]) -> None:
        self._manner = replace(self._manner, rivals=tuple(set(channels) - {self.channel}))

    def _turn(self, choices: dict[str, Any]) -> tuple[Turn, Patience]:
        selection = Selection(
            **{name: choices[name] for name in _SELECTION}, asleep=choices["wake"]
        )
        turn: Turn = choices["grammar"].turn(
            selection, *(choices[name] for name in _FOR_THE_TURN), pausing=True
        )
        stated = checked_settings({name: choices[name] for name in _LIMITS})
        return turn, Patience(**(turn.profile.settings if turn.profile else {}) | stated)

    def _next_turn(self) -> tuple[Turn, Patience]:
        self._told_state = False
        return self._turn(self._choices)

    def _hear(self, chunk: Chunk | None) -> Iterator[tuple[int, Event]]:
        if chunk is not None and not len(chunk.samples):
            return
        if chunk is not None and self._stream is None:
            self._stream = Stream(chunk, self._manner, self._switches, self._next_turn)
        if stream := self._stream:
            for event in stream.hear(chunk):
                if isinstance(event, Result) and not self._told_state:
                    self._follow(event)
                yield stream.tape.now, event

    def _follow(self, result: Result) -> None:
        """A state that the caller set during the utterance has the last word."""
        if result.next_state != self.state:
            self._choices = self._choices | {"state": result.next_state}

    def _restart(self) -> None:
        super()._restart()
        self._stream = None
        self._switches.restart()
