"""CSV as people and spreadsheets save it, and as spreadsheets can safely open it."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

from sayagain.writing import Fault

TITLE_ROWS = 30

_SEPARATORS = ",;\t|"
_FORMULA = ("=", "+", "-", "@", "\t", "\r")

Columns = Mapping[str, Sequence[str]]
"""Each column's name, and the headings that it may have."""


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]
    """Of each column: ours where it is one that was asked for, or else the sheet's own."""
    cells: list[str]


def as_cell(text: str) -> str:
    """So that a spreadsheet does not take it for a formula."""
    return f"'{text}" if text.startswith(_FORMULA) else text


def lines_in(text: str) -> Iterator[str]:
    """With their ends, and with no copy of the whole."""
    return (found[0] for found in re.finditer(r".*\n|.+", text))


def heading(cell: str) -> str:
    """Without case, underscores or a unit in brackets."""
    return " ".join(re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[_-]", " ", cell.casefold()).split())


def find_header(
    lines: Iterable[str],
    columns: Columns,
    enough: Callable[[set[str]], bool],
    where: str,
    fault: Fault,
) -> Header | None:
    """The first row of several cells that names `enough` of the columns."""
    for (number, line), separator in product(enumerate(islice(lines, TITLE_ROWS), 1), _SEPARATORS):
        (row,) = csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True)
        cells = [cell.strip() for cell in row]
        plain = [heading(cell) for cell in cells]
        found = {
            column: name
            for column, names in columns.items()
            if (name := next((name for name in map(heading, names) if name in plain), None))
        }
        if len(cells) > 1 and enough(set(found)):
            names = list(cells)
            for column, name in found.items():
                places = [at for at, own in enumerate(plain) if own == name]
                exact = [at for at in places if cells[at].casefold() == name] or places
                if exact[1:]:
                    raise fault(f"{where}:{number}: two columns are named '{name}'")
                names[exact[0]] = column
            return Header(number, separator, names, cells)
    return None


def rows(
    lines: Iterable[str], header: Header, where: str, fault: Fault
) -> Iterator[tuple[int, dict[str, str]]]:
    """The line and the cells of each row under the header."""
    below = islice(lines, header.line, None)
    reader = csv.reader(below, delimiter=header.separator, skipinitialspace=True)
    width, line = len(header.names), header.line + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            remark = not any(cells[1:]) and "".join(cells).startswith(("#", "```"))
            if any(cells[width:]):
                raise fault(
                    f"{where}:{line}: the row has more cells than the header; "
                    "put quotes around text or numbers that hold the separator"
                )
            if any(_swallows_rows(cell, header) for cell in cells if "\n" in cell):
                raise fault(f"{where}:{line}: a quotation mark opens here and is not closed")
            if any(cells) and cells != header.cells and not remark:
                yield line, dict(zip(header.names, map(_as_text, cells), strict=False))
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise fault(f"{where}:{line}: this is not CSV, or a quotation is left open") from error


def manifest_rows(
    text: str, path: Path, columns: Columns, labels: Collection[str], fault: Fault
) -> Iterator[tuple[int, dict[str, str]]]:
    """The header has the column `path`, and one of the `labels`. A # leaves a line out."""

    def enough(found: set[str]) -> bool:
        return "path" in found and not found.isdisjoint(labels)

    if not (header := find_header(lines_in(text), columns, enough, str(path), fault)):
        wanted = " or ".join(f"'{label}'" for label in labels)
        raise fault(f"{path}: no row names the columns 'path' and {wanted}; add that header")
    lines = ("\n" if line.lstrip(' "').startswith("#") else line for line in lines_in(text))
    empty = True
    for line, cells in rows(lines, header, str(path), fault):
        if not cells.get("path") or "\0" in cells["path"]:
            raise fault(f"{path}:{line}: the row names no file")
        empty, cells["path"] = False, cells["path"].replace("\\", "/")
        yield line, {name: cell for name, cell in cells.items() if name in columns}
    if empty:
        raise fault(f"{path}: the manifest has no rows under its header")


def _as_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA) else cell


def _swallows_rows(cell: str, header: Header) -> bool:
    later = [line for line in cell.split("\n")[1:] if line]
    widths = [line.count(header.separator) + 1 for line in later[:-1] or later]
    return len(header.names) > 2 and len(later) > 1 and min(widths) >= len(header.names)
