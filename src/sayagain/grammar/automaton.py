"""One lazy automaton over text as people and networks write it.

Case, punctuation and spacing are free between letters, so "Check-list." is "check list". Around
figures they carry meaning and are held to the grammar: 1.5, 15, 1 5 and -15 all differ.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from sayagain.errors import GrammarError
from sayagain.grammar.compiler import Compiler
from sayagain.grammar.model import Grammar
from sayagain.grammar.places import Arc, Gap, Place, Places
from sayagain.grammar.readings import Reading, Trail, interpret
from sayagain.grammar.terms import Mark

MAX_PARSES = 20_000  # ways to read the same text that are followed at once
_MAX_TRAILS = 8  # readings kept that have reached the same place


class _Wrote(Enum):
    """What the text has held since the grammar's last symbol."""

    START = auto()
    LETTER = auto()  # nothing, after a letter
    FIGURE = auto()  # nothing, after a figure
    SIGN = auto()  # nothing, after a minus, decimal point or thousands comma
    FIGURE_COMMA = auto()
    FIGURE_STOP = auto()
    FIGURE_HYPHEN = auto()
    FIGURE_SPACE = auto()
    PUNCTUATION = auto()
    SPACE = auto()
    OPENER = auto()


PUNCTUATION = ",.!?-':;\u2019\u2026\u3002\u3001\uff0c\uff01\uff1f\u060c\u061f\u0964"
OPENERS = "\u00bf\u00a1"
_MARKS = re.compile(f"([{re.escape(PUNCTUATION)}])[{re.escape(PUNCTUATION)}]+")
_FIGURES = frozenset("0123456789")
_SIGNS = frozenset(".,-")
# At most one mark and one space come between symbols, so no search can go round in circles.
_SEPARATORS: dict[_Wrote, dict[str, _Wrote]] = {wrote: {} for wrote in _Wrote} | {
    _Wrote.START: {" ": _Wrote.SPACE} | dict.fromkeys(OPENERS, _Wrote.OPENER),
    _Wrote.SPACE: dict.fromkeys(OPENERS, _Wrote.OPENER),
    _Wrote.LETTER: {" ": _Wrote.SPACE} | dict.fromkeys(PUNCTUATION, _Wrote.PUNCTUATION),
    _Wrote.PUNCTUATION: {" ": _Wrote.SPACE},
    _Wrote.FIGURE: dict.fromkeys(PUNCTUATION, _Wrote.FIGURE_STOP)
    | {" ": _Wrote.FIGURE_SPACE, ",": _Wrote.FIGURE_COMMA}
    | dict.fromkeys("-:", _Wrote.FIGURE_HYPHEN),
    _Wrote.FIGURE_COMMA: {" ": _Wrote.FIGURE_SPACE},
    _Wrote.FIGURE_STOP: {" ": _Wrote.FIGURE_SPACE},
    _Wrote.FIGURE_HYPHEN: {" ": _Wrote.FIGURE_SPACE},
}
# The grammar's gaps that each kind of writing may stand for, in front of a figure.
_BEFORE_FIGURE = {
    _Wrote.FIGURE: (Gap.NONE, Gap.SOFT),
    _Wrote.FIGURE_COMMA: (Gap.SOFT,),
    _Wrote.FIGURE_STOP: (),
    _Wrote.FIGURE_HYPHEN: (Gap.SOFT, Gap.WORD),
    _Wrote.FIGURE_SPACE: (Gap.SOFT, Gap.WORD),
}
_JOINED = (_Wrote.LETTER, _Wrote.FIGURE, _Wrote.SIGN)


class _Thread(NamedTuple):
    place: Place
    wrote: _Wrote

    def moves(self, char: str) -> Iterator[tuple[_Thread, Arc | None]]:
        """Where `char` leads: along an arc as a symbol, or along none as a separator."""
        if after := _SEPARATORS[self.wrote].get(char):
            yield _Thread(self.place, after), None
        arcs = self.place.exits[0].get(char, ())
        if char in _FIGURES:
            gaps = _BEFORE_FIGURE.get(self.wrote, tuple(Gap))
            yield from ((_Thread(a.target, _Wrote.FIGURE), a) for a in arcs if a.gap in gaps)
        elif char in _SIGNS:
            spaces = (_Wrote.START, _Wrote.SPACE, _Wrote.FIGURE_SPACE)
            if self.wrote in (spaces if char == "-" else (_Wrote.FIGURE,)):
                yield from ((_Thread(a.target, _Wrote.SIGN), a) for a in arcs)
        elif self.wrote is not _Wrote.SIGN:
            yield from ((_Thread(a.target, _Wrote.LETTER), a) for a in arcs)

    @property
    def endings(self) -> list[Trail]:
        return [] if self.wrote is _Wrote.SIGN else self.place.exits[1]

    @property
    def alive(self) -> bool:
        """Whether any text can finish from here; "2 " is no start of the numeral 25."""
        if self.wrote not in _BEFORE_FIGURE and self.wrote is not _Wrote.SIGN:
            return True
        onward = (*self.place.exits[0], " ")
        moves = (move for char in onward for move in self.moves(char))
        return bool(self.endings) or any(arc or target.alive for target, arc in moves)


