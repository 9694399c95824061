"""From a grammar's expressions to the automaton's terms, as the search reaches them."""

import itertools
import math
from collections.abc import Iterable
from functools import cache
from weakref import WeakKeyDictionary

from sayagain.grammar.characters import characters
from sayagain.grammar.facts import Facts
from sayagain.grammar.model import (
    Action,
    Capture,
    Characters,
    Choice,
    Expression,
    FreeText,
    Grammar,
    Numbers,
    Permutation,
    Repeat,
    Rule,
    Sequence,
    Slot,
    SlotList,
    Text,
    Values,
    Weight,
)
from sayagain.grammar.numbers import NumberTerms
from sayagain.grammar.terms import (
    ANY,
    APART,
    BREAK,
    NOTHING,
    RESUME,
    All,
    Emit,
    Enter,
    Lexicon,
    Loop,
    Mark,
    OneOf,
    Shuffle,
    Tags,
    Term,
    keys,
    one_of,
)
from sayagain.grammar.words import Words, plain, words_of

_MAX_JOINED = 16  # a text with more spellings than this is matched piece by piece
_MOST_SKIPPED = 3  # in a row
_OPEN = Emit((Mark.OPEN,))
_FREE_TEXT = All(
    (
        Emit((Mark.FREE_START,)),
        Loop(All((keys("", BREAK), keys(ANY))), 1, None),
        Emit((Mark.FREE_END,)),
    )
)

# A long list's trie outlives any one state's automaton, for as long as the list itself does.
_tries: WeakKeyDictionary[Values, dict[Words, Term]] = WeakKeyDictionary()


class Compiler:
    """Gives each expression and list of one grammar exactly one term."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self.facts = Facts(grammar)
        self.words = words_of(grammar.language)
        self._numbers = NumberTerms(self.words)
        self._term = cache(self._build)
        self._list = cache(self._build_list)

    def commands(self) -> Term:
        commands = [c for c in self._grammar.commands if self.facts.possible(c.sentence)]
        each = OneOf(lambda: (All((self._term(c.sentence), Emit((c,)))) for c in commands))
        wake = self._grammar.wake
        return one_of(each, All((self._term(wake), each))) if wake else each

    def skip_words(self) -> Term:
        """One or more, each written apart: the "er" of "starter" is no filler."""
        skipped = [
            plain(words).split() for words in (*self._grammar.skip_words, *self.words.fillers)
        ]
        one = keys(*(APART.join(words) + APART for words in skipped if words))
        return Loop(All((Emit((Mark.SKIPPED,)), one, RESUME)), 1, _MOST_SKIPPED)

    def _build(self, expression: Expression) -> Term:
        match expression:
            case Text(text):
                return _texts([(expression, (text,))], self.words)
            case Sequence(items):
                return OneOf(lambda: [All(tuple(map(self._term, items)))])
            case Choice(items):
                return OneOf(lambda: self._options(filter(self.facts.possible, items)))
            case Permutation(items):
                return Shuffle(tuple((self._term(i), self.facts.optional(i)) for i in items))
            case Repeat(item, fewest, most):
                if not self.facts.possible(item):
                    return NOTHING
                return Loop(self._term(item), 0 if self.facts.optional(item) else fewest, most)
            case Slot():
                return All((_OPEN, self._list(self.facts.source(expression)), Emit((expression,))))
            case Capture(item):
                return All((_OPEN, self._term(item), Emit((expression,))))
            case Rule():
                enter, leave = Emit((Enter(expression),)), Emit((expression,))
                return OneOf(lambda: [All((enter, self._term(expression.body), leave))])
            case Action() | Weight():
                return Emit((expression,))

    def _options(self, items: Iterable[Expression]) -> list[Term]:
        texts: list[tuple[Text, Tags]] = []
        others = []
        for item in items:
            if isinstance(item, Text):
                texts.append((item, (item.text,)))
            else:
                others.append(self._term(item))
        return [_texts(texts, self.words), *others]

    def _build_list(self, source: SlotList) -> Term:
        match source:
            case Characters():
                return characters(source, self.words)
            case Numbers():
                return self._numbers.numbers(source)
            case FreeText():
                return _FREE_TEXT
        tries = _tries.setdefault(source, {})
        if self.words not in tries:
            texts = [
                (v.spoken, (v.spoken.text, v)) for v in source.values if isinstance(v.spoken, Text)
            ]
            tries[self.words] = _texts(texts, self.words)
        templates = [
            All((self._term(value.spoken), Emit((value,))))
            for value in source.values
            if not isinstance(value.spoken, Text) and self.facts.possible(value.spoken)
        ]
        return one_of(tries[self.words], *templates)


def _texts(texts: Iterable[tuple[Text, Tags]], words: Words) -> Term:
    """Any of the texts, in any of its spellings; nearly all share one trie."""
    entries: list[tuple[str, Tags]] = []
    others: list[Term] = []
    for text, exact in texts:
        forms = [(form, (Mark.INEXACT, *exact)) for form in text.sounds_like]
        forms += [(form, (Mark.INEXACT, *exact)) for form in words.slurred(text.text)]
        if not text.sounds_like or plain(text.text).strip():
            forms.append((text.text, exact))
        for form, tags in forms:
            pieces = words.spellings(form)
            if len(pieces) == 1:
                entries += [(key, tags) for key in pieces[0]]
            elif math.prod(map(len, pieces)) <= _MAX_JOINED:
                entries += [("".join(parts), tags) for parts in itertools.product(*pieces)]
            else:
                others.append(All((*(keys(*piece) for piece in pieces), Emit(tags))))
    return one_of(Lexicon(entries), *others) if others else Lexicon(entries)
