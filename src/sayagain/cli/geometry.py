"""Reads the places of an array's microphones, and of its talker."""

from pathlib import Path

from sayagain.grammar.nodes import Node, read_yaml

_KEYS = ("microphones", "talker")


def read_geometry(path: Path) -> tuple[list[list[float]], list[float]]:
    """A fault is a `GrammarError` that names the line."""
    root = read_yaml(path, "'microphones:'")
    fields = root.fields("the geometry", _KEYS)
    for key in _KEYS:
        if key not in fields:
            raise root.fault(f"add '{key}:'; a place is [x, y, z], in metres")
    places = fields["microphones"].filled("'microphones'")
    return [_place(node) for node in places], _place(fields["talker"])


def _place(node: Node) -> list[float]:
    return [part.number("a coordinate") for part in node.filled("a place")]
