"""Reads Home Assistant's sentence-template YAML, the native format."""

from __future__ import annotations

import re
from typing import Any

from sayagain.grammar.model import (
    Command,
    Digits,
    Expression,
    Grammar,
    Numbers,
    SlotList,
    Value,
    Values,
)
from sayagain.grammar.nodes import Node, compose, suggest
from sayagain.grammar.templates import MAX_NESTING, parse_template, too_deep
from sayagain.grammar.words import MAX_NUMBER, plain

MAX_DIGITS = 64

_TOP = ("intents", "language", "lists", "expansion_rules", "skip_words", "settings", "responses")
# These shape Home Assistant's reply or speed up its matcher; what may be said is the same.
_HARMLESS = ("response", "metadata", "settings", "required_keywords")
_CONTEXT = ("requires_context", "excludes_context", "name_domains", "inferred_domain")
_BLOCK = ("sentences", "slots", "lists", "expansion_rules", *_HARMLESS, *_CONTEXT)
_RANGE = (
    "from",
    "to",
    "step",
    "fractions",
    "multiplier",
    "type",
    "digits",
    "words",
    "words_language",
)
_FRACTIONS = {"halves": (5,), "tenths": tuple(range(1, 10))}
_INLINE_RANGE = re.compile(r"(-?\d{1,18})\.\.(-?\d{1,18})(?:,(\d{1,18}))?")


def read_home_assistant(data: bytes, file: str) -> Grammar:
    """Read a grammar from YAML; `file` names it in messages."""
    root = compose(data, file)
    top = root.fields("the grammar", _TOP, ["intents"])
    lists: dict[str, SlotList] = {}
    shared = _Scope(top, lists, None)
    commands = []
    for intent, body in top["intents"].fields("'intents'").items():
        data_node = body.fields(f"intent {intent}", ["data"], ["data"])["data"]
        for block in _filled(data_node, f"'data' of {intent}"):
            fields = block.fields(f"a data block of {intent}", _BLOCK, ["sentences"])
            for key in _CONTEXT:
                if key in fields:
                    raise fields[key].fault(
                        f"'{key}' is not supported; remove it, and give the block its own list"
                    )
            local = "lists" in fields or "expansion_rules" in fields
            scope = _Scope(fields, lists, shared) if local else shared
            slots = {name: node.value() for name, node in _section(fields, "slots").items()}
            for node in _filled(fields["sentences"], f"'sentences' of {intent}"):
                commands.append(Command(intent, scope.template(node, "a sentence")[0], slots))
    if not commands:
        raise top["intents"].fault("there are no intents; add one, with 'data' and 'sentences'")
    skip_words = top["skip_words"].items("'skip_words'") if "skip_words" in top else []
    return Grammar(
        commands=tuple(commands),
        lists=lists,
        skip_words=tuple(node.text("a skip word") for node in skip_words),
        language=top["language"].text("'language'").strip() if "language" in top else "en",
    )


def _section(fields: dict[str, Node], name: str) -> dict[str, Node]:
    return fields[name].fields(f"'{name}'") if name in fields else {}


def _filled(node: Node, what: str) -> list[Node]:
    if not (items := node.items(what)):
        raise node.fault(f"{what} is empty; add an entry or remove it")
    return items


