"""Everything that is fixed for one utterance, and the path from its audio to its result."""

from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from sayagain.audio.clip import Clip
from sayagain.audio.files import read_audio
from sayagain.decision import decide
from sayagain.engines.effort import Effort
from sayagain.engines.protocol import Engine
from sayagain.engines.ranking import Ranking
from sayagain.engines.snapshot import Snapshot
from sayagain.learning import Lesson
from sayagain.profiles.profile import Profile
from sayagain.profiles.takes import Takes
from sayagain.result import Result
from sayagain.signal.microphones import Array
from sayagain.signal.noise import add_noise

SURE_TO_LEARN = 0.9
"""The confidence that a result needs to be learnt without anyone's confirming it."""


@dataclass(frozen=True, eq=False)
class Attempt:
    """One hearing. It has no effects, so a listener may make several and keep one."""

    clip: Clip
    ranking: Ranking
    result: Result


@dataclass(frozen=True, eq=False)
class Turn:
    engine: Engine[Any]
    array: Array
    grammar: Snapshot
    profile: Profile | None
    takes: Takes
    threshold: float | None
    wary: bool
    learn: bool
    effort: Effort

    @property
    def state(self) -> str | None:
        return self.grammar.automaton.grammar.start_state

    def attempt(self, clip: Clip) -> Attempt:
        clip = self.array.combine(clip)
        ranking = self.engine.rank(clip, self.grammar, self.takes)
        result = decide(ranking, self.threshold, wary=self.wary)
        effort = "fast" if ranking.shed else self.effort
        return Attempt(clip, ranking, replace(result, effort=effort, shed=ranking.shed))

    def warm_up(self) -> None:
        """Load and compile now what the first utterance needs, so that it is not answered late."""
        if self.effort not in self.grammar.warm:
            self.engine.rank(_a_noisy_word(), self.grammar, self.takes)
            self.grammar.warm |= {self.effort}

    def conclude(self, attempt: Attempt, **fields: Any) -> Result:
        """The attempt's result, with some `fields` changed, and able to teach the profile."""
        result = replace(attempt.result, **fields)
        result = replace(result, next_state=result.next_state or self.state)
        if not self.profile:
            return result
        lesson = Lesson(attempt.clip, self.profile, self.engine, self.grammar)
        if self.learn and result.accepted and result.confidence >= SURE_TO_LEARN:
            lesson(result.text, "unconfirmed")
        return result.teaching(lesson)


@cache
def _a_noisy_word() -> Clip:
    """So doubtful that it gets every pass."""
    word = read_audio(files("sayagain.model").joinpath("word.flac").read_bytes()).mono()
    rng = np.random.default_rng(0)
    return Clip(add_noise(word, rng.standard_normal(len(word), np.float32), -3, rng)[None])
