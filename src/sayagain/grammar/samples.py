"""Example sentences that show as much of a grammar as they can in few words."""

import itertools
import random
import string
from collections.abc import Iterator
from collections.abc import Sequence as Listing
from typing import TypeVar

from sayagain.grammar.characters import NATO
from sayagain.grammar.facts import Facts, parts
from sayagain.grammar.model import (
    Characters,
    Choice,
    Expression,
    Grammar,
    Numbers,
    Permutation,
    Repeat,
    Sequence,
    Slot,
    SlotList,
    Text,
    Values,
)
from sayagain.grammar.words import words_of

MAX_PARTS = 2000  # expressions visited for one sentence; no command that long can be said
_EXTRA_REPEATS = 3
_DOUBLED = 0.25
_FREE_TEXTS = ("something", "good morning", "the blue one")

_T = TypeVar("_T")


def sample_sentences(grammar: Grammar, seed: int = 0) -> Iterator[str]:
    """Sentences without end. Each choice goes through all its items before it repeats one."""
    sampler = _Sampler(grammar, seed)
    sentences = [c.sentence for c in grammar.commands if sampler.facts.possible(c.sentence)]
    # Half go without the wake phrase, or the decoder would hear it where it was not said.
    openings: list[Expression] = [Sequence()]
    openings += [grammar.wake] if grammar.asleep and grammar.wake else []
    for opening in itertools.cycle(openings if sentences else ()):
        yield sampler.say(Sequence((opening, sampler.deal(grammar, sentences))))


class _Sampler:
    def __init__(self, grammar: Grammar, seed: int) -> None:
        self.facts = Facts(grammar)
        self._words = words_of(grammar.language)
        self._rng = random.Random(seed)
        self._decks: dict[object, list[int]] = {}

    def deal(self, owner: object, items: Listing[_T]) -> _T:
        if not self._decks.get(owner):
            self._decks[owner] = self._rng.sample(range(len(items)), min(len(items), MAX_PARTS))
        return items[self._decks[owner].pop()]

    def say(self, sentence: Expression) -> str:
        said: list[str] = []
        waiting = [sentence]
        for _ in range(MAX_PARTS):
            if not waiting:
                return " ".join("".join(said).split())
            if isinstance(expression := waiting.pop(), Text):
                said.append(expression.text)
            else:
                waiting += reversed(self._expand(expression))
        return ""

    def _expand(self, expression: Expression) -> Listing[Expression]:
        match expression:
            case Choice(items):
                while not self.facts.possible(item := self.deal(expression, items)):
                    pass
                return [item]
            case Permutation(items):
                shuffled = self._rng.sample(items, len(items))
                return [part for item in shuffled for part in (Text(" "), item, Text(" "))]
            case Repeat(item, fewest, most):
                most = fewest + _EXTRA_REPEATS if most is None else most
                return [item] * self._rng.randint(fewest, most) if self.facts.possible(item) else []
            case Slot():
                return [self._value(self.facts.source(expression))]
        return parts(expression)

    def _value(self, source: SlotList) -> Expression:
        if isinstance(source, Values):
            while not self.facts.possible(spoken := self.deal(source, source.values).spoken):
                pass
            return spoken
        if isinstance(source, Numbers):
            number = self._rng.choice(source.wholes)
            return Text(
                self._words.ordinal(number)[0] if source.ordinal else self._words.say(number)
            )
        if isinstance(source, Characters):
            names = [self._words.say(digit) for digit in range(10)] * source.digits
            if source.letters:
                names += [*string.ascii_uppercase, *NATO.split()[1:4]]
            elif self._words.english:
                names.append("oh")
            count = self._rng.randint(source.shortest, source.longest)
            joint = ", " if source.letters else " "
            said = [self.deal(source, names)]
            while len(said) < count:  # with doubles, or the decoder would not expect any
                said.append(said[-1] if self._rng.random() < _DOUBLED else self.deal(source, names))
            return Text(joint.join(said))
        return Text(self.deal(source, _FREE_TEXTS))
