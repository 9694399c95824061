"""Counts of terms in missions. A term is a hash, so counting learns nothing from other missions."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse  # type: ignore[import-untyped]

from sayagain.arrays import Indices
from sayagain.teams.missions import words
from sayagain.transcription.turns import Turn

Reals = NDArray[np.float64]
Sparse: TypeAlias = sparse.csr_array

WORDS, PAIRS, OPENINGS, LATE_OPENINGS, LATE_WORDS = KINDS = range(5)
"""The kinds of term. An opening is a word's first two letters, which often outlive an error of
spelling or of hearing; they count singly and in pairs. Late terms count for more, the nearer they
are to the mission's end."""

_BITS = 56  # of a term's hash; its kind is above them
_EDGE = (0, 0)  # of a turn


@dataclass(frozen=True)
class Counts:
    terms: Indices
    """Ascending."""
    matrix: Sparse
    """(missions, terms)"""

    @classmethod
    def of(cls, missions: Iterable[Sequence[Turn]]) -> Self:
        found, amounts = zip(*map(_count, missions), strict=True)
        every = np.concatenate(found)
        terms = np.unique(every)
        places = np.searchsorted(terms, every).astype(np.int32)
        ends = np.cumsum([0, *map(len, found)], dtype=np.int32)
        return cls(terms, Sparse((np.concatenate(amounts), places, ends), (len(found), len(terms))))

    def take(self, rows: Indices) -> "Counts":
        return Counts(self.terms, self.matrix[rows])

    def among(self, terms: Indices) -> Sparse:
        """The counts of just these terms."""
        _, own, wanted = np.intersect1d(self.terms, terms, True, True)
        chosen = np.ones(len(own), "f"), (own.astype(np.int32), wanted.astype(np.int32))
        return self.matrix @ Sparse(chosen, (len(self.terms), len(terms)))

    def common(self, kinds: Iterable[int], fewest: float, most: int) -> Indices:
        """Of each kind, the `most` terms that are in most missions, and in `fewest` at least."""
        spread = np.bincount(self.matrix.indices, minlength=len(self.terms))
        kept = []
        for kind in kinds:
            own = np.flatnonzero((kind_of(self.terms) == kind) & (spread >= fewest))
            kept.append(own[np.argsort(-spread[own], kind="stable")[:most]])
        return self.terms[np.sort(np.concatenate(kept))]


def kind_of(terms: Indices) -> Indices:
    return terms >> _BITS


@lru_cache(2**16)
def _hashes(word: str) -> tuple[int, int]:
    return zlib.crc32(word.encode()), zlib.crc32(word[:2].encode())


@lru_cache(2**15)
def _hashed(text: str) -> bytes:
    return np.array([*map(_hashes, words(text)), _EDGE], np.int64).tobytes()


def _pairs(hashes: Indices) -> Indices:
    """Each hash with the one before. The last is an edge, and so comes before the first turn."""
    return (np.roll(hashes, 1) * 1_000_000_007 + hashes) & ((1 << _BITS) - 1)


def _count(turns: Sequence[Turn]) -> tuple[Indices, NDArray[np.float32]]:
    hashes = np.frombuffer(b"".join(_hashed(turn.text) for turn in turns), np.int64)
    whole, opening = hashes.reshape(-1, 2).T
    spoken = whole != 0
    inside = spoken & np.roll(spoken, 1)
    even = np.ones(len(whole))
    late = 3 * ((np.cumsum(~spoken) + spoken) / max(1, len(turns))) ** 2  # its mean is about 1
    parts = [
        (WORDS, whole[spoken], even[spoken]),
        (PAIRS, _pairs(whole), even),
        (OPENINGS, opening[spoken], even[spoken]),
        (OPENINGS, _pairs(opening), even),
        (LATE_OPENINGS, opening[spoken], late[spoken]),
        (LATE_OPENINGS, _pairs(opening)[inside], late[inside]),
        (LATE_WORDS, whole[spoken], late[spoken]),
    ]
    terms, places = np.unique(
        np.concatenate([own | kind << _BITS for kind, own, _ in parts]), return_inverse=True
    )
    return terms, np.bincount(places, np.concatenate([part[2] for part in parts])).astype("f")
