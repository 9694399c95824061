"""Dynamic time warping and Viterbi alignment, as one loop.

A template or a word's HMM is a chain of columns. The gain of hearing a frame at a column is the
dot product of two vectors, which can express a cosine, a squared distance or a Gaussian's log
likelihood. A path stays at a column, moves on by one, or passes over one, and gathers the gain
of each frame by the frame's weight and of each column by the column's. Frames outside it gain
nothing, so a word finds its own ends.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from sayagain.arrays import Floats, Indices

NEVER = np.float32(-1e9)

_GUARDS = 2  # empty columns before each chain; the second is where paths enter
_UNROLLED = 8
_TILE = 512  # columns whose gains stay in the processor's cache while they are summed


class Chain(NamedTuple):
    vectors: Floats
    """(dimensions, columns)"""
    weights: Floats


class Costs(NamedTuple):
    """Of a step that is not one frame for one column."""

    stay: float
    skip: float


class Alignment(NamedTuple):
    start: int
    """The first frame."""
    columns: Indices
    """Within the chain, for each frame from the first."""
    gains: Floats

    @property
    def stop(self) -> int:
        return self.start + len(self.columns)


class Bank:
    """Chains side by side."""

    def __init__(self, chains: Sequence[Chain]) -> None:
        self.bounds = np.cumsum([0, *(len(chain.weights) + _GUARDS for chain in chains)])
        self.vectors = np.zeros((_padded(len(chains[0].vectors)), self.bounds[-1]), np.float32)
        self.weights = np.zeros(self.bounds[-1], np.float32)
        for (vectors, weights), stop in zip(chains, self.bounds[1:].tolist(), strict=True):
            self.vectors[: len(vectors), stop - len(weights) : stop] = vectors
            self.weights[stop - len(weights) : stop] = weights
        self.masses: Floats = np.add.reduceat(self.weights, self.bounds[:-1])
        """Each chain's summed weights."""

    def lighter(self, factor: float) -> "Bank":
        """The same chains, whose columns count for less beside the frames."""
        bank = copy.copy(self)
        bank.weights, bank.masses = (
            own * np.float32(factor) for own in (self.weights, self.masses)
        )
        return bank

    def gains(self, frames: Floats) -> Floats:
        """(frames, columns), from (frames, dimensions)."""
        return product(frames, self.vectors)


@dataclass(frozen=True, eq=False)
class Warp:
    """One utterance against one bank."""

    bank: Bank
    gains: Floats
    weights: Floats
    """Of the frames."""
    costs: Costs

    @cached_property
    def anywhere(self) -> Floats:
        """An `entry` that lets a path start at any frame."""
        return np.zeros(len(self.gains), np.float32)

    @cached_property
    def best(self) -> Floats:
        """Each chain's total gain, wherever it fits best."""
        return np.asarray(self.exits(self.anywhere).max(axis=0))

    @cached_property
    def scores(self) -> Floats:
        """`best` as a mean over all the frames and the chain's columns."""
        return np.asarray(self.best / (self.bank.masses + self.weights.sum()))

    def exits(self, entry: Floats) -> Floats:
        """(frames, chains): the best total on leaving a chain after a frame.

        `entry` is the total that a path already has, if it starts at each frame.
        """
        return self._run(self.gains, self.bank.weights, self.bank.bounds, entry)[0]

    def align(self, chain: int, entry: Floats | None = None, stop: int | None = None) -> Alignment:
        """The best path through one chain that ends before frame `stop`; empty if none fits."""
        span = slice(*self.bank.bounds[chain : chain + 2])
        gains = np.ascontiguousarray(self.gains[:stop, span])
        bounds = np.array([0, gains.shape[1]])
        entry = self.anywhere if entry is None else entry
        exits, steps = self._run(gains, self.bank.weights[span], bounds, entry)
        frame, column = int(exits.argmax()), gains.shape[1] - 1
        columns = []
        while column >= _GUARDS and exits.max() > NEVER / 2:
            columns.append(column)
            column -= int(steps[frame, column])
            frame -= 1
        path = np.array(columns[::-1], np.int64)
        return Alignment(frame + 1, path - _GUARDS, gains[frame + 1 + np.arange(len(path)), path])

    def _run(
        self, gains: Floats, weights: Floats, bounds: Indices, entry: Floats
    ) -> tuple[Floats, NDArray[np.int8]]:
        exits = np.empty((len(gains), len(bounds) - 1), np.float32)
        steps = np.empty(gains.shape, np.int8)
        stay, skip = map(np.float32, self.costs)
        _sweep(gains, self.weights, weights, bounds, entry, stay, skip, exits, steps)
        return exits, steps


