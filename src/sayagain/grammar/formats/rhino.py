"""Reads the YAML that Picovoice's console exports for a Rhino context."""

from pathlib import Path
from typing import Any

from sayagain.grammar.formats import rules
from sayagain.grammar.model import (
    Characters,
    Choice,
    Command,
    Expression,
    Grammar,
    Numbers,
    Repeat,
    Sequence,
    Slot,
    SlotList,
    Text,
    Value,
    Values,
    sequence,
)
from sayagain.grammar.nodes import Node, suggest

_SYNTAX = r"""
start: item+
?item: WORD | SLOT | MACRO | "[" options "]" -> choice | "(" options ")" -> optional
options: phrase ("," phrase)*
phrase: item+
SLOT: /\$[\w.]+:\w+/
MACRO: /@\w+/
WORD: /[^\s\[\](),$@]+/
%ignore /\s+/
"""
_MOST_SHARED = 20
_BUILT_IN: dict[str, SlotList] = {
    "pv.Alphabetic": Characters(1, 1, digits=False, letters=True),
    "pv.Alphanumeric": Characters(1, 1, letters=True),
    "pv.Percent": Numbers(range(101)),
    "pv.SingleDigitInteger": Numbers(range(10)),
    "pv.SingleDigitOrdinal": Numbers(range(1, 10), ordinal=True),
    "pv.TwoDigitInteger": Numbers(range(100)),
    "pv.TwoDigitOrdinal": Numbers(range(1, 100), ordinal=True),
}


def read_rhino(root: Node) -> Grammar:
    """The export names no language; add `language:` beside `context:` unless it is English."""
    top = root.fields("a Rhino context", ("context", "language"), ["context"])
    sections = top["context"].fields(
        "'context'", ("expressions", "slots", "macros"), ["expressions"]
    )

    def phrases(section: str) -> dict[str, list[Node]]:
        fields = sections[section].fields(f"'{section}'") if section in sections else {}
        return {name: node.filled(f"{name} in '{section}'") for name, node in fields.items()}

    lists = _BUILT_IN | {
        name: Values(tuple(Value(_words(node.text("a value"), node)) for node in nodes))
        for name, nodes in phrases("slots").items()
    }
    macros = {
        name: Choice(tuple(_words(node.text("a phrase"), node) for node in nodes))
        for name, nodes in phrases("macros").items()
    }
    commands = []
    for intent, nodes in phrases("expressions").items():
        known: dict[Any, Expression] = {}
        rows = []
        for node in nodes:
            for item in (items := _parse(node).children):
                if item not in known:
                    known[item] = _convert(item, node, lists, macros)
            rows.append([known[item] for item in items])
        commands.append(Command(intent, _joined(rows), origin=nodes[0].origin))
    if not commands:
        raise sections["expressions"].fault("there are no expressions; add an intent with some")
    language = top["language"].language() if "language" in top else "en"
    return Grammar(commands=tuple(commands), lists=lists, language=language)


def _joined(rows: list[list[Expression]], depth: int = 0) -> Expression:
    """Any of the rows, with shared beginnings said once: exports list every order and option."""
    if len(rows) == 1 or depth > _MOST_SHARED:
        options = list(map(sequence, rows))
        return options[0] if len(rows) == 1 else Choice(tuple(options))
    tails: dict[Expression, list[list[Expression]]] = {}
    for first, *rest in filter(None, rows):
        tails.setdefault(first, []).append(rest)
    options = [sequence([first, _joined(rest, depth + 1)]) for first, rest in tails.items()]
    if [] in rows:
        options.append(rules.NULL)
    return options[0] if len(options) == 1 else Choice(tuple(options))


def _words(text: str, node: Node) -> Expression:
    return rules.token(text, Path(node.file), node.line)


def _parse(node: Node) -> Any:
    text = " ".join(node.text("an expression").split())
    what = "not a Rhino expression; check [ ] ( ) and $type:name"
    return rules.parse(_SYNTAX, text, Path(node.file), what, node.line)


def _convert(
    item: Any, node: Node, lists: dict[str, SlotList], macros: dict[str, Choice], depth: int = 0
) -> Expression:
    if depth > rules.MAX_NESTING:
        raise node.fault(f"brackets nest more than {rules.MAX_NESTING // 3} deep; flatten them")
    if not isinstance(item, str):
        tree: Any = item
        items = [_convert(child, node, lists, macros, depth + 1) for child in tree.children]
        if tree.data == "options":
            return Choice(tuple(items))
        return Repeat(items[0], 0, 1) if tree.data == "optional" else sequence(items)
    if item.startswith("@"):
        if item[1:] not in macros:
            raise node.fault(f"macro {item} is not defined; add it{suggest(item[1:], macros)}")
        return macros[item[1:]]
    if item.startswith("$"):
        source, _, name = item[1:].partition(":")
        if source not in lists:
            raise node.fault(f"slot ${source} is not defined; add it{suggest(source, lists)}")
        unit = " percent " if source == "pv.Percent" else " "
        return Sequence((Text(" "), Slot(source, name), Text(unit)))
    return _words(item, node)
