"""Latent semantic analysis. The paper names no weighting; this is the usual log-entropy."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse  # type: ignore[import-untyped]
from sklearn.preprocessing import normalize  # type: ignore[import-untyped]
from sklearn.utils.extmath import randomized_svd  # type: ignore[import-untyped]

from sayagain.arrays import Floats, Indices
from sayagain.teams.counts import WORDS, Counts, Reals, Sparse
from sayagain.teams.errors import TeamsError

DIMENSIONS = 100  # the paper's example of 300 predicts no better, in three times as long

_FEW = 30  # documents; among more, a word must be in two
_MOST_TERMS = 20_000  # of the missions, and of the background


@dataclass(frozen=True)
class Space:
    terms: Indices
    weights: Reals
    axes: Floats
    """(terms, dimensions)"""

    @classmethod
    def fit(cls, missions: Counts, background: Counts | None = None) -> Self:
        sources = [missions] if background is None else [missions, background]
        common = [
            own.common([WORDS], 1 + (own.matrix.shape[0] > _FEW), _MOST_TERMS) for own in sources
        ]
        terms = np.unique(np.concatenate(common))
        if not len(terms):
            raise TeamsError("the missions have no words in common")
        counts = sparse.vstack([own.among(terms) for own in sources], format="csr")
        shares = counts.data / counts.sum(axis=0)[counts.indices]
        entropy = np.bincount(counts.indices, -shares * np.log(shares), len(terms))
        weights = np.asarray(1 - entropy / np.log(counts.shape[0] + 1), float)
        rank = min(DIMENSIONS, *counts.shape)
        _, _, axes = randomized_svd(_weighted(counts, weights), rank, n_iter=2, random_state=0)
        return cls(terms, weights, np.ascontiguousarray(axes.T, "f"))

    def __call__(self, counts: Counts) -> Floats:
        """A unit vector for each mission, so that products are cosines."""
        places = _weighted(counts.among(self.terms), self.weights) @ self.axes
        return np.asarray(normalize(places), "f")


def _weighted(counts: Sparse, weights: Reals) -> Sparse:
    return normalize(counts.log1p() @ sparse.diags_array(weights.astype("f")))
