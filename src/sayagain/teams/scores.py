"""Reads sheets that have a row for each mission."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from sayagain import tables
from sayagain.teams import cells
from sayagain.teams.errors import TeamsError, listed
from sayagain.teams.files import read_text
from sayagain.teams.missions import Mission, key
from sayagain.writing import File

_NOTES = ("notes", "note", "comments", "comment", "instructor notes", "remarks")
_YES, _NO = {"yes", "y", "true", "1", "x"}, {"no", "n", "false", "0", ""}


def read_scores(path: File, column: str, warnings: list[str]) -> dict[str, Mission]:
    """Missions without their turns, by the keys of their names."""
    columns = {
        "mission": cells.MISSION,
        "score": (tables.heading(column),),
        "team": cells.TEAM,
        "notes": _NOTES,
        "failure": ("failure", "failed"),
    }
    if "score" not in columns["score"]:
        columns["other score"] = ("score",)
    separator, rows = _rows(path, columns, {"mission", "score"})
    mark = cells.decimal_mark((row.get("score", "") for _, row in rows), separator)
    found: dict[str, Mission] = {}
    lines: dict[str, int] = {}
    twice = {}
    for line, row in rows:
        where, name = f"{path}:{line}", row.pop("mission")
        own = Mission(
            name,
            (),
            row.pop("team", ""),
            _score(row.pop("score", ""), mark, where),
            row.pop("notes", ""),
            _failure(row.pop("failure"), where) if "failure" in row else None,
            {heading: cell for heading, cell in row.items() if heading},
        )
        if known := found.get(key(name)):
            if (known.score, key(known.team)) != (own.score, key(own.team)):
                raise TeamsError(
                    f"{where}: mission '{name}' is a duplicate of line {lines[key(name)]}, with "
                    "another score or team; keep one row, or give the missions different names"
                )
            twice[name] = True
        else:
            found[key(name)], lines[key(name)] = own, line
    if twice:
        warnings.append(f"Duplicate rows of scores, each counted once: {listed(twice)}.")
    return found


def read_columns(path: File) -> dict[str, dict[str, str]]:
    """Whatever a sheet says of each mission, by the key of its name."""
    _, rows = _rows(path, {"mission": cells.MISSION}, {"mission"})
    found = {key(row.pop("mission")): row for _, row in rows}
    if len(found) < len(rows):
        raise TeamsError(f"{path}: a mission has more than one row")
    return found


def _rows(
    path: File, columns: Mapping[str, Sequence[str]], needed: set[str]
) -> tuple[str, list[tuple[int, dict[str, str]]]]:
    text = read_text(Path(path))
    if not (
        header := tables.find_header(
            tables.lines_in(text), columns, needed.issubset, str(path), TeamsError
        )
    ):
        wanted = " and ".join(f"'{columns[name][0]}'" for name in sorted(needed))
        hint = ", or name the scores' column with --score" * ("score" in needed)
        raise TeamsError(f"{path}: no row names the columns {wanted}; add that header{hint}")
    rows = list(tables.rows(tables.lines_in(text), header, str(path), TeamsError))
    for line, row in rows:
        if not row.get("mission"):
            raise TeamsError(f"{path}:{line}: the row names no mission")
    if not rows:
        raise TeamsError(f"{path}: there are no rows under the header")
    return header.separator, rows


def _score(cell: str, mark: str | None, where: str) -> float | None:
    if cells.is_missing(cell):
        return None
    if mark is None and "," in cell:
        raise TeamsError(
            f"{where}: in the score '{cell}', the comma could mark thousands or decimals; "
            "save the scores without thousands, and with a decimal point"
        )
    try:
        return cells.number(cell, mark or ".")
    except ValueError as error:
        raise TeamsError(
            f"{where}: the score '{cell[:40]}' is not a number, or not written like the others"
        ) from error


def _failure(cell: str, where: str) -> bool:
    if cell.casefold() not in _YES | _NO:
        raise TeamsError(f"{where}: under 'failure' write yes, no or nothing, not '{cell[:40]}'")
    return cell.casefold() in _YES
