"""Beam search along the grammar, over a tree of tokens.

Probabilities are the network's own, never renormalised over what the grammar allows, so speech
that is no command leaves every path unlikely.

In noise the network likes to stop early, since every further token costs something. Paying a
reward for each token cures that, but makes it say digits twice. So paths are paid for the audio
that they explain instead: the attention, summed over time, of whichever token heeded it most.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.engines.tokens import Cursor, TokenMoves
from sayagain.grammar.automaton import PUNCTUATION
from sayagain.model.network import Prediction
from sayagain.model.tree import ROOT, TokenTree

COVERAGE_REWARD = 8.0  # nats for the audio that one token's whole attention would explain
BEAM = 6  # paths extended at once
MARGIN = 7.0  # nats under the best path of its step, or the best sentence, to drop a path

_CONSIDERED = 4 * BEAM  # continuations looked at in a step, before spellings are merged
_MARKS = PUNCTUATION.encode("ascii", "ignore")


@dataclass(slots=True, eq=False)
class Path:
    """A transcript so far."""

    parent: Path | None
    token: int
    written: bytes
    cursor: Cursor
    log_prob: float
    """Of the whole path, and of the other spellings that were merged into it."""
    best_next: float = 0.0
    """Of the token that the network would have put in this one's place, with no grammar."""
    heeded: Floats | None = None
    """The attention that gave this token, unless it is punctuation or the end."""
    covered: Floats | float = 0.0
    coverage: float = 0.0
    attention: float = 0.0
    """Summed over tokens; what it has beyond `coverage` fell on the same audio twice."""
    node: int = ROOT

    @property
    def score(self) -> float:
        return self.log_prob + COVERAGE_REWARD * self.coverage

    def child(
        self, token: int, spelling: bytes, cursor: Cursor, log_prob: float, best: float
    ) -> Path:
        path = Path(self, token, self.written + spelling, cursor, self.log_prob + log_prob, best)
        path.covered, path.coverage, path.attention = self.covered, self.coverage, self.attention
        return path

    def steps(self) -> list[Path]:
        """The path's tokens, first to last."""
        steps, path = [], self
        while path.parent is not None:
            steps.append(path)
            path = path.parent
        return steps[::-1]


_Beam = list[tuple[Path, Prediction]]


class Search:
    """One search of one clip."""

    def __init__(self, tree: TokenTree, moves: TokenMoves, *, end: int, full_stop: int) -> None:
        self._tree = tree
        self._moves = moves
        self._end = end
        self._full_stop = full_stop
        self._ahead: dict[tuple[int, int], tuple[int, Prediction]] = {}
        self.fragment: Path | None = None
        """The best path that ends where the grammar says that a sentence must go on."""

    def run(self, start: Cursor, node: int, first: Prediction) -> list[Path]:
        """Whole sentences, best first. `first` predicts `start`'s moves after `node`."""
        beam = [(Path(None, ROOT, b"", start, 0.0, node=node), first)]
        also_rans = self._also_rans(beam)
        finished: list[Path] = []
        best = -math.inf
        while beam:
            for path, after in beam:
                if path.parent is None:
                    continue
                ended = path.child(self._end, b"", path.cursor, after.end, after.best)
                if path.cursor.complete:
                    finished.append(ended)
                    best = max(best, ended.score)
                elif self.fragment is None or ended.score > self.fragment.score:
                    self.fragment = ended
            beam = [(path, after) for path, after in beam if self._tree.has_room(path.node)]
            beam = self._predict(self._continue(beam, best)) if beam else []
        return sorted(finished, key=lambda path: -path.score) + also_rans

    def _also_rans(self, opening: _Beam) -> list[Path]:
        """One-token sentences too unlikely to extend. As alternatives they come for nothing."""
        log_probs = opening[0][1].wanted
        far = np.flatnonzero(log_probs <= log_probs.max(initial=-math.inf) - MARGIN)
        best = far[np.argsort(-log_probs[far], kind="stable")[:_CONSIDERED]].tolist()
        targets = self._moves[opening[0][0].cursor].targets
        paths = [self._extend(opening, at) for at in best if targets[at].complete]
        for path in paths:
            self._reward(path)
        return paths

    def _continue(self, beam: _Beam, best_sentence: float) -> list[Path]:
        """The best next paths. Those that differ only in capitals and punctuation are summed."""
        scores = np.concatenate([after.wanted + path.score for path, after in beam])
        near = np.flatnonzero(scores > scores.max(initial=-math.inf) - MARGIN)
        merged: dict[tuple[bytes, Cursor], Path] = {}
        for at in near[np.argsort(-scores[near], kind="stable")[:_CONSIDERED]].tolist():
            path = self._extend(beam, at)
            key = path.written.translate(None, b" " + _MARKS), path.cursor
            if (first := merged.setdefault(key, path)) is not path:
                first.log_prob += math.log1p(math.exp(path.score - first.score))
        paths = sorted(merged.values(), key=lambda path: -path.score)[:BEAM]
        for path in paths:
            self._reward(path)
        return [path for path in paths if path.score > best_sentence - MARGIN]

    def _extend(self, beam: _Beam, at: int) -> Path:
        """The continuation with a given number, counting through all of the beam's moves."""
        source = 0
        while at >= len(beam[source][1].wanted):
            at -= len(beam[source][1].wanted)
            source += 1
        path, after = beam[source]
        ids, spellings, targets = self._moves[path.cursor]
        log_prob = float(after.wanted[at])
        return path.child(int(ids[at]), spellings[at], targets[at], log_prob, after.best)

    def _reward(self, path: Path) -> None:
        if path.parent and path.written[len(path.parent.written) :].strip(_MARKS):
            path.heeded = self._tree.attention[path.parent.node]
            covered = path.covered = np.maximum(path.covered, path.heeded)
            path.coverage = float(covered.sum())
            path.attention += float(path.heeded.sum())

    def _predict(self, paths: list[Path]) -> _Beam:
        """Run the decoder on the paths' last tokens, unless an earlier call guessed them all."""
        keys = [(path.parent.node if path.parent else ROOT, path.token) for path in paths]
        new: dict[tuple[int, int], Indices] = {}
        for key, path in zip(keys, paths, strict=True):
            if key not in self._ahead:
                node = len(self._tree) + len(new)
                new[key] = self._moves[path.cursor].ids
                if path.cursor.complete and (stopped := path.cursor.state.step(".")):
                    # A full stop usually follows, and one more row is cheaper than one more call.
                    new[node, self._full_stop] = self._moves[Cursor(stopped)].ids
        if new:
            parents, tokens = zip(*new, strict=True)
            nodes = range(len(self._tree), len(self._tree) + len(new))
            after = self._tree.grow(tokens, parents, list(new.values()))
            self._ahead.update(zip(new, zip(nodes, after, strict=True), strict=True))
        beam = []
        for key, path in zip(keys, paths, strict=True):
            path.node, prediction = self._ahead.pop(key)
            beam.append((path, prediction))
        return beam
