"""The headings that sheets of turns and scores share, and the numbers in their cells."""

import re
from collections.abc import Iterable

from sayagain.teams.missions import folded

MISSION = ("mission", "mission id", "mission name", "session", "session id", "dialogue", "meeting")
TEAM = ("team", "team id", "team name", "group", "crew")

_MISSING = {"", "-", "\u2013", "\u2014", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
_LARGEST = 1e15
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # thousands, or decimals


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def decimal_mark(cells: Iterable[str], separator: str) -> str | None:
    """That of a column of numbers; None if it has only such as "1,234", which could be either."""
    doubtful = ""
    for cell in cells:
        if _EITHER.fullmatch(cell):
            doubtful = cell[-4]
        elif marks := re.findall("[.,]", cell):
            grouping = marks.count(marks[-1]) > 1
            return str(marks[-1]) if not grouping else ",."[marks[-1] == ","]
    if doubtful == ",":
        return "," if separator == ";" else None
    return "."


def number(cell: str, mark: str) -> float:
    """Raises `ValueError` unless the cell is a finite number with that decimal mark."""
    text = re.sub(r"[\s'\u2019]", "", folded(cell)).replace("\u2212", "-")
    whole, _, fraction = text.removesuffix("%").partition(mark)
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}([.,]\d{3})+", whole):
        whole = re.sub("[.,]", "", whole)
    if "." in whole or "_" in text:
        raise ValueError(cell)
    value = float(f"{whole}.{fraction}" if fraction else whole) / (100 if "%" in text else 1)
    if not abs(value) < _LARGEST:
        raise ValueError(cell)
    return value
