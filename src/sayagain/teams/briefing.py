"""The after-action briefing: what it holds, and its page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from sayagain.teams import plots
from sayagain.teams.errors import TeamsError
from sayagain.teams.live import Flag, Score, follow
from sayagain.teams.members import Member, members
from sayagain.teams.missions import Mission, in_order, span, words
from sayagain.teams.model import Model, Past, Prediction
from sayagain.teams.pages import write_page
from sayagain.teams.sound import mixed_mp3
from sayagain.teams.topics import content, own_words
from sayagain.transcription.turns import Turn
from sayagain.writing import File

_PASSAGE_WORDS, _MOST_PASSAGES = 20, 100
_PART_WORDS, _MOST_PARTS = 80, 6
_SHOWN = 3  # passages that raised the score, and that lowered it
_TRIED = 16  # members whose longest turns are weighed; so many turns of each


@dataclass(frozen=True)
class Passage:
    turns: range
    effect: float
    """How much higher the predicted score is with these turns than without."""


@dataclass(frozen=True)
class Briefing:
    """All from `prediction` on is empty without a model."""

    mission: Mission
    members: list[Member]
    flags: list[Flag]
    outline: list[tuple[range, list[str]]]
    """The mission in a few equal parts: their turns, and the words that mark each."""
    model: Model | None = None
    prediction: Prediction | None = None
    course: list[Score] = field(default_factory=list)
    similar: list[tuple[Past, float]] = field(default_factory=list)
    raised: list[Passage] = field(default_factory=list)
    lowered: list[Passage] = field(default_factory=list)
    weightiest: dict[str, list[Passage]] = field(default_factory=dict)
    """Of each member's longer turns, the one that raised the score most, and that lowered it."""

    @property
    def warnings(self) -> list[str]:
        if not (self.model and self.prediction):
            return []
        return [*self.model.cautions, *self.prediction.warnings]

    def write(self, path: File, audio: Sequence[File] = ()) -> None:
        """As one HTML file. `audio` is recordings that start at the transcript's time zero."""
        turns = self.mission.turns
        if audio and not span(turns):
            raise TeamsError("the transcript has no times, so its turns cannot be played")
        sound, heard_s = mixed_mp3(audio) if audio else ("", 0.0)
        last = max(turn.start or 0 for turn in turns)
        short = ["The recording ends before the transcript does; are they of one mission?"]
        write_page(
            "briefing.html",
            path,
            b=self,
            turns=turns,
            span=span(turns),
            sound=sound,
            heard_s=heard_s,
            warnings=self.warnings + short * (bool(audio) and last > heard_s),
            most_answers=max([1, *(n for own in self.members for n in own.answered.values())]),
            colours={own.name: n for n, own in enumerate(self.members)},
            **self._pictures(),
        )

    def _pictures(self) -> dict[str, Any]:
        turns = self.mission.turns
        timed = bool((times := span(turns)) and times[1] > times[0])
        places = _places(turns) if timed else [(n, n + 1.0) for n in range(len(turns))]
        whole = [min(start for start, _ in places), max(end for _, end in places)]
        across = plots.Axis(whole, "Time" if timed else "Turn", timed=timed, tight=True)
        reached = np.maximum.accumulate([end for _, end in places])
        course = [(reached[own.turn], own.score, own.low, own.high) for own in self.course]
        spoken: list[list[Any]] = [
            [(*places[n], len(words(turns[n].text))) for n in own.turns] for own in self.members
        ]
        return {
            "across": across,
            "lanes": plots.lanes(spoken, across),
            "flag_places": [across(places[flag.turn][0]) for flag in self.flags],
            "course": len(course) > 1 and plots.plot(across, "Predicted score", {"": course}),
        }


def debrief(mission: Mission, model: Model | None = None) -> Briefing:
    turns = in_order(mission.name, mission.turns)
    if not turns:
        raise TeamsError(f"mission '{mission.name}' is empty: nothing was said")
    mission, team = Mission(mission.name, turns, mission.team), members(turns)
    events = list(follow(turns, model))
    flags = sorted((own for own in events if isinstance(own, Flag)), key=lambda flag: flag.turn)
    whole, parts = content(turns), _divided(turns, _PART_WORDS, _MOST_PARTS)
    outline = [(own, own_words(content(turns[n] for n in own), whole)) for own in parts]
    plain = mission, team, flags, outline
    if model is None:
        return Briefing(*plain)
    passages = _divided(turns, _PASSAGE_WORDS, _MOST_PASSAGES)
    raised, lowered = _extremes(model, turns, passages, _SHOWN)
    weightiest = {}
    for member in team[:_TRIED]:
        up, down = _extremes(model, turns, [range(n, n + 1) for n in member.longest[:_TRIED]], 1)
        weightiest[member.name] = up + down
    course = [own for own in events if isinstance(own, Score)]
    predicted = model.predict(mission), course, model.similar(mission)
    return Briefing(*plain, model, *predicted, raised, lowered, weightiest)


def _divided(turns: Sequence[Turn], fewest_words: int, most_parts: int) -> list[range]:
    lengths = [len(words(turn.text)) for turn in turns]
    size, edges, held = max(fewest_words, sum(lengths) / most_parts), [0], 0
    for n, length in enumerate(lengths, 1):
        if (held := held + length) >= size or n == len(turns):
            edges.append(n)
            held = 0
    return [range(*pair) for pair in pairwise(edges)]


def _extremes(
    model: Model, turns: Sequence[Turn], parts: Sequence[range], count: int
) -> tuple[list[Passage], list[Passage]]:
    parts = [own for own in parts if len(own) < len(turns)]
    effects = sorted(zip(model.effects(turns, parts), parts, strict=True), key=lambda p: p[0])
    passages = [Passage(part, model.rounded(effect, 3)) for effect, part in effects]
    return (
        [own for own in passages[::-1][:count] if own.effect > 0],
        [own for own in passages[:count] if own.effect < 0],
    )


def _places(turns: Sequence[Turn]) -> list[tuple[float, float]]:
    """A turn with no time is put with the one before it."""
    at, places = (span(turns) or (0, 0))[0], []
    for turn in turns:
        at = at if turn.start is None else turn.start
        places.append((at, at if turn.end is None else max(at, turn.end)))
    return places
