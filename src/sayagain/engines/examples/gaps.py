"""The network's search over a sentence whose enrolled words were cut out of the audio."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sayagain.engines.snapshot import after
from sayagain.engines.whisper.primed import Primed
from sayagain.engines.whisper.search import Path
from sayagain.engines.whisper.tokens import Cursor
from sayagain.grammar import Reading
from sayagain.grammar.automaton import State

_MISPLACED = 6.0  # nats for a token that was heard wholly on the other side of a cut
_NEAR = 3.0  # nats, within which another placing is a rival
_PLACES = 3  # that are tried for each word
_TRIES = 12


class Gapped(Primed):
    """A primed grammar in which some labels, in order, are said without being heard.

    `cuts` are their places in what is left of the audio, in the network's positions.
    """

    def __init__(self, grammar: Primed, labels: Sequence[str], cuts: Sequence[int]) -> None:
        vars(self).update(vars(grammar))
        self._labels, self._cuts = labels, cuts
        self.start = self.widen(grammar.start, b"")

    def widen(self, cursor: Cursor, written: bytes) -> Cursor:
        """Any run of the labels may be passed over. `readings` checks that each is, once."""
        if cursor.pending:
            return cursor
        threads = set(cursor.state.threads)
        for first in range(len(self._labels)):
            state: State | None = cursor.state
            for label in self._labels[first:]:
                if not (state := state and after(state, label)):
                    break
                threads |= state.threads
        return Cursor(self.automaton.state(frozenset(threads)))

    def readings(self, path: Path) -> list[Reading]:
        """With the labels put back, where the decoder's attention says that they were."""
        steps = [step for step in path.steps() if step.heeded is not None and step.parent]
        if not steps:
            return []
        attention = np.array([step.heeded for step in steps])
        before = np.pad(attention.cumsum(axis=1), ((0, 0), (1, 0)))
        early = before[:, np.minimum(self._cuts, attention.shape[1])] / (before[:, -1:] + 1e-9)
        # The cost of each label's coming before each token, or after the last.
        costs = np.pad((1 - 2 * early).cumsum(axis=0), ((1, 0), (0, 0))).T * _MISPLACED
        offsets = [*(len(step.parent.written) for step in steps if step.parent), len(path.written)]
        text = path.written.rstrip(b".!?")
        between = [
            i for i, at in enumerate(offsets) if not text[at : at + 1].strip(b" ,.-") or not at
        ]
        placings: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
        for own in costs:
            places = sorted(between, key=own.__getitem__)[:_PLACES]
            placings = sorted(
                (cost + float(own[at]), (*earlier, at))
                for cost, earlier in placings
                for at in places
                if not earlier or at >= earlier[-1]
            )[:_TRIES]
        found: list[tuple[float, Reading]] = []
        for cost, placing in placings:
            if cost > (found[0][0] + _NEAR if found else placings[0][0] + _MISPLACED + _NEAR):
                break
            edges = [0, *(offsets[at] for at in placing), None]
            parts = (text[a:b].decode().strip(" ,.-") for a, b in itertools.pairwise(edges))
            words = itertools.chain(*itertools.zip_longest(parts, self._labels, fillvalue=""))
            found += [(cost, reading) for reading in self.read(" ".join(filter(None, words)))]
        return [replace(r, weight=r.weight + found[0][0] - cost) for cost, r in found]
