"""Reads transcripts. The format is told from the content, and lines are read as they come."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from sayagain import tables
from sayagain.teams import captions, cells
from sayagain.teams.errors import TeamsError, listed
from sayagain.teams.files import files_in, read_text
from sayagain.teams.missions import Mission, in_order, key
from sayagain.teams.times import from_zero, seconds
from sayagain.transcription.turns import Turn
from sayagain.writing import File

SUFFIXES = (".csv", ".tsv", ".txt", ".srt", ".vtt", ".json", ".jsonl")

_COLUMNS = {
    "mission": cells.MISSION,
    "team": cells.TEAM,
    "speaker": ("speaker", "speaker id", "speaker name", "participant", "role", "name"),
    "start": ("start", "start time", "begin", "time", "timestamp"),
    "end": ("end", "end time", "stop"),
    "text": ("text", "utterance", "transcript", "message"),
}


class Line(NamedTuple):
    turn: Turn
    mission: str = ""
    team: str = ""


def read_missions(
    source: File | Iterable[File], warnings: list[str] | None = None
) -> list[Mission]:
    """From transcripts and folders of them. A file that names no missions is one, with its name.

    What was wrong but could be passed over is added to `warnings`.
    """
    sources = source if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    turns: dict[str, list[Turn]] = defaultdict(list)
    first: dict[str, tuple[Line, Path]] = {}
    for path in (path for own in sources for path in files_in(own, SUFFIXES)):
        empty = True
        for line in _file_lines(path):
            empty, name = False, key(line.mission or path.stem)
            known, home = first.setdefault(name, (line, path))
            if home != path and not line.mission:
                raise TeamsError(f"{home} and {path} are both mission '{path.stem}'; keep one")
            if known.team != line.team and line.team and key(known.team) != key(line.team):
                raise TeamsError(
                    f"{path}: mission '{line.mission}' is in two teams, '{known.team}' and "
                    f"'{line.team}'; give each team's missions names of their own"
                )
            turns[name].append(line.turn)
        if empty:
            first.setdefault(key(path.stem), (Line(Turn("", "")), path))
    missions, repeated = [], []
    for name, (line, path) in first.items():
        said, title = turns.pop(name, []), line.mission or path.stem
        once = list({n if own.start is None else own: own for n, own in enumerate(said)}.values())
        repeated += [title] * (len(once) < len(said))
        missions.append(Mission(title, list(from_zero(in_order(title, once))), line.team))
    if repeated and warnings is not None:
        warnings.append(f"Duplicate turns, each counted once, are in: {listed(repeated)}.")
    return missions


def parse(lines: Iterable[str], where: str, ahead: int = 1) -> Iterator[Line]:
    """Looks at `ahead` lines to tell the format, and at more only if it must."""
    rest = iter(lines)
    head = list(islice(rest, ahead))
    may_be_text = not where.lower().endswith((".csv", ".tsv", ".json", ".jsonl"))
    while True:
        every, text = chain(head, rest), "".join(head).lstrip()
        if text.startswith("WEBVTT") or any(map(captions.TIMING.match, head)):
            return map(Line, captions.cues(every, where))
        if text[:200].lstrip("[ \n\t").startswith("{"):
            return _lines(_objects(every, where), where)
        if header := tables.find_header(head, _COLUMNS, _has_text, where, TeamsError):
            return _lines(tables.rows(every, header, where, TeamsError), where)
        if may_be_text and any(map(captions.line_parts, head)):
            return map(Line, captions.spoken_lines(every))
        if len(head) >= tables.TITLE_ROWS or (line := next(rest, None)) is None:
            break
        head.append(line)
    if text.strip("[] \n") or any(map(str.strip, rest)):
        raise TeamsError(
            f"{where}: this is not a transcript. Give CSV with a header that names the columns "
            "'speaker' and 'text' (and 'mission', if there are several), lines of "
            '"Name: text", SRT, WebVTT or JSON'
        )
    return iter(())


def _has_text(columns: set[str]) -> bool:
    return columns > {"text"}


def _objects(lines: Iterator[str], where: str) -> Iterator[tuple[int, dict[str, str]]]:
    """An object on each line; or one list of them, which may be under "turns" or "segments"."""
    for number, line in enumerate(lines, 1):
        if not (text := line.strip()):
            continue
        try:
            found = json.loads(text if text[0] + text[-1] == "{}" else line + "".join(lines))
        except (ValueError, RecursionError) as error:
            at = number + getattr(error, "lineno", 1) - 1
            raise TeamsError(f"{where}:{at}: this is not valid JSON") from error
        if isinstance(found, dict):
            found = found.get("turns", found.get("segments", [found]))
        for own in found if isinstance(found, list) else [None]:
            cells = own.items() if isinstance(own, dict) else ()
            row = {name.lower(): "" if cell is None else str(cell).strip() for name, cell in cells}
            if "text" not in row:
                raise TeamsError(f'{where}:{number}: each turn must be an object with a "text"')
            yield number, row


def _lines(rows: Iterable[tuple[int, Mapping[str, str]]], where: str) -> Iterator[Line]:
    for number, row in rows:
        if row.get("mission") == "":
            if not row.get("text"):
                continue
            raise TeamsError(f"{where}:{number}: the row names no mission")
        times = []
        for column in ("start", "end"):
            try:
                times.append(seconds(row.get(column, "")))
            except ValueError as error:
                raise TeamsError(
                    f"{where}:{number}: the {column} '{row[column][:40]}' is not a time; "
                    "write seconds, h:mm:ss, or a date as 2030-01-31 14:05:00"
                ) from error
        turn = Turn(sys.intern(row.get("speaker", "")), row.get("text", ""), times[0], times[1])
        yield Line(turn, row.get("mission", ""), row.get("team", ""))


def _file_lines(path: Path) -> Iterator[Line]:
    """`transcribe` puts "# name" above each mission of a text file that has several."""
    text = read_text(path)
    before, *parts = re.split(r"(?m)^# (.+)\n", text)
    several = path.suffix.lower() == ".txt" and not before and len(parts) > 2
    for name, own in zip(parts[::2], parts[1::2], strict=True) if several else [("", text)]:
        for line in parse(tables.lines_in(own), str(path), ahead=tables.TITLE_ROWS):
            yield line._replace(mission=line.mission or name.strip()) if name else line
