"""CSV as people and spreadsheets save it, and as spreadsheets can safely open it."""

import csv
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

from sayagain.errors import SayAgainError

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30
_FORMULA = ("=", "+", "-", "@", "\t", "\r")

Columns = Mapping[str, tuple[str, ...]]
"""Each column's name, and the headings that it may have."""


def as_cell(text: str) -> str:
    """So that a spreadsheet does not take it for a formula."""
    return f"'{text}" if text.startswith(_FORMULA) else text


def lines_in(text: str) -> Iterator[str]:
    """With their ends, and with no copy of the whole."""
    return (found[0] for found in re.finditer(r".*\n|.+", text))


def rows_in(
    text: str,
    path: Path,
    columns: Columns,
    labels: Collection[str],
    fault: Callable[[str], SayAgainError],
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line and cells. The header has the column `path`, and one of the `labels`."""
    try:
        rows, header, places = _find_header(text, path, columns, labels, fault)
        empty = True
        for line, row in rows:
            if not any(row) or row[0].startswith("#") or [cell.lower() for cell in row] == header:
                continue
            if any(row[len(header) :]):
                raise fault(
                    f"{path}:{line}: the row has more cells than the header; "
                    "put quotes around text that holds the separator"
                )
            cells = {name: _as_text(row[at]) for name, at in places.items() if at < len(row)}
            if not cells.get("path") or "\0" in cells["path"]:
                raise fault(f"{path}:{line}: the row names no file")
            empty = False
            yield line, cells | {"path": cells["path"].replace("\\", "/")}
    except csv.Error as error:
        raise fault(f"{path}: this is not CSV: {error}") from error
    if empty:
        raise fault(f"{path}: the manifest has no rows under its header")


def _as_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA) else cell


def _find_header(
    text: str,
    path: Path,
    columns: Columns,
    labels: Collection[str],
    fault: Callable[[str], SayAgainError],
) -> tuple[Iterator[tuple[int, list[str]]], list[str], dict[str, int]]:
    """The numbered rows after the header, the header, and the place of each column."""
    for separator in _SEPARATORS:
        reader = csv.reader(lines_in(text), delimiter=separator, skipinitialspace=True)
        rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
        for line, row in rows:
            header, places = [cell.lower() for cell in row], {}
            for column, names in columns.items():
                if name := next((name for name in names if name in header), None):
                    if header.count(name) > 1:
                        raise fault(f"{path}:{line}: two columns are named '{name}'")
                    places[column] = header.index(name)
            if "path" in places and places.keys() & set(labels):
                return rows, header, places
            if line > _TITLE_ROWS:
                break
    wanted = " or ".join(f"'{label}'" for label in labels)
    raise fault(f"{path}: no row names the columns 'path' and {wanted}; add that header")
