"""Measures of a mission's text and turn-taking. The paper does not list its own."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median
from typing import Self

import numpy as np

from sayagain.arrays import Indices
from sayagain.teams.counts import Counts, Reals
from sayagain.teams.missions import span, words
from sayagain.transcription.turns import Turn

NAMES = (
    "words",
    "turns",
    "words in a turn",
    "variety of words",
    "length of words",
    "short turns",
    "questions",
    "speakers",
    "evenness of talk",
    "share of the main speaker",
    "changes of speaker",
    "echo of the last speaker",
    "duration",
    "pace",
    "delay of answers",
)

ANSWER_S = 30.0
"""A turn that starts later than this after the one before is no answer to it."""

_FARTHEST = 3.0  # standard deviations; a measure beyond counts as this


@dataclass(frozen=True)
class Features:
    """All that the methods see of some missions."""

    counts: Counts
    measures: Reals
    """(missions, NAMES); NaN where a transcript cannot tell."""

    @classmethod
    def of(cls, missions: Sequence[Sequence[Turn]]) -> Self:
        return cls(Counts.of(missions), np.array([_measure(turns) for turns in missions]))

    def take(self, rows: Indices) -> "Features":
        return Features(self.counts.take(rows), self.measures[rows])


@dataclass(frozen=True)
class Scale:
    """Standardises columns as they were in training. What is unknown counts as average."""

    mean: Reals
    gain: Reals

    @classmethod
    def fit(cls, values: Reals) -> Self:
        known = np.ma.masked_invalid(values)
        spread = known.std(axis=0).filled(0)
        return cls(known.mean(axis=0).filled(0), (spread > 1e-9) / np.maximum(spread, 1e-9))

    def __call__(self, values: Reals) -> Reals:
        return np.nan_to_num((values - self.mean) * self.gain).clip(-_FARTHEST, _FARTHEST)


def delay(before: Turn, after: Turn) -> float | None:
    """From the end of one turn, or its start if that is all that is known, to the next."""
    ended = before.start if before.end is None else before.end
    return None if ended is None or after.start is None else after.start - ended


def answers(turns: Iterable[Turn]) -> Iterator[tuple[Turn, Turn]]:
    """Each turn that another speaker followed soon, with what followed."""
    for before, after in pairwise(turns):
        if before.speaker != after.speaker and (delay(before, after) or 0) <= ANSWER_S:
            yield before, after


def _measure(turns: Sequence[Turn]) -> list[float]:
    said = [words(turn.text) for turn in turns]
    every = [word for own in said for word in own]
    if not every:
        return [math.nan] * len(NAMES)
    spoken: Counter[str] = Counter()
    for turn, own in zip(turns, said, strict=True):
        spoken[turn.speaker] += len(own)
    shares = [count / len(every) for count in spoken.values() if count]
    pairs = list(answers(turns))
    echoes = [
        len(reply.intersection(words(before.text))) / len(reply)
        for before, after in pairs
        if (reply := set(words(after.text)))
    ]
    delays = [gap for pair in pairs if (gap := delay(*pair)) is not None]
    first, last = span(turns) or (math.nan, math.nan)
    return [
        math.log(len(every)),
        math.log(len(turns)),
        math.log(len(every) / len(turns)),
        math.log(len(set(every))) / math.log(len(every) + 1),
        sum(map(len, every)) / len(every),
        sum(len(own) <= 2 for own in said) / len(turns),
        sum("?" in turn.text for turn in turns) / len(turns),
        len(shares),
        -sum(share * math.log(share) for share in shares) / math.log(max(2, len(shares))),
        max(shares),
        len(pairs) / len(turns),
        fmean(echoes or [math.nan]),
        math.log(last - first + 1),
        math.log(len(every) / (last - first + 1)),
        median(delays or [math.nan]),
    ]
