"""Beam search along the grammar, over a tree of tokens.

Probabilities are the network's own, never renormalised over what the grammar allows, so speech
that is no command leaves every path unlikely.

In noise the network likes to stop early, since every further token costs something. Paying a
reward for each token cures that, but makes it say digits twice. So paths are paid for the audio
that they explain instead: the attention, summed over time, of whichever token heeded it most.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.engines.whisper.tokens import Cursor, TokenMoves
from sayagain.grammar.writing import PUNCTUATION
from sayagain.model.network import Prediction
from sayagain.model.tree import ROOT, TokenTree

# In nats for one token's whole attention; fitted together, on the tuning speakers in noise.
COVERAGE_REWARD = 10.0
OVERLAP_COST = 1.5  # for audio that an earlier token explained already
ASIDE_MARGIN = 3.0  # in place of MARGIN, for hesitations and pauses inside a sentence
CROWDED_MARGIN = 3.5  # where nearly any token is allowed, and the beam would always be full
HOPELESS = -15.0  # a path this unlikely may no longer hesitate, or it would never finish
BEAM = 6  # paths extended at once
MARGIN = 7.0  # nats under the best path of its step, or the best sentence, to drop a path

_CONSIDERED = 4 * BEAM  # continuations looked at in a step, before spellings are merged
_TESTED = 400  # tokens tried against the grammar in a step, where they are not listed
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
        overlap = self.attention - self.coverage
        return self.log_prob + COVERAGE_REWARD * self.coverage - OVERLAP_COST * overlap

    @property
    def margin(self) -> float:
        pausing = self.written[-1] in _MARKS and not self.cursor.complete
        return ASIDE_MARGIN if pausing or self.cursor.state.aside else MARGIN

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

    def __init__(
        self,
        tree: TokenTree,
        moves: TokenMoves,
        widen: Callable[[Cursor, bytes], Cursor],
        *,
        end: int,
        full_stop: int,
    ) -> None:
        self._tree = tree
        self._moves = moves
        self._widen = widen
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
        paths = list(itertools.islice(self._candidates(opening), _CONSIDERED))
        edge = paths[0].score - MARGIN if paths else 0
        far = [p for p in paths if p.cursor.complete and p.score <= edge]
        heeded = self._tree.attention[opening[0][0].node]
        coverage = float(heeded.sum())
        for path in far:
            if path.written.strip(_MARKS):
                path.heeded = path.covered = heeded
                path.coverage = path.attention = coverage
        return far

    def _continue(self, beam: _Beam, best_sentence: float) -> list[Path]:
        """The best next paths. Those that differ only in capitals and punctuation are summed."""
        merged: dict[tuple[bytes, Cursor], Path] = {}
        best = -math.inf
        for path in itertools.islice(self._candidates(beam), _CONSIDERED):
            best = max(best, path.score)
            if path.score <= best - MARGIN:
                break
            crowded = path.parent and not self._moves[path.parent.cursor].listed
            if path.score <= best - min(path.margin, CROWDED_MARGIN if crowded else MARGIN):
                continue
            key = path.written.translate(None, b" " + _MARKS), path.cursor
            if (first := merged.setdefault(key, path)) is not path:
                first.log_prob += math.log1p(math.exp(path.score - first.score))
        paths = sorted(merged.values(), key=lambda path: -path.score)[:BEAM]
        for path in paths:
            self._reward(path)
            path.cursor = self._widen(path.cursor, path.written)
        return [path for path in paths if path.score > best_sentence - path.margin]

    def _candidates(self, beam: _Beam) -> Iterator[Path]:
        """The beam's paths with one more token that the grammar allows, best first."""
        costs = -np.concatenate([after.wanted + path.score for path, after in beam])
        best = np.argpartition(costs, _TESTED)[:_TESTED] if len(costs) > _TESTED else None
        order = np.argsort(costs) if best is None else best[np.argsort(costs[best])]
        moves = [self._moves[path.cursor] for path, _ in beam]
        for at in order.tolist():
            source = 0
            while at >= len(beam[source][1].wanted):
                at -= len(beam[source][1].wanted)
                source += 1
            path, after = beam[source]
            ids, spellings, targets = moves[source]
            if target := targets[at] if targets else path.cursor.after(spellings[at]):
                log_prob = float(after.wanted[at])
                new = path.child(int(ids[at]), spellings[at], target, log_prob, after.best)
                dawdling = new.log_prob < HOPELESS and new.margin < MARGIN
                if not dawdling or path.cursor.state.aside:
                    yield new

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
                if (
                    path.cursor.complete
                    and path.written[-1] not in _MARKS
                    and (stopped := path.cursor.state.step("."))
                ):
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
