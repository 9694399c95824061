"""A YAML file as nodes that know their line and keep their literal text."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from sayagain.errors import GrammarError
from sayagain.grammar.formats.sources import Sources

MAX_DEPTH = 32
MAX_NODES = 2_000_000  # counting an alias as all that it stands for

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?")
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}


def suggest(word: str, known: Collection[str]) -> str:
    """The end of a message about an unknown name."""
    if close := difflib.get_close_matches(word.lower(), known, n=1):
        return f"; did you mean '{close[0]}'?"
    return f"; known here: {', '.join(sorted(known)[:12])}" if known else ""


@dataclass(frozen=True, slots=True)
class Node:
    """One value in the file. Each accessor checks its kind, naming it as `what` if wrong."""

    file: str
    raw: yaml.Node

    @property
    def line(self) -> int:
        return _line(self.raw.start_mark)

    @property
    def origin(self) -> str:
        return f"{self.file}:{self.line}"

    def fault(self, message: str) -> GrammarError:
        return GrammarError(f"{self.origin}: {message}")

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.raw, yaml.MappingNode)

    @property
    def is_blank(self) -> bool:
        return isinstance(self.raw, yaml.ScalarNode) and not self.raw.value and not self.raw.style

    def text(self, what: str) -> str:
        """The text as written, so `on`, `no` and `007` stay words."""
        if not isinstance(self.raw, yaml.ScalarNode):
            raise self.fault(f"{what} must be text; put it in quotes if it has [, {{ or a colon")
        if not self.raw.value.strip():
            raise self.fault(f"{what} is empty; fill it in or remove it")
        return str(self.raw.value)

    def number(self, what: str) -> float:
        text = self.text(what)
        if not re.fullmatch(r"[-+]?\d{0,18}\.?\d{1,18}", text):
            raise self.fault(f"{what} must be a number, not '{text}'")
        return float(text)

    def integer(self, what: str) -> int:
        if not (number := self.number(what)).is_integer():
            raise self.fault(f"{what} must be a whole number, not {number}")
        return int(number)

    def language(self) -> str:
        text = self.text("'language'").strip()
        if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*", text):
            raise self.fault(f"'{text}' is not a language code; write one such as en or de-CH")
        return text

    def flag(self, what: str) -> bool:
        if (text := self.text(what).lower()) not in ("true", "false", "yes", "no", "on", "off"):
            raise self.fault(f"{what} must be true or false")
        return text in ("true", "yes", "on")

    def texts(self, what: str) -> tuple[str, ...]:
        """One text, or a list of them."""
        nodes = self.items(what) if isinstance(self.raw, yaml.SequenceNode) else [self]
        return tuple(node.text(what) for node in nodes)

    def items(self, what: str) -> list[Node]:
        if self.is_blank:
            return []
        if not isinstance(self.raw, yaml.SequenceNode):
            raise self.fault(f"{what} must be a list; start each entry with '- '")
        nodes = (Node(self.file, item) for item in self.raw.value)
        return [node for node in nodes if not node.is_blank]

    def filled(self, what: str) -> list[Node]:
        if not (items := self.items(what)):
            raise self.fault(f"{what} is empty; add an entry or remove it")
        return items

    def fields(
        self, what: str, allowed: Collection[str] | None = None, required: Collection[str] = ()
    ) -> dict[str, Node]:
        if not self.is_mapping and not self.is_blank:
            example = next(iter(required or allowed or ["name"]))
            raise self.fault(f"{what} must be a mapping, with lines such as '{example}: ...'")
        merged: dict[str, Node] = {}
        found: dict[str, Node] = {}
        for raw_key, raw_value in self.raw.value:
            key, value = Node(self.file, raw_key), Node(self.file, raw_value)
            name = key.text(f"a key of {what}")
            if name == "<<":
                for part in [value] if value.is_mapping else value.items("'<<'"):
                    merged = part.fields(what, allowed) | merged
            elif name in found:
                raise key.fault(f"'{name}' appears twice in {what}; merge or rename them")
            elif allowed is not None and name not in allowed:
                raise key.fault(f"unknown key '{name}' in {what}{suggest(name, allowed)}")
            else:
                found[name] = value
        found = merged | found
        for name in required:
            if name not in found:
                raise self.fault(f"{what} lacks '{name}'; add it")
        return found

    def value(self) -> Any:
        """Plain data."""
        if self.is_mapping:
            return {name: node.value() for name, node in self.fields("a value").items()}
        if isinstance(self.raw, yaml.SequenceNode):
            return [node.value() for node in self.items("a value")]
        text = str(self.raw.value)
        return text if isinstance(self.raw, yaml.ScalarNode) and self.raw.style else scalar(text)


def scalar(text: str) -> Any:
    """Only what JSON would write unquoted is a number, a boolean or null; `007` is text."""
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[2] else int(text)
    return _CONSTANTS.get(text.lower(), text)


def compose(data: bytes, file: str, wanted: str = "an 'intents:' section") -> Node:
    """Parse UTF-8, or UTF-16 with a byte-order mark. Nothing in the file is ever run."""
    try:
        _check_size(data, file)
        root = yaml.compose(data, yaml.CBaseLoader)
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise GrammarError(f"{file}:{line}: not UTF-8 text; save the file as UTF-8") from error
    except yaml.MarkedYAMLError as error:
        unclosed = error.context and ("quoted" in error.context or "flow" in error.context)
        mark = error.context_mark if unclosed else error.problem_mark
        raise GrammarError(
            f"{file}:{_line(mark)}: not valid YAML ({error.problem}); "
            "use plain spaces, not tabs or no-break ones, "
            "and put straight quotes around text that has [, { or a colon"
        ) from error
    if root is None:
        raise GrammarError(f"{file}:1: the file is empty; add {wanted}")
    return Node(file, root)


def read_yaml(path: Path, wanted: str) -> Node:
    """A file that stands alone. `wanted` is what an empty one lacks."""
    return compose(Sources(path.parent, "file").read(path), str(path), wanted)


def _line(mark: Any) -> int:
    return int(mark.line) + 1 if mark else 1


def _check_size(data: bytes, file: str) -> None:
    """Refuse deep nesting and alias bombs from the parser's events, before any tree is built."""
    anchors: dict[str | None, tuple[int, int]] = {}  # nodes, levels
    opened: list[tuple[str | None, int]] = []  # anchor, nodes before it
    deepest = [0]
    nodes = 0
    for event in yaml.parse(data, yaml.CBaseLoader):
        if isinstance(event, yaml.ScalarEvent):
            nodes += 1
            anchors[event.anchor] = 1 + len(event.value) // 100, 0
        elif isinstance(event, yaml.CollectionStartEvent):
            anchors[event.anchor] = MAX_NODES, 0  # until it ends: it must not contain itself
            opened.append((event.anchor, nodes))
            deepest.append(len(opened))
            nodes += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), depth = opened.pop(), deepest.pop()
            anchors[anchor] = nodes - before, depth - len(opened)
            deepest[-1] = max(deepest[-1], depth)
        elif isinstance(event, yaml.AliasEvent):
            size, levels = anchors.get(event.anchor, (0, 0))
            nodes += size
            deepest[-1] = max(deepest[-1], len(opened) + levels)
        if nodes > MAX_NODES or deepest[-1] > MAX_DEPTH:
            raise GrammarError(
                f"{file}:{_line(event.start_mark)}: the YAML nests deeper than {MAX_DEPTH} "
                f"levels or expands to more than {MAX_NODES:,} values; simplify it"
            )