class _Scope:
    """The rules and lists that the file, or one data block, can use."""

    def __init__(self, fields: dict[str, Node], out: dict[str, SlotList], parent: _Scope | None):
        self._out = out
        self._parent = parent
        self._own_lists = _section(fields, "lists")
        self._lists: dict[str, Node] = (parent._lists if parent else {}) | self._own_lists
        self._rules: dict[str, Node] = (parent._rules if parent else {}) | _section(
            fields, "expansion_rules"
        )
        self._known_rules: dict[str, tuple[Expression, int]] = {}
        self._known_lists: dict[str, tuple[str, int]] = {}
        self._reading: list[str] = []

    def template(self, node: Node, what: str) -> tuple[Expression, int]:
        expression, depth = parse_template(node, what, self)
        if not plain(node.text(what)).strip():
            raise node.fault(f"{what} has no word that can be said; write it in letters")
        return expression, depth

    def rule(self, name: str, user: Node) -> tuple[Expression, int]:
        if name not in self._rules:
            hint = suggest(name, self._rules)
            raise user.fault(f"rule <{name}> is not defined; add it to 'expansion_rules'{hint}")
        if name not in self._known_rules:
            self._enter(f"<{name}>", user)
            self._known_rules[name] = parse_template(self._rules[name], f"rule <{name}>", self)
            self._reading.pop()
        return self._known_rules[name]

    def source(self, name: str, user: Node) -> tuple[str, int]:
        if name in self._known_lists:
            return self._known_lists[name]
        if inline := _INLINE_RANGE.fullmatch(name):
            self._out[name] = Numbers(_range(user, *(int(n or 1) for n in inline.groups())))
            return name, 0
        if name not in self._lists:
            hint = suggest(name, self._lists)
            raise user.fault(f"list {{{name}}} is not defined; add it to 'lists'{hint}")
        if self._parent and name not in self._own_lists:
            return self._parent.source(name, user)
        self._enter(f"{{{name}}}", user)
        source, depth = self._read_list(name, self._lists[name])
        self._reading.pop()
        key = f"{name}:{len(self._out)}" if self._parent else name  # no list's name has a colon
        self._out[key] = source
        return self._known_lists.setdefault(name, (key, depth))

    def _enter(self, label: str, user: Node) -> None:
        if label in self._reading:
            loop = " -> ".join([*self._reading[self._reading.index(label) :], label])
            raise user.fault(f"{label} refers to itself ({loop}); write the repeats out")
        if len(self._reading) >= MAX_NESTING:
            raise too_deep(user)
        self._reading.append(label)

    def _read_list(self, name: str, node: Node) -> tuple[SlotList, int]:
        what = f"list {name}"
        kinds = node.fields(what, ("values", "range", "digits", "wildcard"))
        if "wildcard" in kinds and kinds.pop("wildcard").value():
            raise node.fault(f"{what} is a wildcard, which is not supported; list its values")
        if len(kinds) != 1:
            raise node.fault(f"{what} needs exactly one of 'values', 'range' and 'digits'")
        if "range" in kinds:
            return _read_range(kinds["range"], f"the range of {name}"), 0
        if "digits" in kinds:
            return _read_digits(kinds["digits"], f"the digits of {name}"), 0
        values, deepest = [], 0
        for entry in _filled(kinds["values"], f"'values' of {name}"):
            spoken, out = _read_entry(entry, f"a value of {name}")
            expression, depth = self.template(spoken, f"a value of {name}")
            values.append(Value(expression, out))
            deepest = max(deepest, depth)
        return Values(tuple(values)), deepest


def _read_entry(entry: Node, what: str) -> tuple[Node, Any]:
    if not entry.is_mapping:
        return entry, None
    fields = entry.fields(what, ("in", "out", "context", "metadata"), ["in"])
    return fields["in"], fields["out"].value() if "out" in fields else None


def _range(node: Node, first: int, last: int, step: int) -> range:
    if first > last or step < 1:
        raise node.fault(f"the range from {first} to {last} by {step} is empty; make it count up")
    if max(-first, last) > MAX_NUMBER:
        raise node.fault(f"a range may reach {MAX_NUMBER:,} at most; use a 'digits' list")
    return range(first, last + 1, step)


def _read_range(node: Node, what: str) -> Numbers:
    fields = node.fields(what, _RANGE, ["from", "to"])
    bounds = (fields[k].integer(f"'{k}'") if k in fields else 1 for k in ("from", "to", "step"))
    tenths: tuple[int, ...] = ()
    if fractions := fields.get("fractions"):
        if (kind := fractions.text("'fractions'")) not in _FRACTIONS:
            raise fractions.fault(f"unknown fractions '{kind}'{suggest(kind, _FRACTIONS)}")
        tenths = _FRACTIONS[kind]
    multiplier = fields["multiplier"].number("'multiplier'") if "multiplier" in fields else None
    return Numbers(_range(node, *bounds), tenths, multiplier)


def _read_digits(node: Node, what: str) -> Digits:
    fields = node.fields(what, ("min", "max"), ["min", "max"])
    shortest, longest = fields["min"].integer("'min'"), fields["max"].integer("'max'")
    if not 1 <= shortest <= longest <= MAX_DIGITS:
        raise node.fault(f"{what} must have 1 <= min <= max <= {MAX_DIGITS}")
    return Digits(shortest, longest)
