"""The domain's own words, and how the search is paid to prefer them."""

from __future__ import annotations

import re
import unicodedata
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
_SEPARATOR = re.compile(r"[,;\t]")
_BULLET = re.compile(r"^(?:[-*\u2022]|\d+[.)])\s+")
_QUOTES = ' "\u201c\u201d'
_TYPED = str.maketrans({"\u2019": "'", "\ufeff": "", "\u200b": "", "\x1a": ""})


def read_terms(path: Path) -> list[str]:
    """Terms stand on their own lines, or between commas, semicolons or tabs."""
    lines = read_text(path, OptionError, "list of terms").split("\n")
    cells = (
        _BULLET.sub("", cell.strip()).strip(_QUOTES)
        for line in lines
        if not line.lstrip().startswith("#")
        for cell in _SEPARATOR.split(line)
    )
    try:
        terms = check_terms(cells)
    except OptionError as error:
        raise OptionError(f"{path}: {error}") from error
    if not terms:
        raise OptionError(f"{path}: there are no terms; write one on each line")
    return terms


def check_terms(terms: Iterable[str]) -> list[str]:
    """Each once and in its plainest form, without those that have nothing to say."""
    if isinstance(terms, str):
        raise OptionError("terms must be a list of words and phrases, not one string")
    found: dict[str, None] = {}
    for term in terms:
        if len(term) > MAX_LENGTH or "\0" in term:
            raise OptionError(
                f"{term[:30]!r} is not a term; one may have {MAX_LENGTH} letters at most"
            )
        plain = " ".join(unicodedata.normalize("NFC", term).translate(_TYPED).split())
        if any(map(str.isalnum, plain)):
            found[plain] = None
        if len(found) > MAX_TERMS:
            raise OptionError(f"there are more than {MAX_TERMS:,} terms; keep the rarest words")
    return list(found)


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
    """Each token of a term earns a reward, which a path keeps only if it finishes the term.

    Terms are not shown to the decoder as a prompt. That holds few, and makes it leave words out.
    """

    def __init__(self, terms: Iterable[str], vocabulary: Vocabulary) -> None:
        self.start = Match()
        spellings = {own for term in terms for own in (term, term[:1].upper() + term[1:])}
        for tokens in sorted((vocabulary.encode(f" {own}") for own in spellings), key=len):
            node = self.start
            for token in tokens:
                gain = _FIRST if node is self.start else _NEXT
                node = node.next.setdefault(token, Match(node.owed + gain, gain))
            node.owed = 0.0

    def favour(self, match: Match, scores: Floats) -> None:
        """Raise the tokens that would earn something after a match, over those that would not."""
        scores[self.start.tokens] += _FIRST
        if match is not self.start:
            scores[match.tokens] += _NEXT + match.owed

    def advance(self, match: Match, token: int) -> tuple[float, Match]:
        """What a token earns, and the match after it."""
        if after := match.next.get(token):
            return after.gain, after
        after = self.start.next.get(token, self.start)
        return after.gain - match.owed, after
