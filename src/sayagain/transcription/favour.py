"""How the search is paid to prefer the domain's terms.

Each token of a term earns a reward, which a path keeps only if it finishes the term. Terms are not
shown to the decoder as a prompt: that holds few of them, and makes it leave speech out.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.model.vocabulary import Vocabulary

# Nats for each token, by the number of terms: in a long list each is less likely to be said.
_COUNTS, _REWARDS = (40, 800), (3.5, 2.2)
_MOST = 0.95  # of what the tokens cost; a term that earned more would be written for ever


@dataclass(eq=False)
class _Node:
    """In the trie of the terms' tokens."""

    depth: int = 0
    whole: bool = False
    next: dict[int, _Node] = field(default_factory=dict)

    @cached_property
    def tokens(self) -> Indices:
        return np.array(list(self.next), np.int64)


class Match(NamedTuple):
    """How far a path is into some terms. All else is in nats, since their first token."""

    node: _Node
    cost: float = 0.0
    earned: float = 0.0
    kept: float = 0.0


class Favour:
    def __init__(self, terms: Collection[str], vocabulary: Vocabulary) -> None:
        self.start = Match(_Node())
        self._reward = float(np.interp(math.log1p(len(terms)), np.log(_COUNTS), _REWARDS))
        for spelling in {own for term in terms for own in (term, term[:1].upper() + term[1:])}:
            node = self.start.node
            for token in vocabulary.encode(f" {spelling}"):
                node = node.next.setdefault(token, _Node(node.depth + 1))
            node.whole = True

    def lift(self, match: Match, scores: Floats) -> None:
        """Raise the tokens that would earn something after a match, so that they are tried."""
        scores[self.start.node.tokens] += self._reward
        if match is not self.start:
            scores[match.node.tokens] += self._reward + match.earned - match.kept

    def advance(self, match: Match, token: int, log_prob: float) -> tuple[float, Match]:
        """What a token earns or forfeits, and the match after it."""
        gain = 0.0
        if token not in match.node.next:
            gain, match = match.kept - match.earned, self.start
        if not (node := match.node.next.get(token)):
            return gain, match
        cost = match.cost - log_prob
        earned = min(self._reward * node.depth, _MOST * cost)
        after = Match(node, cost, earned, earned if node.whole else match.kept)
        return gain + earned - match.earned, after
