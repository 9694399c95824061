"""Follows a mission as it runs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sayagain.teams.measures import Features
from sayagain.teams.missions import Mission, Roster, words
from sayagain.teams.model import Model, Past
from sayagain.teams.topics import Topics
from sayagain.transcription.turns import Turn

_STEP_WORDS, _STEP_SHARE = 25, 0.02  # between scores; the share keeps the whole work linear
_NEAREST = 3  # past missions among which a failure is looked for
_TOO_EARLY = 1 / 3  # of the words that a failure had, to be likened to it


@dataclass(frozen=True)
class Score:
    """What the model would predict if the mission ended with this turn, counted from 0."""

    turn: int
    at: float | None
    score: float
    low: float
    high: float
    event: str = field(default="score", init=False)


@dataclass(frozen=True)
class Flag:
    """`event` is "topic" or "failure"; `like` names the past mission."""

    turn: int
    at: float | None
    event: str
    text: str
    like: str | None = None


def follow(turns: Iterable[Turn], model: Model | None = None) -> Iterator[Turn | Score | Flag]:
    """Each turn that has words, and then what it brings. Without a model, only topics are flagged.

    Nothing is read ahead, so `turns` may wait for what has not yet been said.
    """
    heard: list[Turn] = []
    roster, topics, likened = Roster("the mission"), Topics(), set[Past]()
    said = scored = 0

    def assess(model: Model) -> Iterator[Score | Flag]:
        at = heard[-1].start if heard[-1].end is None else heard[-1].end
        yield (now := Score(len(heard) - 1, at, *model.bounded(Features.of([heard]))))
        near = model.similar(Mission("", heard), _NEAREST) if model.is_poor(now.score) else []
        alike = [past for past, _ in near if past.failure and said >= _TOO_EARLY * past.words]
        if alike and likened.isdisjoint(alike):
            likened.add(past := alike[0])
            notes = f": {past.notes}" if past.notes else "."
            text = f"Like the known failure {past.name}, which scored {past.score:g}{notes}"
            yield Flag(now.turn, at, "failure", text, past.name)

    for turn in turns:
        if not (count := len(words(turn.text))):
            continue
        heard.append(roster.admit(turn))
        said += count
        yield heard[-1]
        if change := topics.hear(turn):
            began, new = change
            yield Flag(began, heard[began].start, "topic", f"The topic changed: {', '.join(new)}.")
        if model and said - scored >= max(_STEP_WORDS, _STEP_SHARE * said):
            scored = said
            yield from assess(model)
    if model and said > scored:
        yield from assess(model)
