"""One utterance against the chains of many words: the best word, or the best string of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.engines.ranking import ALTERNATIVES
from sayagain.engines.snapshot import Snapshot
from sayagain.grammar import Reading
from sayagain.signal.warping import NEVER, Alignment, Warp

WORST = 0.0
"""The score of a word that fits no better than chance, or was not compared."""

_BEAM = 6
_HOPE = 0.8  # of the best gain of each frame: what the rest of a string is expected to gather
_SLACK = 8.0  # of gain, by which a prefix may trail the best whole string
_SHORTEST_WORD = 4  # frames
_REACH = 4  # frames by which a rival word may end sooner or later
_UNEXPLAINED = 4.5  # loud frames in a row that make it an even bet that a word was missed

_State = TypeVar("_State")


class Spot(NamedTuple):
    """Where one word's best chain lies."""

    label: int
    path: Alignment


class String(NamedTuple):
    labels: tuple[int, ...]
    gain: float


@dataclass(frozen=True, eq=False)
class _Prefix(Generic[_State]):
    labels: tuple[int, ...]
    state: _State
    totals: Floats
    """The best total gain before each frame, and after the last."""


@dataclass(frozen=True, eq=False)
class Matching:
    warp: Warp
    owners: Indices
    """The label of each chain, in rising order."""
    count: int
    """Of labels, with those that have no chain here."""

    @cached_property
    def scores(self) -> Floats:
        """For each label as the whole utterance."""
        return self._by_label(self.warp.scores)

    @property
    def nearest(self) -> int:
        """The label with the best score, of those that were compared."""
        return max(self._present, key=self.scores.__getitem__)

    def scores_at(self, path: Alignment) -> Floats:
        """For each label as the word that a path covers."""
        entry = np.full(len(self.warp.weights), NEVER)
        entry[max(0, path.start - _REACH) :] = 0
        gains = self.warp.exits(entry)[: path.stop + _REACH].max(axis=0)
        heard = self.warp.weights[path.start : path.stop].sum()
        return self._by_label(gains / (self.warp.bank.masses + heard))

    def strings(
        self,
        start: _State,
        follow: Callable[[_State], Mapping[int, _State]],
        complete: Callable[[_State], bool],
        word_cost: float,
    ) -> list[String]:
        """Strings that a grammar allows, best first: a beam search, a word at a time."""
        warp = self.warp
        rates = np.maximum(warp.gains.max(axis=1), 0) * warp.weights
        rates *= _HOPE * (1 + warp.bank.weights.mean())
        ahead = np.append(rates[::-1].cumsum()[::-1], 0)
        beam = [_Prefix((), start, np.zeros(len(ahead), np.float32))]
        found: list[String] = []
        for _ in range(max(1, len(ahead) // _SHORTEST_WORD)):
            longer = []
            for prefix in beam:
                if not (allowed := follow(prefix.state)):
                    continue
                totals = self._totals(prefix.totals) - np.float32(word_cost)
                hopes = (totals + ahead).max(axis=1).tolist()
                for row, label in enumerate(self._present):
                    if label in allowed and hopes[row] > NEVER / 2:
                        labels, state = (*prefix.labels, label), allowed[label]
                        longer.append((hopes[row], _Prefix(labels, state, totals[row])))
                        if complete(state):
                            found.append(String(labels, float(totals[row, -1])))
            floor = max((string.gain for string in found), default=-np.inf) - _SLACK
            longer.sort(key=lambda pair: -pair[0])
            if not (beam := [prefix for hope, prefix in longer[:_BEAM] if hope > floor]):
                break
        return sorted(found, key=lambda string: -string.gain)

    def strings_in(
        self, grammar: Snapshot, labels: tuple[str, ...], word_cost: float
    ) -> list[tuple[String, Reading]]:
        """The best few sentences that are made of the labels alone."""
        strings = self.strings(
            grammar.automaton.start,
            lambda state: grammar.follow(state, labels),
            lambda state: state.complete,
            word_cost,
        )
        return [
            (string, reading)
            for string in strings[: 2 * ALTERNATIVES]
            for reading in grammar.read(" ".join(labels[label] for label in string.labels))
        ]

    def spots(self, labels: Sequence[int]) -> list[Spot]:
        """Where the words of a string lie; nothing, if they cannot all be fitted in."""
        totals = np.zeros(len(self.warp.weights) + 1, np.float32)
        entries = []
        for label in labels:
            entries.append(totals[:-1])
            totals = self._totals(totals)[self._present.index(label)]
        if totals[-1] < NEVER / 2:
            return []
        spots: list[Spot] = []
        for label, entry in zip(labels[::-1], entries[::-1], strict=True):
            stop = spots[-1].path.start if spots else None
            own = np.flatnonzero(self.owners == label)
            chain = own[self.warp.exits(entry)[:stop, own].max(axis=0).argmax()]
            spots.append(Spot(label, self.warp.align(int(chain), entry, stop)))
        return spots[::-1]

    def completeness(self, spots: Sequence[Spot]) -> float:
        """From 1 if the spots cover all that is surely speech, to 0 if a word is left out."""
        edges = [0, *(at for _, path in spots for at in (path.start, path.stop)), None]
        gaps = zip(edges[::2], edges[1::2], strict=True)
        longest = max(float((self.warp.weights[a:b] ** 4).sum()) for a, b in gaps)
        return 1 / (1 + (longest / _UNEXPLAINED) ** 4)

    @cached_property
    def _firsts(self) -> Indices:
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    @cached_property
    def _present(self) -> list[int]:
        return list(self.owners[self._firsts].tolist())

    def _totals(self, before: Floats) -> Floats:
        """(labels that are present, frames + 1): the totals after one more word."""
        exits = np.maximum.reduceat(self.warp.exits(before[:-1]), self._firsts, axis=1)
        totals = np.full((exits.shape[1], len(before)), NEVER)
        totals[:, 1:] = np.maximum.accumulate(exits).T
        return totals

    def _by_label(self, scores: Floats) -> Floats:
        """The mean of each label's two nearest chains."""
        ranked = np.maximum(scores[np.lexsort((-scores, self.owners))], WORST)
        seconds = np.minimum(self._firsts + 1, np.append(self._firsts[1:], len(scores)) - 1)
        means = np.full(self.count, WORST, np.float32)
        means[self._present] = (ranked[self._firsts] + ranked[seconds]) / 2
        return means
