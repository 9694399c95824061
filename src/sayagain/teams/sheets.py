"""Spreadsheets of turns and scores, and the numbers and times in them."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from sayagain.teams.errors import TeamsError
from sayagain.teams.missions import folded

TITLE_ROWS = 30
MISSION = ("mission", "mission id", "mission name", "session", "session id", "dialogue", "meeting")
TEAM = ("team", "team id", "team name", "group", "crew")

_SEPARATORS = ",;\t|"
_GUARDED = re.compile(r"^'(?=[=+\-@\t\r])")  # as `tables.as_cell` writes it
_MISSING = {"", "-", "\u2013", "\u2014", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
_LARGEST = 1e15
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # thousands, or decimals


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]
    """Of each column: ours where it is one that was asked for, or else the sheet's own."""
    cells: list[str]


def heading(cell: str) -> str:
    """Without case, underscores or a unit in brackets."""
    return " ".join(re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[_-]", " ", cell.casefold()).split())


def find_header(
    lines: Sequence[str], columns: Mapping[str, Sequence[str]], needed: set[str], where: str
) -> Header | None:
    """The first row that has the `needed` columns and one more, under any of their headings."""
    for number, line in enumerate(lines[:TITLE_ROWS], 1):
        for separator in _SEPARATORS:
            (row,) = csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True)
            cells = [cell.strip() for cell in row]
            plain = [heading(cell) for cell in cells]
            found = {
                column: name
                for column, names in columns.items()
                if (name := next((name for name in names if name in plain), None))
            }
            if needed <= found.keys() and len(cells) > 1 and len(found) >= min(2, len(columns)):
                if twice := [name for name in found.values() if plain.count(name) > 1]:
                    raise TeamsError(f"{where}:{number}: two columns are named '{twice[0]}'")
                ours = {name: column for column, name in found.items()}
                names = [ours.get(name, cell) for name, cell in zip(plain, cells, strict=True)]
                return Header(number, separator, names, cells)
    return None


def rows(lines: Iterable[str], header: Header, where: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The line and the cells of each row under the header."""
    below = islice(lines, header.line, None)
    reader = csv.reader(below, delimiter=header.separator, skipinitialspace=True)
    width, line = len(header.names), header.line + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells[width:]):
                raise TeamsError(
                    f"{where}:{line}: the row has more cells than the header; "
                    "put quotes around text or numbers that hold the separator"
                )
            if any(_swallows_rows(cell, header) for cell in cells if "\n" in cell):
                raise TeamsError(f"{where}:{line}: a quotation mark opens here and is not closed")
            remark = not any(cells[1:]) and "".join(cells).startswith("#")
            if any(cells) and cells != header.cells and not remark:
                texts = (_GUARDED.sub("", cell) if cell[:1] == "'" else cell for cell in cells)
                yield line, dict(zip(header.names, texts, strict=False))
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise TeamsError(f"{where}:{line}: this is not CSV, or a quotation is left open") from error


def _swallows_rows(cell: str, header: Header) -> bool:
    later = [line for line in cell.split("\n")[1:] if line]
    widths = [line.count(header.separator) + 1 for line in later[:-1] or later]
    return len(header.names) > 2 and len(later) > 1 and min(widths) >= len(header.names)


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
