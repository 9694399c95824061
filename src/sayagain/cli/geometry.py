"""Reads the places of an array's microphones, and of its talker."""

import os
from pathlib import Path

from sayagain.errors import GrammarError, OptionError
from sayagain.grammar.formats.sources import Sources
from sayagain.grammar.nodes import Node, compose

_KEYS = ("microphones", "talker")


def read_geometry(path: Path) -> tuple[list[list[float]], list[float]]:
    try:
        root = compose(Sources(path.parent).read(path), os.fspath(path), "'microphones:'")
        fields = root.fields("the geometry", _KEYS)
        for key in set(_KEYS) - fields.keys():
            raise root.fault(f"add '{key}:'; a place is [x, y, z], in metres")
        places = fields["microphones"].filled("'microphones'")
        return [_place(node) for node in places], _place(fields["talker"])
    except GrammarError as error:
        raise OptionError(str(error)) from error


def _place(node: Node) -> list[float]:
    return [part.number("a coordinate") for part in node.filled("a place")]