class State:
    """Everything that a prefix of a sentence could be."""

    def __init__(self, automaton: Automaton, threads: frozenset[_Thread]) -> None:
        self._automaton = automaton
        self._threads = threads
        self._next: dict[str, State | None] = {}

    @cached_property
    def complete(self) -> bool:
        """Whether the prefix is a whole sentence."""
        return any(thread.endings for thread in self._threads)

    @cached_property
    def can_continue(self) -> bool:
        """Whether more words, skip words included, may follow."""
        return any(thread.place.exits[0] for thread in self._threads)

    @cached_property
    def characters(self) -> str:
        """The lower-case characters that might come next; `step` has the last word."""
        found: set[str] = set()
        for place, wrote in self._threads:
            found.update(place.exits[0], _SEPARATORS[wrote])
        return "".join(sorted(found))

    def step(self, char: str) -> State | None:
        """The state after one lower-case character, or None if no sentence goes on so."""
        if char not in self._next:
            moves = (move for thread in self._threads for move in thread.moves(char))
            threads = frozenset(target for target, _ in moves if target.alive)
            self._next[char] = self._automaton.state(threads) if threads else None
        return self._next[char]


class Automaton:
    """A grammar, ready to be searched. It grows as it is used; threads may share it."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        compiler = Compiler(grammar)
        self.words = compiler.words
        self._states: dict[frozenset[_Thread], State] = {}
        self._first = _Thread(
            Places(compiler, skipping=bool(grammar.skip_words)).start, _Wrote.START
        )
        self.start = self.state(frozenset([self._first]))

    @property
    def size(self) -> int:
        """How many states have been built so far."""
        return len(self._states)

    def state(self, threads: frozenset[_Thread]) -> State:
        _check_parses(len(threads))
        return self._states.get(threads) or self._states.setdefault(threads, State(self, threads))

    def read(self, text: str) -> list[Reading]:
        """What a whole sentence means: nothing, one reading, or several that fit equally well."""
        # Each thread keeps the trails that break words least unlike the grammar: "a part" is
        # also "apart", but only when the grammar has no "a part".
        live: dict[_Thread, tuple[int, list[Trail]]] = {self._first: (0, [()])}
        for char in _MARKS.sub(r"\1", " ".join(text.lower().split())):
            reached: dict[_Thread, tuple[int, list[Trail]]] = {}
            for thread, (misfits, trails) in live.items():
                for target, arc in thread.moves(char):
                    cost, longer = misfits, trails
                    if arc is not None:
                        if char.isalpha() and thread is not self._first:
                            cost += (thread.wrote in _JOINED) != (arc.gap is Gap.NONE)
                        if arc.before or arc.after:
                            cost += (arc.before + arc.after).count(Mark.INEXACT)
                            longer = [trail + arc.before + arc.after for trail in trails]
                    rival = reached.get(target)
                    if rival is None or cost < rival[0]:
                        reached[target] = cost, longer
                    elif cost == rival[0]:
                        merged = list(dict.fromkeys(rival[1] + longer))
                        reached[target] = cost, merged[:_MAX_TRAILS]
            live = reached
            _check_parses(len(live))
        ends = [
            (misfits + ending.count(Mark.INEXACT), trail + ending)
            for thread, (misfits, trails) in live.items()
            for ending in thread.endings
            for trail in trails
        ]
        fewest = min((misfits for misfits, _ in ends), default=0)
        return interpret([t for misfits, t in ends if misfits == fewest], self.grammar, self.words)


def _check_parses(count: int) -> None:
    if count > MAX_PARSES:
        raise GrammarError(
            f"the grammar reads the same words in more than {MAX_PARSES:,} ways; "
            "make the parts of its permutations and options differ"
        )
