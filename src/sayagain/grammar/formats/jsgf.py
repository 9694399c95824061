"""Reads JSGF. Each public rule is an intent.

JSGF leaves the meaning of tags open. Here `{name=value}` sets a slot, and `{name}` stores the
words of the item before it.
"""

import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from sayagain.grammar.formats import rules
from sayagain.grammar.formats.sources import Sources, decode, fault
from sayagain.grammar.model import (
    Action,
    Capture,
    Command,
    Expression,
    Grammar,
    Repeat,
    Scope,
    sequence,
)
from sayagain.grammar.nodes import scalar

_SYNTAX = r"""
start: HEADER "grammar" WORD ";" (load | rule)*
load: "import" NAME ";"
rule: [PUBLIC] NAME "=" choice ";"
choice: option ("|" option)*
option: [WEIGHT] item+
?item: WORD | QUOTED | NAME | "(" choice ")" | "[" choice "]" -> optional
     | item "*" -> any | item "+" -> some | item TAG -> tagged
HEADER: /#JSGF[^;\n]*;/
PUBLIC: "public"
NAME: /<[^<>\s]+>/
WORD: /[^\s;=|*+<>()\[\]{}\/"]+/
QUOTED: /"(\\.|[^"\\])*"/
TAG: /\{(\\.|[^}\\])*\}/s
WEIGHT: /\/[ \t]*[\d.][\w.+-]*[ \t]*\//
%ignore /\s+/
%ignore /\/\/[^\n]*/
%ignore /\/\*.*?\*\//s
"""
_ASSIGNMENT = re.compile(r"(?:(?:out|\$)\.)?([\w.-]+)\s*=\s*(.*)", re.DOTALL)


@dataclass
class _Module(rules.Module):
    name: str = ""
    language: str = "en"
    imports: list[tuple["_Module", str]] = field(default_factory=list)


def read_jsgf(path: Path, data: bytes, sources: Sources) -> Grammar:
    reader = _Reader(sources)
    main = reader.load(path, data)
    if not main.public:
        raise fault(path, 1, "no rule is public; put 'public' before those that are commands")
    commands = tuple(
        Command(name, main.rules[name], by_text=True, origin=main.origin(main.rules[name]))
        for name in main.public
    )
    grammar = Grammar(commands=commands, language=main.language)
    return rules.check_rules(grammar, reader.modules.values())


class _Reader:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.modules: dict[Path, _Module] = {}

    def load(self, path: Path, data: bytes) -> _Module:
        tree: Any = rules.parse(_SYNTAX, decode(data, path), path, "not JSGF; check ; ( ) and < >")
        header, name, *statements = tree.children
        locale = header.rstrip(";").split()[3:]
        module = _Module(path, name=str(name), language=locale[0] if locale else "en")
        self.modules[path.resolve()] = module
        definitions = [s.children for s in statements if s.data == "rule"]
        for public, name, _ in definitions:
            module.declare(name[1:-1], name.line, public=bool(public))
        for (name,) in (s.children for s in statements if s.data == "load"):
            grammar, _, rule = name[1:-1].rpartition(".")
            other = self._other(module, grammar, name.line)
            if rule != "*":
                other.rule(rule, path, name.line)
            module.imports.append((other, rule))
        for _, name, body in definitions:
            module.rules[name[1:-1]].body = self._convert(body, module, name.line)
        return module

    def _other(self, module: _Module, name: str, line: int) -> _Module:
        for known in (module, *(other for other, _ in module.imports)):
            if name in (known.name, known.name.rpartition(".")[2]):
                return known
        for stem in (name.replace(".", "/"), name, name.rpartition(".")[2]):
            for suffix in (".gram", ".jsgf"):
                if (path := self._sources.beside(module.path, line, stem + suffix)).is_file():
                    return self.modules.get(path.resolve()) or self.load(
                        path, self._sources.read(path)
                    )
        raise fault(module.path, line, f"grammar {name} is not found; put {name}.gram beside this")

    def _convert(self, node: Any, module: _Module, line: int) -> Expression:
        if isinstance(node, str):
            return self._leaf(node, module)
        if node.data == "choice":
            options = [
                (
                    weight and weight.strip("/fF \t"),
                    sequence(self._convert(i, module, line) for i in items),
                )
                for weight, *items in (option.children for option in node.children)
            ]
            return rules.weighted(options, module.path, line)
        item = self._convert(node.children[0], module, line)
        if node.data == "tagged":
            return _tagged(item, node.children[1], module.path)
        return Repeat(item, int(node.data == "some"), 1 if node.data == "optional" else None)

    def _leaf(self, leaf: Any, module: _Module) -> Expression:
        if leaf.type != "NAME":
            text = re.sub(r"\\(.)", r"\1", leaf[1:-1]) if leaf.type == "QUOTED" else str(leaf)
            return rules.token(text, module.path, leaf.line)
        grammar, _, name = leaf[1:-1].rpartition(".")
        if name in ("NULL", "VOID"):
            return rules.NULL if name == "NULL" else rules.VOID
        home = self._other(module, grammar, leaf.line) if grammar else module
        if not grammar and name not in module.rules:
            offers = {
                other.path: other
                for other, rule in module.imports
                if rule in (name, "*") and name in other.public
            }
            if len(offers) > 1:
                raise fault(module.path, leaf.line, f"two imports have <{name}>; name its grammar")
            home = next(iter(offers.values()), module)
        return home.rule(name, module.path, leaf.line)


def _tagged(item: Expression, tag: Any, path: Path) -> Expression:
    text = re.sub(r"\\(.)", r"\1", tag[1:-1]).strip()
    if "=" not in text:
        return Capture(item, text) if text else item
    slots = {}
    for statement in filter(str.strip, text.split(";")):
        found = _ASSIGNMENT.fullmatch(statement.strip())
        value = found and re.fullmatch(r"\"([^\"]*)\"|'([^']*)'|(-?[\d.]+|[\w -]+)", found[2])
        if not found or not value:
            raise fault(
                path, tag.line, f"the tag {{{text}}} is script; use {{name=value}} or {{name}}"
            )
        slots[found[1]] = scalar(value[3]) if value[3] else value[1] or value[2] or ""
    return sequence([item, Action(partial(_set_slots, slots))])


def _set_slots(slots: dict[str, Any], scope: Scope) -> None:
    scope.slots.update(slots)
