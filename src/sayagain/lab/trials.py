"""One clip under one condition: how it is heard, and the record that is kept of that."""

import time
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ
from sayagain.engines.effort import DEFAULT_EFFORT, Effort
from sayagain.engines.names import DEFAULT_ENGINE
from sayagain.errors import AudioError
from sayagain.grammar.active import Selection, activate
from sayagain.lab.conditions import Condition
from sayagain.lab.corpus import Item
from sayagain.lab.labels import Judge, Kind, Label
from sayagain.profiles.intake import make_take
from sayagain.recognizer import Recognizer
from sayagain.result import Result
from sayagain.signal.microphones import Array


@dataclass(frozen=True, kw_only=True)
class Setup:
    """All that decides a trial, as plain data, so that any process can do it."""

    grammar: str
    conditions: tuple[Condition, ...] = (Condition(),)
    seed: int = 0
    engine: str = DEFAULT_ENGINE
    model: str | None = None
    effort: Effort = DEFAULT_EFFORT
    profile: str | None = None
    threshold: float | None = None
    array: Array | None = None
    selection: Mapping[str, Any] = field(default_factory=dict)


class Trial(NamedTuple):
    kind: Kind
    rank: int
    """Of the label's meaning among the alternatives, from 1; or 0."""
    status: str
    confidence: float = 0.0
    file: str = ""
    condition: int = 0
    speaker: str = ""
    state: str = ""
    text: str = ""
    intent: str = ""
    slots: Mapping[str, Any] = {}
    heard: str = ""
    """The first choice, accepted or not."""
    heard_intent: str = ""
    heard_slots: Mapping[str, Any] = {}
    least: float = 0.0
    """That intent's own threshold."""
    reason: str = ""
    detail: str = ""
    ms: float = 0.0
    seconds: float = 0.0
    enrolled: bool = False
    """Whether this very recording is in the profile."""

    @property
    def accepted(self) -> bool:
        return self.status == "accepted"

    @property
    def right(self) -> bool:
        return self.accepted and self.rank == 1

    @property
    def outcome(self) -> str:
        """By Lennig's table 1."""
        if self.accepted:
            return "correct acceptance" if self.rank == 1 else "false acceptance"
        return "false rejection" if self.kind == "command" else "correct rejection"


def scored(item: Item, label: Label, judge: Judge, result: Result) -> Trial:
    choices = result.alternatives
    trial = Trial(
        kind=label.kind,
        rank=next((i for i, own in enumerate(choices, 1) if judge.agrees(label, own)), 0),
        status=result.status,
        confidence=result.confidence,
        file=item.name,
        speaker=item.speaker,
        text=item.text,
        intent=item.intent or min(label.intents, default=""),
        slots=label.slots or item.slots or {},
        reason=result.reason or "",
        detail=result.detail or "",
    )
    for first in choices[:1]:
        return trial._replace(heard=first.text, heard_intent=first.intent, heard_slots=first.slots)
    return trial


class Bench:
    """A setup, loaded."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.recognizer = Recognizer(
            setup.grammar,
            model=setup.model,
            threshold=setup.threshold,
            profile=setup.profile,
            engine=setup.engine,
            effort=setup.effort,
            array=setup.array,
        )
        grammar, profile = self.recognizer.grammar, self.recognizer.profile
        self._least: dict[str, float] = {}
        for command in grammar.commands:
            self._least[command.intent] = command.threshold or 0
        self._states = {state.lower(): state for state in grammar.states}
        self._intents = {intent.lower(): intent for intent in self._least}
        self._digests = {take.digest for take in profile.takes} if profile else set()
        self.judge = lru_cache(256)(self._judge)

    def trials(self, item: Item) -> list[Trial]:
        """One for each condition."""
        numbers = range(len(self.setup.conditions))
        try:
            clip = item.clip()
        except AudioError as error:
            failed = Result.of_error(error)
            return [self._scored(item, failed)._replace(condition=number) for number in numbers]
        enrolled = self._is_enrolled(clip)
        return [
            self.hear(item, self.degraded(item, clip, self.setup.conditions[number]))._replace(
                condition=number, enrolled=enrolled
            )
            for number in numbers
        ]

    def degraded(self, item: Item, clip: Clip, condition: Condition) -> Clip:
        """A clip meets the same stretch of noise at every ratio, whatever else is in the run."""
        if condition == _AS_RECORDED:
            return clip
        seed = [self.setup.seed, zlib.crc32(item.name.encode(errors="replace"))]
        return condition.apply(clip, np.random.default_rng(seed))

    def hear(self, item: Item, clip: Clip) -> Trial:
        choices = self._choices(item.state)
        started = time.perf_counter()
        result = self.recognizer.recognize(clip, **choices)
        ms = 1000 * (time.perf_counter() - started)
        return self._scored(item, result)._replace(
            ms=round(ms, 2), seconds=clip.samples.shape[1] / RATE_HZ
        )

    def _scored(self, item: Item, result: Result) -> Trial:
        judge = self.judge(item.state)
        trial = scored(item, judge.label(item), judge, result)
        return trial._replace(
            state=self._choices(item.state)["state"] or self.recognizer.grammar.start_state or "",
            intent=self._intents.get(trial.intent.lower(), trial.intent),
            least=self._least.get(trial.heard_intent, 0),
        )

    def _choices(self, state: str) -> dict[str, Any]:
        """A grammar with no states ignores a corpus's."""
        given = dict(self.setup.selection)
        own = self._states and self._states.get(state.lower(), state)
        return given | {"state": own or given.get("state")}

    def _judge(self, state: str) -> Judge:
        selection = Selection.of(**self._choices(state))
        self.recognizer.turn(selection, None, None, False)  # refuses what the engine cannot serve
        return Judge(activate(self.recognizer.grammar, selection))

    def _is_enrolled(self, clip: Clip) -> bool:
        try:
            return bool(self._digests) and make_take(clip, "any").digest in self._digests
        except AudioError:
            return False


_AS_RECORDED = Condition()
_LOADED: dict[str, Bench] = {}


def bench_for(key: str, setup: Setup) -> Bench:
    """A worker keeps the last one."""
    if (bench := _LOADED.get(key)) is None:
        bench = Bench(setup)
        keep_loaded(key, bench)
    return bench


def keep_loaded(key: str, bench: Bench) -> None:
    _LOADED.clear()
    _LOADED[key] = bench


def run_batch(key: str, setup: Setup, items: Sequence[Item]) -> list[list[Trial]]:
    return list(map(bench_for(key, setup).trials, items))
