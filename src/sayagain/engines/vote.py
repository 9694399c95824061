"""Obuchi and Hataoka's parallel decoding: a vote across microphones, normalisations and engines."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sayagain.audio.clip import Clip
from sayagain.engines.protocol import Engine
from sayagain.engines.ranking import Hypothesis, Ranking, Word, best_of
from sayagain.engines.snapshot import Snapshot
from sayagain.grammar import Grammar
from sayagain.profiles.takes import Take, Takes


def winner(ballots: Iterable[str | None], voters: int) -> str | None:
    """Stops as soon as no one can catch up. A tie goes to the earliest voter's choice."""
    votes: Counter[str] = Counter()
    for cast, ballot in enumerate(ballots, 1):
        votes.update([] if ballot is None else [ballot])
        first, second, *_ = *sorted(votes.values(), reverse=True), 0, 0
        if first - second > voters - cast:
            break
    return max(votes, key=votes.__getitem__, default=None)


class Ballot(Snapshot):
    """The grammar, as each engine has prepared it."""

    def __init__(self, parts: list[Snapshot]) -> None:
        vars(self).update(vars(parts[0]))
        self.parts = parts

    @property
    def overgrown(self) -> bool:
        return any(part.overgrown for part in self.parts)


class Vote(Engine[Ballot]):
    """Every engine hears the middle microphone first, and then the others outwards, in one pass."""

    def __init__(
        self, engines: Sequence[Engine[Any]], microphones: bool, nbest: int | None
    ) -> None:
        self._engines, self._microphones, self._nbest = engines, microphones, nbest
        self.network = next(filter(None, (getattr(e, "network", None) for e in engines)), None)

    def prepare(self, grammar: Grammar) -> Ballot:
        return Ballot([engine.prepare(grammar) for engine in self._engines])

    def check(self, grammar: Ballot, takes: Takes, pausing: bool) -> None:
        for engine, part in zip(self._engines, grammar.parts, strict=True):
            engine.check(part, takes, pausing)

    def rank(self, clip: Clip, grammar: Ballot, takes: Takes) -> Ranking:
        """A meaning's confidence is the mean of what the voters that were asked gave it."""
        voters = list(itertools.product(self._views(clip), zip(self._engines, grammar.parts)))  # noqa: B905
        rankings: list[Ranking] = []

        def ballots() -> Iterator[str | None]:
            for view, (engine, part) in voters:
                first = next((ranking for ranking in rankings if ranking.evidence), None)
                if first and self._nbest:
                    readings = [h.reading for h in first.hypotheses[: self._nbest]]
                    ranking = _rescored(first, engine.score(view, part, takes, readings))
                else:
                    ranking = engine.rank(view, part, takes)
                rankings.append(ranking)
                yield ranking.hypotheses[0].reading.meaning if ranking.evidence else None

        meaning = winner(ballots(), len(voters))
        return rankings[0] if meaning is None else _pooled(rankings, meaning)

    def locate(self, clip: Clip, takes: Takes, labels: Sequence[str]) -> list[Word]:
        return next(filter(None, (e.locate(clip, takes, labels) for e in self._engines)), [])

    def annotate(self, takes: Iterable[Take]) -> str | None:
        listed = list(takes)
        return next(filter(None, [engine.annotate(listed) for engine in self._engines]), None)

    def _views(self, clip: Clip) -> list[Clip]:
        if not self._microphones:
            return [clip]
        count = len(clip.samples)
        return [
            clip.channel(1 + i) for i in sorted(range(count), key=lambda i: abs(2 * i + 1 - count))
        ]


def _rescored(first: Ranking, scores: list[float]) -> Ranking:
    """Only the first voter can say whether it was a command at all."""
    if not first.evidence or max(scores) == -math.inf:
        return Ranking()
    listed = [replace(h, score=score) for h, score in zip(first.hypotheses, scores, strict=False)]
    share = 1 / np.exp(np.subtract(scores, max(scores))).sum()
    belief = float(share * sum(first.probabilities[: len(scores)]))
    return replace(
        first, hypotheses=best_of(listed), evidence=replace(first.evidence, belief=belief)
    )


def _pooled(rankings: list[Ranking], meaning: str) -> Ranking:
    heard = [ranking for ranking in rankings if not ranking.obstacle]
    shares: dict[str, float] = defaultdict(float)
    for ranking in heard:
        for hypothesis, share in zip(ranking.hypotheses, ranking.probabilities, strict=True):
            shares[hypothesis.reading.meaning] += share / len(heard)
    backers = [r for r in heard if r.evidence and r.hypotheses[0].reading.meaning == meaning]
    surest = max(backers, key=lambda ranking: ranking.probabilities[0])
    hypotheses = [
        Hypothesis(h.reading, math.log(min(shares[h.reading.meaning], shares[meaning]) + 1e-12))
        for ranking in (surest, *heard)
        for h in ranking.hypotheses
    ]
    evidence = surest.evidence and replace(surest.evidence, belief=shares[meaning])
    return replace(surest, hypotheses=best_of(hypotheses), evidence=evidence)
