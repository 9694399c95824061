"""The domain's own words, and how the search is paid to prefer them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.errors import OptionError
from sayagain.model.vocabulary import Vocabulary
from sayagain.tables import read_text

MAX_TERMS = 5000
MAX_LENGTH = 100

_FIRST, _NEXT = 2.0, 2.0  # nats for a term's first token, and for each later one


def read_terms(path: Path) -> list[str]:
    """Terms stand on their own lines, or between commas, semicolons or tabs."""
    lines = read_text(path, OptionError, "list of terms").split("\n")
    cells = (
        cell.strip().removeprefix("- ").strip(' "“”')
        for line in lines
        if not line.lstrip().startswith("#")
        for cell in re.split(r"[,;\t]", line)
    )
    return [cell for cell in cells if cell]


@dataclass(eq=False)
class Match:
    """The start of some terms, as a node in the trie of their tokens."""

    owed: float = 0.0
    """What was paid since the last whole term, and is taken back if no term follows."""
    gain: float = 0.0
    next: dict[int, Match] = field(default_factory=dict)

    @cached_property
    def tokens(self) -> Indices:
        return np.array(list(self.next), np.int64)


class Terms:
    def __init__(self, terms: Iterable[str], vocabulary: Vocabulary) -> None:
        self.start = Match()
        for term in terms:
            for spelling in {term, term[:1].upper() + term[1:]}:
                node = self.start
                for token in vocabulary.encode(f" {spelling}"):
                    gain = _FIRST if node is self.start else _NEXT
                    node = node.next.setdefault(token, Match(node.owed + gain, gain))
                node.owed = 0.0

    def favour(self, match: Match, scores: Floats) -> None:
        scores[self.start.tokens] += _FIRST
        if match is not self.start:
            scores[match.tokens] += _NEXT + match.owed

    def advance(self, match: Match, token: int) -> tuple[float, Match]:
        if after := match.next.get(token):
            return after.gain, after
        after = self.start.next.get(token, self.start)
        return after.gain - match.owed, after
