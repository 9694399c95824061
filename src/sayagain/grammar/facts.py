"""What can be known of a grammar's expressions without walking their sentences."""

from collections.abc import Callable, Iterator

from hassil import check_excluded_context, check_required_context

from sayagain.grammar.model import (
    Capture,
    Choice,
    Context,
    Expression,
    Grammar,
    Permutation,
    Repeat,
    Rule,
    Sequence,
    Slot,
    SlotList,
    Text,
    Values,
)
from sayagain.grammar.words import plain


def parts(expression: Expression) -> tuple[Expression, ...]:
    """The expressions directly inside one, apart from a list's."""
    match expression:
        case Sequence(items) | Choice(items) | Permutation(items):
            return items
        case Repeat(item) | Capture(item) | Rule(_, item):
            return (item,)
    return ()


def within(*roots: Expression) -> Iterator[Expression]:
    """Every expression that the roots reach, once each."""
    seen, waiting = set(roots), list(roots)
    while waiting:
        yield (expression := waiting.pop())
        new = [part for part in dict.fromkeys(parts(expression)) if part not in seen]
        seen.update(new)
        waiting += new


def allows(context: Context, known: dict[str, object], *, complete: bool) -> bool:
    """Whether what is known meets a condition or, unless it is `complete`, still could."""
    required = check_required_context(dict(context.requires), known, not complete)
    return required and check_excluded_context(dict(context.excludes), known)


class Facts:
    """Each answer is worked out once."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._filtered: dict[tuple[str, Context], Values] = {}
        self.possible = _Matches(self, lambda leaf: True)
        """Whether anything matches an expression: an empty list leaves nothing."""
        self.optional = _Matches(self, lambda leaf: leaf is not None and not plain(leaf).strip())
        """Whether silence matches it."""

    def source(self, slot: Slot) -> SlotList:
        source, context = self._grammar.lists[slot.source], slot.context
        if context is None or not isinstance(source, Values):
            return source
        if (slot.source, context) not in self._filtered:
            kept = tuple(
                value
                for value in source.values
                if not value.context or allows(context, dict(value.context), complete=False)
            )
            same = len(kept) == len(source.values)
            self._filtered.setdefault((slot.source, context), source if same else Values(kept))
        return self._filtered[slot.source, context]


class _Matches:
    """Whether an expression has a sentence whose leaves all pass a test.

    The test gets a leaf's text, or None for a number or the like. Rules may refer to themselves,
    so a "no" stands only once a whole pass has found no new "yes".
    """

    def __init__(self, facts: Facts, test: Callable[[str | None], bool]) -> None:
        self._facts = facts
        self._test = test
        self._known: dict[Expression, bool] = {}

    def __call__(self, expression: Expression) -> bool:
        found: dict[Expression, bool] = {}
        while expression not in self._known:
            before = len(found)
            tried = dict(found)
            self._ask(expression, tried)
            found = {part: True for part, answer in tried.items() if answer}
            if len(found) == before or not any(isinstance(part, Rule) for part in tried):
                self._known.update(tried)
        return self._known[expression]

    def _ask(self, expression: Expression, tried: dict[Expression, bool]) -> bool:
        if (answer := self._known.get(expression, tried.get(expression))) is not None:
            return answer
        tried[expression] = False
        inner = (self._ask(part, tried) for part in parts(expression))
        match expression:
            case Text(text):
                answer = self._test(text)
            case Choice():
                answer = any(inner)
            case Repeat(fewest=0):
                answer = True
            case Slot():
                source = self._facts.source(expression)
                if isinstance(source, Values):
                    answer = any(self._ask(value.spoken, tried) for value in source.values)
                else:
                    answer = self._test(None)
            case _:
                answer = all(inner)
        tried[expression] = answer
        return answer
