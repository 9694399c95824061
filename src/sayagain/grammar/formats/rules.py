"""What JSGF and SRGS share: named rules in several files, weights, and checks on recursion."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, ParseTree, UnexpectedInput

from sayagain.grammar.facts import Facts, parts
from sayagain.grammar.formats.sources import fault
from sayagain.grammar.model import Choice, Expression, Grammar, Repeat, Rule, Sequence, Text, Weight
from sayagain.grammar.nodes import suggest
from sayagain.grammar.words import plain

MAX_NESTING = 200  # groups, repeats and rules inside each other
MAX_REPEATS = 1000

NULL, VOID = Sequence(), Choice(())


@dataclass
class Module:
    """One file's rules."""

    path: Path
    rules: dict[str, Rule] = field(default_factory=dict)
    public: list[str] = field(default_factory=list)
    lines: dict[Rule, int | None] = field(default_factory=dict)

    def declare(self, name: str, line: int | None, *, public: bool) -> Rule:
        if name in ("NULL", "VOID", "GARBAGE"):
            raise fault(self.path, line, f"{name} is a special rule; choose another name")
        if name in self.rules:
            raise fault(self.path, line, f"rule {name} is defined twice; rename one")
        rule = self.rules[name] = Rule(name)
        self.lines[rule] = line
        self.public += [name] * public
        return rule

    def rule(self, name: str, user: Path, line: int | None) -> Rule:
        """A rule as the file `user` may see it."""
        if name not in self.rules:
            place = "" if user == self.path else f" in {self.path.name}"
            hint = suggest(name, self.rules)
            raise fault(user, line, f"rule {name} is not defined{place}; define it{hint}")
        if user != self.path and name not in self.public:
            raise fault(user, line, f"rule {name} is private to {self.path.name}; make it public")
        return self.rules[name]

    def origin(self, rule: Rule) -> str:
        return f"{self.path}:{self.lines[rule]}"


@cache
def _parser(syntax: str) -> Lark:
    return Lark(syntax, parser="lalr", maybe_placeholders=True)


def parse(syntax: str, text: str, path: Path, what: str, first_line: int = 1) -> ParseTree:
    """Parse with a Lark grammar; `what` says in an error what was expected."""
    try:
        return _parser(syntax).parse(text)
    except UnexpectedInput as error:
        near = text[error.pos_in_stream or 0 :].partition("\n")[0][:30].strip()
        raise fault(path, first_line + max(error.line, 1) - 1, f"{what} at '{near}'") from error


def token(text: str, path: Path, line: int | None) -> Expression:
    if not plain(text).strip():
        raise fault(path, line, f"'{text}' cannot be said; write it as a word, or remove it")
    return Text(f" {text} ")


def weighted(options: list[tuple[Any, Expression]], path: Path, line: int | None) -> Expression:
    """A choice among (weight as written or None, expression). Weight 0 disables an option."""
    try:
        weights = [1.0 if weight is None else float(weight) for weight, _ in options]
    except ValueError:
        weights = [math.nan]
    if not all(0 <= weight < math.inf for weight in weights):
        raise fault(path, line, "a weight must be a number from zero up")
    top = max(weights)
    items = [
        item if weight == top else Sequence((item, Weight(math.log(top) - math.log(weight))))
        for weight, (_, item) in zip(weights, options, strict=True)
        if weight
    ]
    return items[0] if len(items) == 1 else Choice(tuple(items))


def repeated(item: Expression, counts: str, path: Path, line: int | None) -> Expression:
    """From `3`, `2-5` or `1-`."""
    first, dash, last = (part.strip() for part in counts.partition("-"))
    if not all(
        n.isdecimal() and len(n) < 9 and int(n) <= MAX_REPEATS for n in (first, last or "0")
    ):
        raise fault(path, line, f"a repeat is N, N-M or N-, up to {MAX_REPEATS}, not '{counts}'")
    fewest, most = int(first), int(last) if last else None if dash else int(first)
    if most is not None and most < fewest:
        raise fault(path, line, f"the repeat {counts} counts down; swap its numbers")
    return Repeat(item, fewest, most)


def check_rules(grammar: Grammar, modules: Iterable[Module]) -> Grammar:
    """Refuse what the automaton could not follow: left recursion, and nesting past the limit."""
    homes = {rule: module for module in modules for rule in module.lines}
    facts = Facts(grammar)

    def leading(expression: Expression) -> Iterator[Expression]:
        for part in parts(expression):
            yield part
            if isinstance(expression, Sequence) and not facts.optional(part):
                return

    depths: dict[Expression, int] = {}

    def depth(expression: Expression, above: int) -> int:
        if expression not in depths and above <= MAX_NESTING:
            depths[expression] = 0  # what a rule inside itself adds
            depths[expression] = 1 + max(
                (depth(p, above + 1) for p in parts(expression)), default=0
            )
        return depths.get(expression, 1)

    for rule, home in homes.items():
        if depth(rule, 0) > MAX_NESTING:
            message = f"rule {rule.name} nests more than {MAX_NESTING} deep; flatten it"
            raise fault(home.path, home.lines[rule], message)

    def starts(expression: Expression) -> set[Expression]:
        found, waiting = {expression}, [expression]
        while waiting:
            waiting += (new := set(leading(waiting.pop())) - found)
            found |= new
        return found

    # A rule may be nothing but itself; it may not be itself and then more.
    for rule, home in homes.items():
        inside = starts(rule.body)
        for outer in inside if rule in inside else ():
            count = len(outer.items) - 1 if isinstance(outer, Sequence) else 0
            followed = list(leading(outer))[:count]
            repeats = isinstance(outer, Repeat) and outer.most != 1
            if any(rule in starts(part) for part in (parts(outer) if repeats else followed)):
                message = f"rule {rule.name} starts with itself (left recursion)"
                raise fault(home.path, home.lines[rule], f"{message}; put the repeat at its end")
    return grammar
