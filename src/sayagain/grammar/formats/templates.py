"""Home Assistant's template syntax, parsed by `hassil`, as expressions."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Protocol

import hassil
from hassil.parser import ParseError

from sayagain.errors import GrammarError
from sayagain.grammar.facts import parts
from sayagain.grammar.model import (
    Choice,
    Context,
    Expression,
    Permutation,
    Sequence,
    Slot,
    Text,
    sequence,
)
from sayagain.grammar.nodes import Node

MAX_LENGTH = 20_000  # characters in one template
MAX_NESTING = 50  # brackets, rules and lists inside each other
MAX_PERMUTED = 12

_SYNTAX = re.compile(r"[()\[\]{}<>|;\\]")
_CLOSERS: Mapping[str, str] = {"(": ")", "[": "]", "{": "}", "<": ">"}


class Names(Protocol):
    """Resolves a template's references. Each returns its result and how deeply that nests."""

    def rule(self, name: str, user: Node) -> tuple[Expression, int]: ...

    def source(self, name: str, user: Node) -> tuple[str, int]: ...

    @property
    def context(self) -> Context | None: ...


def parse_template(node: Node, what: str, names: Names) -> tuple[Expression, int]:
    """The expression in `node`, and how deeply it nests."""
    text = node.text(what).strip()
    if not _SYNTAX.search(text):
        return Text(text), 0
    _check_brackets(text, node)
    try:
        parsed = _parse(" ".join(text.split()))
    except (ParseError, AssertionError) as error:
        raise node.fault(
            f"cannot read the template '{text}'; leave no brackets empty, and give | and ; "
            "their own parentheses"
        ) from error
    return _convert(parsed, node, names)


@lru_cache(4096)  # a rule is read again for each context that uses it
def _parse(text: str) -> hassil.Expression:
    return hassil.parse_sentence(text).expression


def is_template(node: Node, what: str) -> bool:
    """Whether a list's entry offers a choice; "Bob (work)" and "Smile :]" are only names."""
    text = node.text(what)
    if not re.search(r"[|\[<{]", text):
        return False
    try:
        _check_brackets(text, node)
    except GrammarError:
        return False
    return bool(re.search(r"\(.*\|.*\)|\w\|\w|\[.+\]|<\w+>|\{[\w.,:@-]+\}", text))


def too_deep(node: Node) -> Exception:
    return node.fault(f"brackets, rules and lists nest more than {MAX_NESTING} deep; flatten them")


def _check_brackets(text: str, node: Node) -> None:
    if len(text) > MAX_LENGTH:
        raise node.fault(f"a template is over {MAX_LENGTH:,} characters; move choices to a list")
    opened: list[str] = []
    for char in _SYNTAX.findall(re.sub(r"\\.", "", text)):
        if char in _CLOSERS:
            opened.append(char)
            if len(opened) > MAX_NESTING:
                raise too_deep(node)
        elif char in _CLOSERS.values() and (not opened or _CLOSERS[opened.pop()] != char):
            raise node.fault(f"'{char}' closes nothing in '{text}'; match or remove it")
    if opened:
        raise node.fault(
            f"'{opened[-1]}' is never closed in '{text}'; add '{_CLOSERS[opened[-1]]}'"
        )


def _convert(parsed: hassil.Expression, node: Node, names: Names) -> tuple[Expression, int]:
    if isinstance(parsed, hassil.TextChunk):
        return Text(parsed.original_text), 0
    if isinstance(parsed, hassil.RuleReference):
        return names.rule(parsed.rule_name.strip(), node)
    if isinstance(parsed, hassil.ListReference):
        source, depth = names.source(parsed.list_name.strip(), node)
        return Slot(
            source, None if parsed.is_capture else parsed.slot_name.strip(), names.context
        ), depth + 1
    group = parsed.items if isinstance(parsed, hassil.Group) else []
    converted = [_convert(item, node, names) for item in group]
    items = tuple(item for item, _ in converted)
    depth = max((depth for _, depth in converted), default=0)
    if isinstance(parsed, hassil.Alternative):
        expression: Expression = Choice(items)
    elif isinstance(parsed, hassil.Permutation):
        expression = Permutation(items)
        if _permuted(expression, {}) > MAX_PERMUTED:
            raise node.fault(
                f"a permutation has more than {MAX_PERMUTED} parts, with those inside it; split it"
            )
    elif not isinstance(expression := sequence(items), Sequence):
        return expression, depth
    if depth >= 2 * MAX_NESTING:  # each bracket may hold a choice of sequences
        raise too_deep(node)
    return expression, depth + 1


def _permuted(expression: Expression, known: dict[Expression, int]) -> int:
    """The most parts whose order can be open at once."""
    if expression not in known:
        inner = [_permuted(part, known) for part in parts(expression)]
        shuffled = isinstance(expression, Permutation)
        known[expression] = sum(inner) if shuffled else max(inner, default=1)
    return known[expression]
