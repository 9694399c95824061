"""The paper's two scores. It gives neither k, the neighbours' weights nor the measures of LSA+."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special  # type: ignore[import-untyped]

from sayagain.arrays import Floats, Indices
from sayagain.teams.counts import Reals
from sayagain.teams.measures import NAMES, Features, Scale
from sayagain.teams.space import Space

K = 5

_WIDE_K = 15
_COMPARISONS = ("k-near score", "score of the nearest", "score of a wider circle", "likeness")
_MOST_COMPARED = 2000  # missions, evenly chosen, so that time stays linear
_ENTER, _LEAVE = 0.05, 0.10  # p of a measure's F test


@dataclass(frozen=True)
class KNear:
    """The mean score of the k likest missions, weighted by their cosines."""

    space: Space
    places: Floats
    scores: Reals
    teams: Indices

    @classmethod
    def fit(cls, features: Features, scores: Reals, teams: Indices, space: Space) -> Self:
        kept = np.linspace(0, len(teams) - 1, min(len(teams), _MOST_COMPARED)).astype(int)
        return cls(space, space(features.counts.take(kept)), scores[kept], teams[kept])

    def predict(self, features: Features) -> Reals:
        return self.compare(features)[:, 0]

    def compare(self, features: Features, teams: Indices | None = None) -> Reals:
        """(missions, comparisons, sets). A mission is not compared with those of its team."""
        cosines = self.space(features.counts) @ self.places.T
        if teams is not None:
            cosines[teams[:, None] == self.teams] = -np.inf
        nearest = np.argsort(-cosines, axis=1)[:, :_WIDE_K]
        near = np.take_along_axis(cosines, nearest, 1)
        weights = np.where(np.isfinite(near), np.maximum(near, 1e-6), 1e-12)[..., None]
        means = [
            (weights[:, :k] * self.scores[nearest[:, :k]]).sum(axis=1) / weights[:, :k].sum(axis=1)
            for k in (K, 1, _WIDE_K)
        ]
        return np.stack(np.broadcast_arrays(*means, weights[:, :K].mean(axis=1)), axis=1)


@dataclass(frozen=True)
class LsaPlus:
    """A stepwise regression on the comparison, text and turn-taking measures."""

    near: KNear
    scale: Scale
    weights: Reals
    """(measures, sets)"""
    bias: Reals

    @classmethod
    def fit(cls, features: Features, scores: Reals, teams: Indices, space: Space) -> Self:
        near, scale = KNear.fit(features, scores, teams, space), Scale.fit(features.measures)
        x = _joined(near.compare(features, teams), scale(features.measures))
        weights = np.stack([stepwise(x[..., n], own) for n, own in enumerate(scores.T)], axis=1)
        return cls(near, scale, weights, scores.mean(axis=0) - (x.mean(axis=0) * weights).sum(0))

    def predict(self, features: Features) -> Reals:
        x = _joined(self.near.compare(features), self.scale(features.measures))
        return np.asarray((x * self.weights).sum(axis=1) + self.bias)

    @property
    def chosen(self) -> list[str]:
        return [(*_COMPARISONS, *NAMES)[at] for at in np.flatnonzero(self.weights[:, 0])]


def _joined(comparisons: Reals, measures: Reals) -> Reals:
    repeated = np.repeat(measures[..., None], comparisons.shape[2], axis=2)
    return np.concatenate([comparisons, repeated], axis=1)


def stepwise(x: Reals, y: Reals) -> Reals:
    """Least-squares weights, zero for the columns that are not chosen (Efroymson's method)."""
    table = np.column_stack([x, y])
    spread = np.where((own := table.std(axis=0)) > 1e-9 * np.abs(table).max(axis=0), own, np.inf)
    table = (table - table.mean(axis=0)) / spread
    swept, chosen = table.T @ table / len(y), np.zeros(x.shape[1], bool)
    for _ in range(4 * len(chosen)):
        pivots, left, free = np.abs(swept.diagonal()[:-1]), swept[-1, -1], len(y) - chosen.sum() - 1
        change = np.where(pivots > 1e-6, swept[:-1, -1] ** 2 / np.maximum(pivots, 1e-6), 0)
        worst, best = np.where(chosen, change, np.inf).argmin(), (change * ~chosen).argmax()
        if chosen.any() and _p(change[worst], left, free) > _LEAVE:
            at = worst
        elif (
            free > 2
            and not chosen[best]
            and _p(change[best], left - change[best], free - 1) < _ENTER
        ):
            at = best
        else:
            break
        row, pivot = swept[at].copy(), swept[at, at]
        swept -= np.outer(row, row) / pivot
        swept[at] = swept[:, at] = row / abs(pivot)
        swept[at, at], chosen[at] = -1 / pivot, not chosen[at]
    return np.where(chosen, swept[:-1, -1] * y.std() / spread[:-1], 0)


def _p(explained: float, left: float, free: int) -> float:
    return float(special.fdtrc(1, free, explained * free / max(left, 1e-9)))
