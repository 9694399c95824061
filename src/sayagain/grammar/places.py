"""The grammar as a graph of places joined by one symbol each, built only where it is walked."""

from __future__ import annotations

from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from sayagain.errors import GrammarError
from sayagain.grammar.compiler import Compiler
from sayagain.grammar.terms import BREAK, SOFT_BREAK, All, Emit, Lexicon, OneOf, Tags, Term

MAX_BRANCHES = 500_000  # followed from one place without reading a symbol


class Gap(IntEnum):
    """What the grammar has between two symbols."""

    NONE = 0
    SOFT = 1
    WORD = 2


class Arc(NamedTuple):
    """Read a symbol after `gap`, reporting some tags `before` it and some `after`."""

    gap: Gap
    before: Tags
    after: Tags
    target: Place


class Place:
    """What remains to be said: `term`, then all of `rest`. The end has no term."""

    def __init__(self, graph: Places, term: Term | None, rest: Place | None) -> None:
        self._graph = graph
        self.term = term
        self.rest = rest or self

    @cached_property
    def exits(self) -> tuple[dict[str, list[Arc]], list[Tags]]:
        """The arcs for each next symbol, and the tags of each way to end the sentence here."""
        return self._graph.explore(self)


class Places:
    """Makes each place once, so that places can be compared by identity."""

    def __init__(self, compiler: Compiler, *, skipping: bool) -> None:
        self._known: dict[tuple[Term, Place], Place] = {}
        self._skip = compiler.skip_words() if skipping else None
        self._break = Lexicon([(BREAK, ())])
        self._spoken_break = Lexicon([(BREAK, (" ",))])
        sentence = All((self._break, compiler.commands(), self._break))
        self.start = self._push(sentence, Place(self, None, None))

    def _push(self, term: Term, rest: Place) -> Place:
        key = term, rest
        return self._known.get(key) or self._known.setdefault(key, Place(self, term, rest))

    def explore(self, origin: Place) -> tuple[dict[str, list[Arc]], list[Tags]]:
        """Follow every path from `origin` as far as its first symbol."""
        arcs: dict[str, list[Arc]] = {}
        endings: list[Tags] = []
        seen = set()
        # A path may not reach its `barrier` unless it reads a symbol. This keeps the optional
        # parts of a permutation from being left out in every possible order.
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
                paths.append((rest, gap, tags + term.tags, barrier))
            elif isinstance(term, All):
                for part in reversed(term.terms):
                    rest = self._push(part, rest)
                paths.append((rest, gap, tags, barrier))
            elif isinstance(term, OneOf):
                paths += ((self._push(t, rest), gap, tags, barrier) for t in reversed(term.terms))
            elif isinstance(term, Lexicon):
                paths += ((rest, gap, tags + ending, barrier) for ending in term.endings)
                for symbol, branch in term.branches.items():
                    onward = self._push(branch, rest)
                    if symbol == SOFT_BREAK:
                        paths.append((onward, max(gap, Gap.SOFT), tags, barrier))
                    elif symbol == BREAK:
                        if self._skip is not None:
                            again = self._push(self._break, onward)
                            paths.append((self._push(self._skip, again), Gap.WORD, tags, again))
                        paths.append((onward, Gap.WORD, tags, barrier))
                    else:
                        found = arcs.setdefault(symbol, [])
                        # A key's last symbol leads straight to `rest`, whichever key it was.
                        found += (Arc(gap, tags, ending, rest) for ending in branch.endings)
                        if branch.branches:
                            found.append(Arc(gap, tags, (), self._push(branch.beyond, rest)))
            else:
                if all(optional for _, optional in term.parts):
                    paths.append((self._push(self._spoken_break, rest), gap, tags, barrier))
                for part, others in term.steps():
                    then = self._push(others, rest)
                    first = self._push(self._spoken_break, self._push(part, then))
                    paths.append((first, gap, tags, then))
        return arcs, endings
