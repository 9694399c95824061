"""The default method: a ridge regression on every term, blended with one on the most telling.

Scores are (missions, sets): each set is fitted by itself, so that the permutation test repeats
every choice without repeating the work on the text.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, sparse  # type: ignore[import-untyped]

from sayagain.arrays import Indices
from sayagain.teams.counts import KINDS, Counts, Reals, Sparse, kind_of
from sayagain.teams.measures import Features, Scale

_SHARES = np.array([0.35, 0.15, 0.2, 0.2, 0.05])  # of the variance, for each kind of term
_MEASURES_SHARE = 0.05
_RAREST = 0.02  # the share of missions that a term must be in
_MOST_TERMS = 5000  # of each kind
_PENALTIES = np.logspace(-1, 2, 10)
_MOST_ANCHORS = 1000
_TELLING, _TELLING_PENALTY, _TELLING_SHARE = 200, 1.0, 1 / 3


@dataclass(frozen=True)
class Columns:
    """Turns features into the regression's columns."""

    terms: Indices
    gains: Reals
    """For each term, then each measure."""
    scale: Scale

    @classmethod
    def fit(cls, features: Features) -> tuple[Self, Sparse]:
        fewest = max(2, _RAREST * len(features.measures))
        terms = features.counts.common(KINDS, fewest, _MOST_TERMS)
        scale = Scale.fit(features.measures)
        plain = _side_by_side(features, terms, scale)
        groups = np.concatenate([kind_of(terms), np.full(len(scale.mean), len(KINDS))])
        variance = np.bincount(groups, _variance(plain))
        gains = np.sqrt([*_SHARES, _MEASURES_SHARE] / np.maximum(variance, 1e-4))[groups]
        plain.data *= gains[plain.indices]
        return cls(terms, gains, scale), plain

    def __call__(self, features: Features) -> Sparse:
        return _side_by_side(features, self.terms, self.scale) @ sparse.diags_array(self.gains)


@dataclass(frozen=True)
class Ridge:
    columns: Columns
    weights: Reals
    """(columns, sets)"""
    bias: Reals

    @classmethod
    def fit(cls, features: Features, scores: Reals) -> Self:
        columns, x = Columns.fit(features)
        centred = scores - scores.mean(axis=0)
        weights = (1 - _TELLING_SHARE) * _broad(x, centred) + _TELLING_SHARE * _telling(x, centred)
        return cls(columns, weights, scores.mean(axis=0) - x.mean(axis=0) @ weights)

    def predict(self, features: Features) -> Reals:
        return np.asarray(self.columns(features) @ self.weights + self.bias)


def _side_by_side(features: Features, terms: Indices, scale: Scale) -> Sparse:
    measures = Sparse(scale(features.measures).astype("f"))
    return sparse.hstack([_weighted(features.counts, terms), measures], format="csr")


def _weighted(counts: Counts, terms: Indices) -> Sparse:
    """Logarithms of the counts, with each kind of term at unit length in each mission."""
    x = counts.among(terms)
    x.data = np.log1p(x.data)
    rows = np.repeat(np.arange(x.shape[0]), np.diff(x.indptr))
    groups = rows * len(KINDS) + kind_of(terms)[x.indices]
    x.data /= np.sqrt(np.bincount(groups, x.data**2))[groups]
    return x


def _variance(x: Sparse) -> Reals:
    mean, square = (np.bincount(x.indices, x.data**n, x.shape[1]) / x.shape[0] for n in (1, 2))
    return np.asarray(np.maximum(square - mean**2, 0), float)


def _broad(x: Sparse, scores: Reals) -> Reals:
    """Weights at the penalty that makes the scores likeliest.

    They are a sum of the anchors' rows. That is exact while every mission is an anchor, and
    beyond that keeps the work linear (Nystrom's method).
    """
    count = x.shape[0]
    chosen = np.linspace(0, count - 1, min(count, _MOST_ANCHORS)).astype(int)
    anchors = x[chosen].T.toarray("C")
    likeness = (x @ anchors).astype(float)
    sizes, directions = np.linalg.eigh(likeness[chosen])
    real = sizes > 1e-6 * sizes[-1]
    basis = directions[:, real] / np.sqrt(sizes[real])
    places = (likeness - likeness.mean(axis=0)) @ basis
    sizes, axes = np.linalg.eigh(places.T @ places)
    along = axes.T @ (places.T @ scores)
    damped = sizes + _PENALTIES[:, None]
    left = np.maximum((scores**2).sum(axis=0) - (1 / damped) @ along**2, 1e-300)
    costs = (count - 1) * np.log(left) + np.log(damped / _PENALTIES[:, None]).sum(1, keepdims=True)
    return np.asarray(anchors @ (basis @ (axes @ (along / damped[costs.argmin(axis=0)].T))))


def _telling(x: Sparse, scores: Reals) -> Reals:
    """Weights for only the columns that go most closely with the scores."""
    variance, products = _variance(x), x.T @ scores
    closeness = np.abs(products) / np.sqrt(variance + 1e-7)[:, None]
    by_column, weights = x.T.tocsr(), np.zeros_like(products)
    for own in range(scores.shape[1]):
        best = np.argsort(-closeness[:, own])[:_TELLING]
        rows = by_column[best].toarray()
        rows -= rows.mean(axis=1, keepdims=True)
        penalty = _TELLING_PENALTY * variance[best].sum() + 1e-6
        square = rows @ rows.T + penalty * np.eye(len(best))
        weights[best, own] = linalg.cho_solve(linalg.cho_factor(square), products[best, own])
    return np.asarray(weights)
