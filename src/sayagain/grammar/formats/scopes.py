"""Where a template's `<rules>` and `{lists}` come from: its block, the files, or Home Assistant."""

from __future__ import annotations

import json
import re
from functools import cached_property

from sayagain.grammar.formats.lists import read_list, whole_numbers
from sayagain.grammar.formats.templates import MAX_NESTING, parse_template, too_deep
from sayagain.grammar.model import Context, Expression, Numbers, SlotList, Values, base_language
from sayagain.grammar.nodes import Node, compose, suggest
from sayagain.grammar.words import plain

FILLED_AT_RUN_TIME = ("name", "area", "floor")  # as Home Assistant fills them

_INLINE_RANGE = re.compile(r"(-?\d{1,18})\.\.(-?\d{1,18})(?:,(\d{1,18}))?")
_SECTIONS = {"rule": "expansion_rules", "list": "lists"}


def _section(fields: dict[str, Node], kind: str) -> dict[str, Node]:
    name = _SECTIONS[kind]
    return fields[name].fields(f"'{name}'") if name in fields else {}


class Definitions:
    """The rules and lists of all the files, and the lists that have been read from them."""

    def __init__(self, tops: list[dict[str, Node]], language: str) -> None:
        self._language = language
        self.lists: dict[str, SlotList] = {}
        self.depths: dict[str, int] = {}
        self.stock_skip_words: tuple[str, ...] = ()
        self.nodes: dict[str, dict[str, list[Node]]] = {kind: {} for kind in _SECTIONS}
        for top in tops:
            for kind, found in self.nodes.items():
                for name, node in _section(top, kind).items():
                    found.setdefault(name, []).append(node)

    def find(self, kind: str, name: str) -> list[Node]:
        """Every definition of a name in the files, or else Home Assistant's own."""
        if name in self.nodes[kind]:
            return self.nodes[kind][name]
        stock = _section(self._stock, kind).get(name)
        if stock and "skip_words" in self._stock:
            self.stock_skip_words = self._stock["skip_words"].texts("a skip word")
        return [stock] if stock else []

    @cached_property
    def _stock(self) -> dict[str, Node]:
        try:
            from home_assistant_intents import get_intents
        except ImportError:
            return {}
        stock = get_intents(self._language) or get_intents(base_language(self._language)) or {}
        kept = {key: stock[key] for key in (*_SECTIONS.values(), "skip_words") if key in stock}
        # Older releases defined these rules, and users' files still rely on them.
        rules = {name: f"[<the>] {{{name}}}" for name in FILLED_AT_RUN_TIME}
        if "the" in kept.get("expansion_rules", {}):
            kept["expansion_rules"] = rules | kept["expansion_rules"]
        data = json.dumps(kept, ensure_ascii=False).encode()
        return compose(data, "Home Assistant's stock sentences").fields("the stock sentences")


class Scope:
    """Resolves references for the blocks that share a context and have no names of their own."""

    def __init__(
        self, shared: Definitions, context: Context | None, block: dict[str, Node] | None = None
    ) -> None:
        self.context = context
        self._shared = shared
        self._own = {kind: _section(block or {}, kind) for kind in _SECTIONS}
        self._rules: dict[str, tuple[Expression, int]] = {}
        self._keys: dict[str, str] = {}
        self._reading: list[str] = []

    def inside(self, block: dict[str, Node]) -> Scope:
        local = any(name in block for name in _SECTIONS.values())
        return Scope(self._shared, self.context, block) if local else self

    def template(self, node: Node, what: str) -> tuple[Expression, int]:
        found = parse_template(node, what, self)
        if not plain(node.text(what)).strip():
            raise node.fault(f"{what} has no word that can be said; write it in letters")
        return found

    def rule(self, name: str, user: Node) -> tuple[Expression, int]:
        if name not in self._rules:
            node = self._find("rule", name, user)[-1]
            self._enter(f"<{name}>", user)
            self._rules[name] = parse_template(node, f"rule <{name}>", self)
            self._reading.pop()
        return self._rules[name]

    def source(self, name: str, user: Node) -> tuple[str, int]:
        lists, depths = self._shared.lists, self._shared.depths
        own = name in self._own["list"]
        # No list's own name has a colon.
        key = self._keys.setdefault(name, f"{name}:{len(lists)}") if own else name
        if key in lists:
            return key, depths.get(key, 0)
        if inline := _INLINE_RANGE.fullmatch(name):
            lists[key] = Numbers(whole_numbers(user, *(int(n or 1) for n in inline.groups())))
        elif name in FILLED_AT_RUN_TIME and not own and name not in self._shared.nodes["list"]:
            lists[key] = Values(())
        else:
            nodes = self._find("list", name, user)
            self._enter(f"{{{name}}}", user)
            lists[key], depths[key] = read_list(name, nodes, self.template)
            self._reading.pop()
        return key, depths.get(key, 0)

    def _find(self, kind: str, name: str, user: Node) -> list[Node]:
        if name in self._own[kind]:
            return [self._own[kind][name]]
        if nodes := self._shared.find(kind, name):
            return nodes
        label = f"<{name}>" if kind == "rule" else f"{{{name}}}"
        hint = suggest(name, [*self._own[kind], *self._shared.nodes[kind]])
        raise user.fault(
            f"{kind} {label} is not defined; add it to '{_SECTIONS[kind]}'{hint} "
            "(Home Assistant's stock ones come with the extra [homeassistant])"
        )

    def _enter(self, label: str, user: Node) -> None:
        if label in self._reading:
            loop = " -> ".join([*self._reading[self._reading.index(label) :], label])
            raise user.fault(f"{label} refers to itself ({loop}); write the repeats out")
        if len(self._reading) >= MAX_NESTING:
            raise too_deep(user)
        self._reading.append(label)
