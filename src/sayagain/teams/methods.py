"""The ways to predict a score, by name, and how to hold teams out from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from sklearn.model_selection import GroupKFold  # type: ignore[import-untyped]

from sayagain.arrays import Indices
from sayagain.errors import OptionError
from sayagain.teams.counts import Counts, Reals
from sayagain.teams.measures import NAMES, Features
from sayagain.teams.paper import KNear, LsaPlus
from sayagain.teams.ridge import Ridge
from sayagain.teams.space import Space

DEFAULT, BASELINE = "ridge", "word-count"

_FOLDS, _ONE_AT_A_TIME = 10, 25  # teams


@dataclass(frozen=True)
class WordCount:
    """A straight line on the logarithm of the number of words."""

    line: Reals

    @classmethod
    def fit(cls, features: Features, scores: Reals) -> Self:
        return cls(np.linalg.lstsq(cls._columns(features), scores, 1e-9)[0].astype(float))

    def predict(self, features: Features) -> Reals:
        return self._columns(features) @ self.line

    @staticmethod
    def _columns(features: Features) -> Reals:
        length = np.nan_to_num(features.measures[:, NAMES.index("words")])
        return np.column_stack([length, np.ones(len(length))])


Predictor = Ridge | KNear | LsaPlus | WordCount
METHODS: dict[str, type[Predictor]] = {
    DEFAULT: Ridge,
    "k-near": KNear,
    "lsa-plus": LsaPlus,
    BASELINE: WordCount,
}


def check_method(method: str) -> None:
    if method not in METHODS:
        raise OptionError(f"there is no method '{method}'; choose from {', '.join(METHODS)}")


@dataclass(frozen=True)
class Training:
    """The missions that a method may learn from."""

    features: Features
    teams: Indices
    background: Counts | None = None

    @cached_property
    def space(self) -> Space:
        return Space.fit(self.features.counts, self.background)

    def fit(self, method: str, scores: Reals) -> Predictor:
        """`scores` is (missions, sets); each set gets a fit of its own."""
        kind = METHODS[method]
        if issubclass(kind, KNear | LsaPlus):
            return kind.fit(self.features, scores, self.teams, self.space)
        return kind.fit(self.features, scores)

    def held_out(self, methods: Sequence[str], scores: Sequence[Reals]) -> list[Reals]:
        """What each method predicts of its scores for each mission, fitted without that team."""
        predicted = [np.empty_like(own) for own in scores]
        for kept, held in folds(self.teams):
            part = Training(self.features.take(kept), self.teams[kept], self.background)
            for method, own, out in zip(methods, scores, predicted, strict=True):
                raw = part.fit(method, own[kept]).predict(self.features.take(held))
                out[held] = raw.clip(own[kept].min(axis=0), own[kept].max(axis=0))
        return predicted


def fold_count(teams: Indices) -> int:
    count = len(np.unique(teams))
    return count if count <= _ONE_AT_A_TIME else _FOLDS


def folds(teams: Indices) -> Iterator[tuple[Indices, Indices]]:
    yield from GroupKFold(fold_count(teams), shuffle=True, random_state=0).split(teams, None, teams)
