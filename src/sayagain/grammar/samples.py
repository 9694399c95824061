"""Example sentences that show as much of a grammar as they can in few words."""

import itertools
import random
from collections.abc import Iterator
from collections.abc import Sequence as Listing
from typing import TypeVar

from sayagain.grammar.model import (
    Choice,
    Digits,
    Expression,
    Grammar,
    Numbers,
    Permutation,
    Sequence,
    Slot,
    Text,
)
from sayagain.grammar.words import Words

MAX_PARTS = 2000  # expressions visited for one sentence; no command that long can be said

_T = TypeVar("_T")


def sample_sentences(grammar: Grammar, words: Words, seed: int = 0) -> Iterator[str]:
    """Sentences without end. Each choice goes through all its items before it repeats one."""
    rng = random.Random(seed)
    decks: dict[object, list[int]] = {}

    def deal(owner: object, items: Listing[_T]) -> _T:
        if not decks.get(owner):
            decks[owner] = rng.sample(range(len(items)), len(items))
        return items[decks[owner].pop()]

    def say(expression: Expression) -> Iterator[str]:
        yield ""  # lets the caller count parts that say nothing
        match expression:
            case Text(text):
                yield text
            case Choice(items):
                yield from say(deal(expression, items))
            case Sequence(items):
                for item in items:
                    yield from say(item)
            case Permutation(items):
                for item in rng.sample(items, len(items)):
                    yield from itertools.chain(" ", say(item), " ")
            case Slot(name):
                source = grammar.lists[name]
                if isinstance(source, Digits):
                    count = rng.randint(source.shortest, source.longest)
                    yield " ".join(words.say(deal(source, range(10))) for _ in range(count))
                elif isinstance(source, Numbers):
                    yield words.say(rng.choice(source.wholes))
                else:
                    yield from say(deal(source, source.values).spoken)

    while True:
        parts = itertools.islice(say(deal(grammar, grammar.commands).sentence), MAX_PARTS)
        yield " ".join("".join(parts).split())