def product(rows: Floats, matrix: Floats) -> Floats:
    """`rows @ matrix`, which in NumPy would wake BLAS's threads behind the caller's back."""
    padded = np.zeros((len(rows), _padded(len(matrix))), np.float32)
    padded[:, : rows.shape[1]] = rows
    if len(matrix) % _UNROLLED:
        matrix = np.pad(matrix, ((0, padded.shape[1] - len(matrix)), (0, 0)))
    out = np.zeros((len(rows), matrix.shape[1]), np.float32)
    _multiply(padded, np.ascontiguousarray(matrix, np.float32), out)
    return out


def _padded(dimensions: int) -> int:
    return dimensions + -dimensions % _UNROLLED


@numba.njit(cache=True, nogil=True, fastmath=True)
def _multiply(rows: Floats, vectors: Floats, out: Floats) -> None:
    for first in range(0, vectors.shape[1], _TILE):
        stop = first + _TILE
        for d in range(0, len(vectors), _UNROLLED):
            v0, v1 = vectors[d, first:stop], vectors[d + 1, first:stop]
            v2, v3 = vectors[d + 2, first:stop], vectors[d + 3, first:stop]
            v4, v5 = vectors[d + 4, first:stop], vectors[d + 5, first:stop]
            v6, v7 = vectors[d + 6, first:stop], vectors[d + 7, first:stop]
            for t in range(len(rows)):
                a, b, c, e = rows[t, d], rows[t, d + 1], rows[t, d + 2], rows[t, d + 3]
                f, g, h, i = rows[t, d + 4], rows[t, d + 5], rows[t, d + 6], rows[t, d + 7]
                sums = out[t, first:stop]
                for n in range(len(sums)):
                    sums[n] += (a * v0[n] + b * v1[n] + c * v2[n] + e * v3[n]) + (
                        f * v4[n] + g * v5[n] + h * v6[n] + i * v7[n]
                    )


@numba.njit(cache=True, nogil=True, fastmath=True)
def _sweep(
    gains: Floats,
    frame_weights: Floats,
    weights: Floats,
    bounds: Indices,
    entry: Floats,
    stay: np.float32,
    skip: np.float32,
    exits: Floats,
    steps: NDArray[np.int8],
) -> None:
    """Fill `exits`, and `steps` with the number of columns by which each best step moved."""
    before, now = np.empty_like(weights), np.empty_like(weights)
    before[:] = NEVER
    for t in range(len(gains)):
        for k in range(len(bounds) - 1):
            before[bounds[k]] = NEVER
            before[bounds[k] + 1] = entry[t]
        same, last, earlier, totals = before[2:], before[1:], before, now[2:]
        gain, passed, weight, passed_weight = gains[t, 2:], gains[t, 1:], weights[2:], weights[1:]
        heard = frame_weights[t]
        step = steps[t, 2:]
        for j in range(len(totals)):
            by_two = earlier[j] + passed_weight[j] * passed[j] - skip
            moved = max(last[j], by_two) + weight[j] * gain[j]
            totals[j] = max(same[j] - stay, moved) + heard * gain[j]
            step[j] = (moved >= same[j] - stay) * (1 + (by_two > last[j]))
        for k in range(len(bounds) - 1):
            exits[t, k] = now[bounds[k + 1] - 1]
        before, now = now, before
