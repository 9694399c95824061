"""What an engine reports about one clip."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sayagain.grammar import Reading
from sayagain.signal.endpoints import Obstacle

ALTERNATIVES = 5


class Piece(NamedTuple):
    """A word or part of one, as the engine wrote it, and how well the audio bears it out."""

    symbols: int
    """Letters and figures written up to its end."""
    start_s: float
    end_s: float
    log_prob: float = 0.0
    best_log_prob: float = 0.0
    """Of whatever the engine would have written here with no grammar."""


class Word(NamedTuple):
    """An enrolled word or phrase, and where it was heard."""

    text: str
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Hypothesis:
    """One meaning. Scores are log odds, in nats, and compare only within a ranking."""

    reading: Reading
    score: float


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """Why to believe that the first hypothesis was said, and not something outside the grammar."""

    belief: float
    """The probability that a fitted `Calibration` gives it, before rivals take their share."""
    features: tuple[float, ...] = ()
    """What that calibration was shown."""
    pieces: tuple[Piece, ...]
    end_log_prob: float = 0.0
    cut_off: bool = False
    """Whether the start of some sentence, with nothing after it, clearly fits better."""
    needed: float | None = None
    """The confidence to ask for when nobody states one, if the usual one is too little."""
    rise_db: float
    """Of the loudest moment over the background."""
    sound_s: float
    """The length of the clip without its silences."""


@dataclass(frozen=True)
class Ranking:
    """Hypotheses that differ in meaning, best first; or the `obstacle` to having any."""

    hypotheses: tuple[Hypothesis, ...] = ()
    evidence: Evidence | None = None
    obstacle: Obstacle | None = None
    so_far: str | None = None
    """The words, if they may be a sentence or its start; empty if not; None if it cannot tell."""
    shed: bool = False
    """Whether another pass was wanted, and left out for lack of time."""

    @property
    def probabilities(self) -> list[float]:
        """One for each hypothesis. What they leave of 1 is "something else was said"."""
        if self.evidence is None:
            return []
        odds = [math.exp(other.score - self.hypotheses[0].score) for other in self.hypotheses]
        first = min(self.evidence.belief, 1 / sum(odds))
        return [first * share for share in odds]

    @property
    def confidence(self) -> float:
        return self.probabilities[0] if self.evidence else 0.0


def scores_in(ranking: Ranking, readings: Sequence[Reading]) -> list[float]:
    scores = {hypothesis.reading.meaning: hypothesis.score for hypothesis in ranking.hypotheses}
    return [scores.get(reading.meaning, -math.inf) for reading in readings]


def best_of(hypotheses: list[Hypothesis]) -> tuple[Hypothesis, ...]:
    """The best few meanings, each by its best wording."""
    found: dict[str, Hypothesis] = {}
    for hypothesis in sorted(hypotheses, key=lambda hypothesis: -hypothesis.score):
        found.setdefault(hypothesis.reading.meaning, hypothesis)
    return tuple(found.values())[:ALTERNATIVES]


def owned(reading: Reading, pieces: tuple[Piece, ...]) -> dict[str, list[int]]:
    """The numbers of the pieces that spell each spoken slot."""
    bounds = [0, *(piece.symbols for piece in pieces)]
    return {
        name: [i for i in range(len(pieces)) if bounds[i] < end and bounds[i + 1] > start]
        for name, (start, end) in reading.spans.items()
    }
