"""One lazy automaton over text as people and networks write it."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, lru_cache, partial

from sayagain.errors import GrammarError
from sayagain.grammar import hesitation
from sayagain.grammar.compiler import Compiler
from sayagain.grammar.model import Grammar
from sayagain.grammar.places import Places
from sayagain.grammar.readings import Reading, Trail, count_symbols, first_commands, interpret
from sayagain.grammar.terms import ANY, BREAK, RESUME, All, Lexicon, Mark, Tags, keys, one_of
from sayagain.grammar.writing import Thread, Wrote, tidy

MAX_PARSES = 5_000  # ways to read the same text that are followed at once
_MAX_TRAILS = 16  # readings kept that have reached the same place
# A reading costs 1 for each letter of free text, and this for each liberty with the grammar.
_LIBERTY = 1000
_SKIP = 1  # so "please" is skipped, not taken into free text, unless the grammar has it there
_MOST_REPEATED_WORDS = 12
_OPENINGS = 64
_DOTS = (Wrote.SECOND_DOT, Wrote.THIRD_DOT)

_Live = dict[Thread, tuple[int, list[Trail]]]
"""Each thread's cost so far, and its trails."""


class State:
    """Everything that a prefix of a sentence could be."""

    def __init__(self, automaton: Automaton, threads: frozenset[Thread]) -> None:
        self._automaton = automaton
        self.threads = threads
        self._next: dict[str, State | None] = {}

    @cached_property
    def complete(self) -> bool:
        """Whether the prefix is a whole sentence."""
        return any(thread.endings for thread in self.threads)

    @cached_property
    def can_continue(self) -> bool:
        """Whether more words, other than skip words and fillers, may follow."""
        exits = (arcs for thread in self.threads for arcs in thread.place.exits[0].values())
        return any(Mark.SKIPPED not in arc.before for arcs in exits for arc in arcs)

    @cached_property
    def aside(self) -> bool:
        """Whether the last words can only be a skip word, a filler, a repeat or "..."."""
        return all(t.place.aside or t.wrote in _DOTS for t in self.threads)

    @cached_property
    def breadth(self) -> int:
        """Roughly how many words and names may be under way after the next symbol."""
        exits = (arcs for thread in self.threads for arcs in thread.place.exits[0].values())
        terms = {arc.target.term for arcs in exits for arc in arcs}
        return sum(term.size for term in terms if isinstance(term, Lexicon))

    @cached_property
    def free(self) -> bool:
        """Whether free text may follow, and so any letter besides `characters`."""
        return ANY in self.characters

    @cached_property
    def characters(self) -> str:
        """The lower-case characters that might come next; `step` has the last word."""
        return "".join(sorted({char for thread in self.threads for char in thread.characters}))

    def step(self, char: str) -> State | None:
        """The state after one lower-case character, or None if no sentence goes on so."""
        if char not in self._next:
            moves = (move for thread in self.threads for move in thread.moves(char))
            threads = frozenset(target for target, _ in moves if target.alive)
            self._next[char] = self._automaton.state(threads) if threads else None
        return self._next[char]


