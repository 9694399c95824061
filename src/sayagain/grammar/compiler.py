"""From a grammar's expressions to the automaton's terms, as the search reaches them."""

import itertools
import math
from collections.abc import Iterator
from functools import cache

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
    Values,
)
from sayagain.grammar.numbers import NumberTerms
from sayagain.grammar.terms import All, Emit, Lexicon, Mark, OneOf, Out, Shuffle, Tags, Term, keys
from sayagain.grammar.words import Words, plain

_MAX_JOINED = 16  # a text with more spellings than this is matched piece by piece


class Compiler:
    """Gives each expression and list of one grammar exactly one term."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self.words = Words(grammar.language)
        self._numbers = NumberTerms(self.words)
        self._term = cache(self._build)
        self._list = cache(self._build_list)
        self._is_optional = cache(self._can_be_silent)

    def commands(self) -> Term:
        commands = self._grammar.commands
        return OneOf(lambda: (All((self._term(c.sentence), Emit((c,)))) for c in commands))

    def skip_words(self) -> Term:
        return self._texts([(f"{words} ", ()) for words in self._grammar.skip_words])

    def _build(self, expression: Expression) -> Term:
        match expression:
            case Text(text):
                return self._texts([(text, (text,))])
            case Sequence(items):
                return OneOf(lambda: [All(tuple(map(self._term, items)))])
            case Choice(items):
                return OneOf(lambda: map(self._term, items))
            case Permutation(items):
                return Shuffle(tuple((self._term(i), self._is_optional(i)) for i in items))
            case Slot(source):
                return All((Emit((Mark.OPEN,)), self._list(source), Emit((expression,))))

    def _build_list(self, name: str) -> Term:
        source = self._grammar.lists[name]
        if isinstance(source, Digits):
            return self._numbers.digits(source)
        if isinstance(source, Numbers):
            return self._numbers.numbers(source)

        def values() -> Iterator[Term]:
            texts = []
            for value in source.values:
                out = () if value.out is None else (Out(value.out),)
                if isinstance(value.spoken, Text):
                    texts.append((value.spoken.text, (value.spoken.text, *out)))
                else:
                    yield All((self._term(value.spoken), Emit(out)))
            yield self._texts(texts)

        return OneOf(values)

    def _texts(self, texts: list[tuple[str, Tags]]) -> Term:
        """Any of the texts, in any of its spellings; nearly all share one trie."""
        entries: list[tuple[str, Tags]] = []
        others: list[Term] = []
        slurred = [
            (form, (Mark.INEXACT, *tags))
            for text, tags in texts
            for form in self.words.slurred(text)
        ]
        for text, tags in texts + slurred:
            pieces = self.words.spellings(text)
            if math.prod(map(len, pieces)) <= _MAX_JOINED:
                entries += (("".join(parts), tags) for parts in itertools.product(*pieces))
            else:
                others.append(All((*(keys(*piece) for piece in pieces), Emit(tags))))
        lexicon = Lexicon(entries)
        return OneOf(lambda: (lexicon, *others)) if others else lexicon

    def _can_be_silent(self, expression: Expression) -> bool:
        match expression:
            case Text(text):
                return not plain(text).strip()
            case Sequence(items) | Permutation(items):
                return all(map(self._is_optional, items))
            case Choice(items):
                return any(map(self._is_optional, items))
            case Slot(name):
                source = self._grammar.lists[name]
                values = source.values if isinstance(source, Values) else ()
                return any(self._is_optional(value.spoken) for value in values)
