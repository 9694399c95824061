"""The pieces that the automaton runs on, and the tags by which they report what was said."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from functools import cached_property

from sayagain.grammar.model import Action, Capture, Command, Rule, Slot, Value, Weight

BREAK = " "
"""In a key: a break between words. Two numerals on either side of it are two numbers."""
SOFT_BREAK = "~"
"""In a key: a break that numerals may be written across, as "two seven" is written 27."""
APART = "|"
"""In a key: a break that must be written if it falls between two letters."""
ANY = "*"
"""In a key: any letter or figure."""


class Mark(Enum):
    OPEN = auto()  # a list's value starts here; a Slot or Capture tag ends it
    FREE_START = auto()  # the words from here to FREE_END are the speaker's own
    FREE_END = auto()
    SKIPPED = auto()  # a skip word or filler starts here
    INEXACT = auto()  # the spelling only sounds like the grammar's; an exact one wins over it
    NEGATIVE = auto()  # the number is below zero
    NUMERAL = auto()  # the number so far was written in figures, and has no words yet


@dataclass(frozen=True, slots=True)
class Character:
    """The next character of the open string."""

    character: str


@dataclass(frozen=True, slots=True)
class Add:
    """A part of the open number."""

    amount: int | Decimal


@dataclass(frozen=True, slots=True)
class Enter:
    """A rule starts here; the rule itself, as a tag, ends it."""

    rule: Rule


Tag = (
    str | Mark | Character | Add | Enter | Value | Slot | Capture | Rule | Action | Weight | Command
)
"""A plain string is text in the grammar's own words."""
Tags = tuple[Tag, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Emit:
    """Report tags and match nothing."""

    tags: Tags


class Lexicon:
    """One of many keys, each with its tags: a trie whose branches are made when first walked."""

    def __init__(self, entries: Iterable[tuple[str, Tags]]) -> None:
        self._entries = sorted(entries, key=lambda entry: entry[0])
        self._span = (0, len(self._entries), 0)

    @property
    def size(self) -> int:
        return self._span[1] - self._span[0]

    @cached_property
    def endings(self) -> list[Tags]:
        """The tags of the keys that end here."""
        first, stop, depth = self._span
        at = first
        while at < stop and len(self._entries[at][0]) == depth:
            at += 1
        return [tags for _, tags in self._entries[first:at]]

    @cached_property
    def branches(self) -> dict[str, Lexicon]:
        first, stop, depth = self._span
        first += len(self.endings)
        branches = {}
        while first < stop:
            key = self._entries[first][0]
            limit = key[:depth] + chr(ord(key[depth]) + 1)
            end = bisect_left(self._entries, limit, first, stop, key=lambda entry: entry[0])
            branches[key[depth]] = self._view(first, end, depth + 1)
            first = end
        return branches

    @cached_property
    def beyond(self) -> Lexicon:
        """This branch without the keys that end here."""
        first, stop, depth = self._span
        return self._view(first + len(self.endings), stop, depth) if self.endings else self

    def _view(self, first: int, stop: int, depth: int) -> Lexicon:
        view = Lexicon(())
        view._entries, view._span = self._entries, (first, stop, depth)
        return view


@dataclass(frozen=True, eq=False, slots=True)
class All:
    """Each term in order."""

    terms: tuple[Term, ...]


class OneOf:
    """One of some terms, which are not built until the search comes this far."""

    def __init__(self, build: Callable[[], Iterable[Term]]) -> None:
        self._build = build

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return tuple(self._build())


@dataclass(frozen=True, slots=True)
class Shuffle:
    """The parts of a permutation that are still to come: (term, may be left out)."""

    parts: tuple[tuple[Term, bool], ...]

    def steps(self) -> Iterator[tuple[Term, Shuffle]]:
        for i, (term, _) in enumerate(self.parts):
            yield term, Shuffle(self.parts[:i] + self.parts[i + 1 :])


@dataclass(frozen=True, slots=True)
class Loop:
    """The repeats of a term that are still to come."""

    term: Term
    fewest: int
    most: int | None

    @property
    def after_one(self) -> Loop:
        return Loop(self.term, max(0, self.fewest - 1), self.most and self.most - 1)


Term = Emit | Lexicon | All | OneOf | Shuffle | Loop

NOTHING = Emit(())
RESUME = Emit(())
"""Ends an aside: words, such as a filler, that bring the sentence no nearer its end."""


def keys(*spellings: str, tags: Tags = ()) -> Lexicon:
    """Any of the spellings, all with the same tags."""
    return Lexicon((spelling, tags) for spelling in spellings)


def one_of(*terms: Term) -> OneOf:
    return OneOf(lambda: terms)