class Automaton:
    """A grammar, ready to be searched. It grows as it is used; threads may share it."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        compiler = Compiler(grammar)
        self.words = compiler.words
        self._places = Places(compiler)
        self._states: dict[frozenset[Thread], State] = {}
        self._restarts: dict[tuple[State, str], State] = {}
        self._first = Thread(self._places.start, Wrote.START)
        # Most of the work of reading lies in the first word, which many commands may share.
        self._opened = lru_cache(_OPENINGS)(partial(_follow, {self._first: (0, [()])}, first=0))
        self._urgent = any(command.urgent for command in grammar.commands)
        self.start = self.state(frozenset([self._first]))

    @property
    def size(self) -> int:
        """How many states and restarts are kept."""
        return len(self._states) + len(self._restarts)

    def state(self, threads: frozenset[Thread]) -> State:
        _check_parses(len(threads))
        return self._states.get(threads) or self._states.setdefault(threads, State(self, threads))

    def hesitating(self, state: State, text: str) -> State:
        """`state`, which `text` led to; but where a speaker may say those words again, that too."""
        if text.count(" ") > _MOST_REPEATED_WORDS or (state.complete and not self._urgent):
            return state
        if (state, text) not in self._restarts:
            self._restarts[state, text] = self._with_restart(state, text)
        return self._restarts[state, text]

    def _with_restart(self, state: State, text: str) -> State:
        unit = hesitation.opening(text, self.words)
        if state.complete:
            urgent = [r for r in self.read(text) if r.command.urgent]
            unit = hesitation.opening(urgent[0].text, self.words) if urgent else []
        elif not hesitation.may_repeat(unit, self.words) or not text[-1].isalpha():
            unit = []
        if not unit:
            return state
        filler = one_of(keys(""), keys(*(BREAK + word for word in self.words.fillers)))
        again = All((filler, keys(BREAK + BREAK.join(unit)), RESUME))
        on_course = (t for t in state.threads if t.place.between_words and not t.place.aside)
        more = {Thread(self._places.push(again, t.place), t.wrote) for t in on_course}
        return self.state(state.threads | more)

    def read(self, text: str, *, repeats: bool = True) -> list[Reading]:
        """What a whole sentence means: nothing, one reading, or several that fit equally well.

        With `repeats`, its start may have been said twice.
        """
        text = tidy(text)
        if (readings := self._read(text)) or not repeats:
            return readings
        for unit, rest in hesitation.without_repeats(text, self.words):
            readings = self._read(rest)
            if self._read(unit):  # a whole command, which only urgency excuses
                readings = [reading for reading in readings if reading.command.urgent]
            elif not hesitation.may_repeat(unit.split(), self.words):
                continue
            if readings:
                by = count_symbols(text) - count_symbols(rest)
                return [
                    replace(r, spans={k: (a + by, b + by) for k, (a, b) in r.spans.items()})
                    for r in readings
                ]
        return []

    def _read(self, text: str) -> list[Reading]:
        return first_commands(self.every_reading(text))

    def every_reading(self, text: str) -> list[Reading]:
        """The readings of a `tidy` text, with those that an earlier command hides."""
        opening = text[: text.find(" ") + 2] if " " in text else ""
        live = _follow(self._opened(opening), text, len(opening))
        ends: dict[int, list[Trail]] = {}
        for thread, (spent, trails) in live.items():
            for tags in thread.endings:
                whole = [(*trail, len(text), *tags) for trail in trails]
                ends.setdefault(spent + _liberties(tags), []).extend(whole)
        found = (interpret(ends[cost], text, self.grammar, self.words) for cost in sorted(ends))
        return next(filter(None, found), [])


def _follow(live: _Live, text: str, first: int) -> _Live:
    """From the threads that are `live` before a place in the text, to those at its end."""
    # Each thread keeps its cheapest trails: "a part" is also "apart", but only when the
    # grammar has no "a part", and it is free text only when the grammar has neither.
    for at, char in enumerate(text[first:], first):
        reached: _Live = {}
        for thread, (spent, trails) in live.items():
            for target, arc in thread.moves(char):
                cost, longer = spent, trails
                if arc is not None:
                    cost += arc.free + _LIBERTY * thread.misfits(arc, char)
                    if arc.before or arc.after:
                        cost += _liberties(arc.before + arc.after)
                        longer = [(*t, at, *arc.before, at + 1, *arc.after) for t in trails]
                rival = reached.get(target)
                if rival is None or cost < rival[0]:
                    reached[target] = cost, longer
                elif cost == rival[0]:
                    reached[target] = cost, list(dict.fromkeys(rival[1] + longer))[:_MAX_TRAILS]
        if not (live := reached):
            break
        _check_parses(len(live))
    return live


def _liberties(tags: Tags) -> int:
    return _LIBERTY * tags.count(Mark.INEXACT) + _SKIP * tags.count(Mark.SKIPPED)


def _check_parses(count: int) -> None:
    if count > MAX_PARSES:
        raise GrammarError(
            f"the grammar reads the same words in more than {MAX_PARSES:,} ways; "
            "make the parts of its permutations and options differ"
        )
