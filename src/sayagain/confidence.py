"""From an engine's evidence to the probability that its first choice was said.

A network of one hidden layer, fitted by `training/confidence.py` for each Whisper.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from sayagain.engines.ranking import Evidence, Hypothesis, Piece, Ranking
from sayagain.grammar import Reading
from sayagain.result import SlotDetail

_SHARPNESS = 1.3  # turns the engine's scores into log odds between commands
_WIDE_MARGIN = 10.0


@dataclass(frozen=True)
class Calibration:
    """Features are clipped to the range that the fit saw, so nothing is extrapolated."""

    lowest: NDArray[np.float64]
    highest: NDArray[np.float64]
    hidden: NDArray[np.float64]
    hidden_bias: NDArray[np.float64]
    output: NDArray[np.float64]
    output_bias: NDArray[np.float64]

    def probability(self, features: list[float]) -> float:
        clipped = np.minimum(np.maximum(features, self.lowest), self.highest)
        hidden = np.tanh(clipped @ self.hidden + self.hidden_bias)
        return 1 / (1 + math.exp(-float(hidden @ self.output + self.output_bias)))

    def confidences(self, ranking: Ranking) -> list[float]:
        """One for each hypothesis. What they leave of 1 is "something else was said"."""
        if ranking.evidence is None:
            return []
        scores = [hypothesis.score for hypothesis in ranking.hypotheses]
        odds = [math.exp(_SHARPNESS * (score - scores[0])) for score in scores]
        first = min(self.probability(features(ranking.evidence, ranking.hypotheses)), 1 / sum(odds))
        return [first * share for share in odds]


@cache
def calibration_for(kind: str) -> Calibration:
    """The fit for a kind of Whisper; those larger than `small` borrow its fit."""
    size, dot, language = kind.partition(".")
    name = (size if size in ("tiny", "base") else "small") + dot + language
    stored = json.loads(files("sayagain").joinpath(f"calibration/{name}.json").read_bytes())
    return Calibration(**{key: np.array(value) for key, value in stored.items()})


def features(evidence: Evidence, hypotheses: Sequence[Hypothesis]) -> list[float]:
    """Changing these means fitting every calibration again."""
    pieces = evidence.pieces
    costs = [max(0.0, -piece.log_prob) for piece in pieces]
    # How much likelier the network found something that the grammar does not allow.
    regrets = [max(0.0, piece.best_log_prob - piece.log_prob) for piece in pieces]
    sure_regrets = [r * math.exp(p.best_log_prob) for r, p in zip(regrets, pieces, strict=True)]
    scores = [hypothesis.score for hypothesis in hypotheses]
    # A poor fit matters more in a value than in the words around it.
    valued = {i for own in _owned(hypotheses[0].reading, pieces).values() for i in own}
    worst_value = max(regrets[i] for i in valued or range(len(pieces)))
    mean_cost = sum(costs) / len(pieces)
    return [
        math.log(len(pieces)),
        math.log(evidence.choices),
        min(scores[0] - scores[1], _WIDE_MARGIN) if len(scores) > 1 else _WIDE_MARGIN,
        mean_cost,
        _stretch(mean_cost),
        _stretch(max(costs)),
        math.log1p(max(0.0, -evidence.log_prob)),
        math.log1p(max(regrets)),
        math.log1p(max(sure_regrets)),
        math.log1p(worst_value),
        _stretch((sum(costs) - max(costs)) / max(1, len(costs) - 1)),
        _stretch(-sum(piece.best_log_prob for piece in pieces) / len(pieces)),
        max(evidence.end_log_prob, -10.0),
        _stretch(-evidence.end_log_prob),
        min(max(evidence.fragment_lead, -8.0), 8.0),
        max(evidence.habit, -12.0),
        float(evidence.second_hearing != 0),
        _stretch(max(0.0, mean_cost - evidence.second_hearing / len(pieces))),
        evidence.focus,
        min(evidence.rise_db, 35.0),
        math.log1p(5 * evidence.unexplained_s),
        math.log((pieces[-1].end_s - pieces[0].start_s + 0.05) / len(pieces)),
    ]


def slot_details(
    readings: list[Reading], confidences: list[float], evidence: Evidence
) -> dict[str, SlotDetail]:
    """Each value of the first reading, with its own share of the doubt.

    A value is right in every alternative that shares it. It is also right when something else
    was said but the difference lies in another value; the pieces' costs say how likely that is.
    """
    first, pieces = readings[0], evidence.pieces
    owned = _owned(first, pieces)
    doubts = [piece.log_prob**2 for piece in pieces]
    total = sum(doubts) + evidence.end_log_prob**2 + 1e-9
    in_slots = {i for indices in owned.values() for i in indices}
    details = {}
    for name, value in first.slots.items():
        own = owned.get(name) or list(range(len(pieces)))
        elsewhere = sum(doubts[i] for i in in_slots.difference(own)) / total
        heard = math.exp(min(0.0, *(pieces[i].log_prob for i in own)))
        shared = sum(
            confidence
            for reading, confidence in zip(readings, confidences, strict=True)
            if reading.intent == first.intent and reading.slots.get(name) == value
        )
        confidence = shared + (1 - sum(confidences)) * elsewhere * heard
        start_s, end_s = pieces[own[0]].start_s, pieces[own[-1]].end_s
        details[name] = SlotDetail(round(confidence, 4), round(start_s, 3), round(end_s, 3))
    return details


def _owned(reading: Reading, pieces: Sequence[Piece]) -> dict[str, list[int]]:
    """The numbers of the pieces that spell each spoken slot."""
    bounds = [0, *(piece.symbols for piece in pieces)]
    return {
        name: [i for i in range(len(pieces)) if bounds[i] < end and bounds[i + 1] > start]
        for name, (start, end) in reading.spans.items()
    }


def _stretch(cost: float) -> float:
    """Spread out the costs near zero, where 0.01 and 0.3 nats mean very different things."""
    return math.log(cost + 0.03)
