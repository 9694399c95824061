"""The grammar as a graph of places joined by one symbol each, built only where it is walked."""

from __future__ import annotations

from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from sayagain.errors import GrammarError
from sayagain.grammar.compiler import Compiler
from sayagain.grammar.terms import (
    APART,
    BREAK,
    RESUME,
    SOFT_BREAK,
    All,
    Emit,
    Enter,
    Lexicon,
    Loop,
    OneOf,
    Tags,
    Term,
)

MAX_BRANCHES = 200_000  # followed from one place without reading a symbol


class Gap(IntEnum):
    """What the grammar has between two symbols."""

    NONE = 0
    SOFT = 1
    WORD = 2
    APART = 3


_GAPS = {SOFT_BREAK: Gap.SOFT, BREAK: Gap.WORD, APART: Gap.APART}


class Arc(NamedTuple):
    """Read a symbol after `gap`, reporting some tags `before` it and some `after`."""

    gap: Gap
    before: Tags
    after: Tags
    target: Place
    free: bool = False
    """Whether the symbol is one of free text."""


class Place:
    """What remains to be said: `term`, then all of `rest`. The end has no term."""

    def __init__(self, graph: Places, term: Term | None, rest: Place | None) -> None:
        self._graph = graph
        self.term = term
        self.rest = rest or self
        self.aside: bool = term is RESUME or (rest is not None and rest.aside)

    @cached_property
    def exits(self) -> tuple[dict[str, list[Arc]], list[Tags]]:
        """The arcs for each next symbol, and the tags of each way to end the sentence here."""
        return self._graph.explore(self)

    @property
    def between_words(self) -> bool:
        arcs, endings = self.exits
        return bool(endings) or any(arc.gap for found in arcs.values() for arc in found)


class Places:
    """Makes each place once, so that places can be compared by identity."""

    def __init__(self, compiler: Compiler) -> None:
        self._known: dict[tuple[Term, Place], Place] = {}
        self._skip = compiler.skip_words()
        self._break = Lexicon([(BREAK, ())])
        self._spoken_break = Lexicon([(BREAK, (" ",))])
        sentence = All((self._break, compiler.commands(), self._break))
        self.start = self.push(sentence, Place(self, None, None))

    def push(self, term: Term, rest: Place) -> Place:
        """The place from which `term` is said, and then all of `rest`."""
        key = term, rest
        return self._known.get(key) or self._known.setdefault(key, Place(self, term, rest))

    def explore(self, origin: Place) -> tuple[dict[str, list[Arc]], list[Tags]]:
        """Follow every path from `origin` as far as its first symbol."""
        arcs: dict[str, list[Arc]] = {}
        endings: list[Tags] = []
        seen = set()
        # A path may not reach its `barrier` unless it reads a symbol. This stops empty
        # repeats, and optional parts of a permutation being left out in every possible order.
        paths: list[tuple[Place, Gap, Tags, Place | None]] = [(origin, Gap.NONE, (), None)]
        while paths:
            place, gap, tags, barrier = paths.pop()
            key = place, gap, barrier, tuple(tag for tag in tags if not isinstance(tag, str))
            if place is barrier or key in seen:
                continue
            seen.add(key)
            if len(seen) > MAX_BRANCHES:
                raise GrammarError(
                    f"the grammar branches more than {MAX_BRANCHES:,} ways at one word; "
                    "use fewer nested options, or put plain phrases in a list"
                )
            term, rest = place.term, place.rest
            if term is None:
                endings.append(tags)
            elif isinstance(term, Emit):
                if not _goes_round(tags, term.tags):
                    paths.append((rest, gap, tags + term.tags, barrier))
            elif isinstance(term, All):
                for part in reversed(term.terms):
                    rest = self.push(part, rest)
                paths.append((rest, gap, tags, barrier))
            elif isinstance(term, OneOf):
                paths += ((self.push(t, rest), gap, tags, barrier) for t in reversed(term.terms))
            elif isinstance(term, Lexicon):
                paths += ((rest, gap, tags + ending, barrier) for ending in term.endings[::-1])
                for symbol, branch in term.branches.items():
                    onward = self.push(branch, rest)
                    if symbol in _GAPS:
                        wider = max(gap, _GAPS[symbol])
                        if gap is Gap.NONE and symbol != APART:  # once between two words
                            paths.append((self.push(self._skip, onward), Gap.APART, tags, onward))
                        paths.append((onward, wider, tags, barrier))
                    else:
                        found = arcs.setdefault(symbol, [])
                        # A key's last symbol leads straight to `rest`, whichever key it was.
                        found += (Arc(gap, tags, ending, rest) for ending in branch.endings)
                        if branch.branches:
                            found.append(Arc(gap, tags, (), self.push(branch.beyond, rest)))
            elif isinstance(term, Loop):
                if not term.fewest:
                    paths.append((rest, gap, tags, barrier))
                if term.most != 0:
                    then = self.push(term.after_one, rest)
                    paths.append((self.push(term.term, then), gap, tags, then))
            else:
                if all(optional for _, optional in term.parts):
                    paths.append((self.push(self._spoken_break, rest), gap, tags, barrier))
                for part, others in term.steps():
                    then = self.push(others, rest)
                    first = self.push(self._spoken_break, self.push(part, then))
                    paths.append((first, gap, tags, then))
        return arcs, endings


def _goes_round(tags: Tags, new: Tags) -> bool:
    """Whether a rule is entered from inside itself with nothing said, which adds no sentence."""
    return any(isinstance(t, Enter) and tags.count(t) > tags.count(t.rule) for t in new)
