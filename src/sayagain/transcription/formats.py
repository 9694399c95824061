"""Turns as text, CSV, JSON, SRT and WebVTT. Each is written as it comes."""

import csv
import html
import json
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TextIO

from sayagain.tables import as_cell
from sayagain.transcription.turns import Turn, Word, text_of

_LINE = 42  # characters; subtitles have two such lines
_CUE_S = 7.0
_SHORTEST_CUE_S = 0.2
_STOP = re.compile(r"(?:[?!,;]|[^\WA-Z]{3}\.)\W*$")  # but not that of "Mr." or "Mrs."
_NO_TAGS = str.maketrans("<>{}", "\u2039\u203a()")  # SRT has markup, and no way to escape it


class Writer(ABC):
    suffix: str
    encoding = "utf-8"
    one_mission = False
    """Whether a file can hold only one recording."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._count = 0
        self._begin()

    def heading(self, mission: str) -> None:
        """Before each recording, if there are several."""
        return

    def write(self, turn: Turn, mission: str = "", team: str = "") -> None:
        self._write(turn, mission, team)
        self._file.flush()

    def end(self) -> None:
        return

    def _begin(self) -> None:
        return

    @abstractmethod
    def _write(self, turn: Turn, mission: str, team: str) -> None: ...


class _Text(Writer):
    suffix = ".txt"

    def heading(self, mission: str) -> None:
        self._file.write(f"# {mission}\n")

    def _write(self, turn: Turn, mission: str, team: str) -> None:
        self._file.write(f"{turn.speaker}: {turn.text}\n")


class _Csv(Writer):
    suffix = ".csv"
    encoding = "utf-8-sig"  # or Excel reads accents wrongly

    def _begin(self) -> None:
        self._rows = csv.writer(self._file, lineterminator="\n")
        self._rows.writerow(["mission", "team", "speaker", "start", "end", "text"])

    def _write(self, turn: Turn, mission: str, team: str) -> None:
        names = map(as_cell, (mission, team, turn.speaker))
        self._rows.writerow([*names, turn.start, turn.end, as_cell(turn.text)])


class _JsonLines(Writer):
    suffix = ".jsonl"

    def _write(self, turn: Turn, mission: str, team: str) -> None:
        self._file.write(f"{_as_json(turn, mission, team)}\n")


class _Json(Writer):
    suffix = ".json"

    def _begin(self) -> None:
        self._file.write("[")

    def _write(self, turn: Turn, mission: str, team: str) -> None:
        self._file.write(f"{',' if self._count else ''}\n{_as_json(turn, mission, team)}")
        self._count += 1

    def end(self) -> None:
        self._file.write("\n]\n")


class _Subtitles(Writer):
    """A cue waits until no later turn can have an earlier one, since players want them in order."""

    one_mission = True

    def _begin(self) -> None:
        self._waiting: list[tuple[float, float, str, str]] = []

    def _write(self, turn: Turn, mission: str, team: str) -> None:
        self._waiting = sorted([*self._waiting, *_cues(turn)])
        while self._waiting and self._waiting[0][0] <= (turn.start or 0):
            self._show(*self._waiting.pop(0))

    def end(self) -> None:
        while self._waiting:
            self._show(*self._waiting.pop(0))

    @abstractmethod
    def _show(self, start: float, end: float, speaker: str, text: str) -> None: ...


class _Srt(_Subtitles):
    suffix = ".srt"

    def _show(self, start: float, end: float, speaker: str, text: str) -> None:
        self._count += 1
        timing, said = _timing(start, end).replace(".", ","), f"{speaker}: {text}"
        self._file.write(f"{self._count}\n{timing}\n{said.translate(_NO_TAGS)}\n\n")


class _WebVtt(_Subtitles):
    suffix = ".vtt"

    def _begin(self) -> None:
        super()._begin()
        self._file.write("WEBVTT\n\n")

    def _show(self, start: float, end: float, speaker: str, text: str) -> None:
        speaker, text = (html.escape(own, quote=False) for own in (speaker, text))
        self._file.write(f"{_timing(start, end)}\n<v {speaker}>{text}\n\n")


WRITERS: dict[str, type[Writer]] = {
    "text": _Text,
    "csv": _Csv,
    "json": _Json,
    "jsonl": _JsonLines,
    "srt": _Srt,
    "vtt": _WebVtt,
}


def _as_json(turn: Turn, mission: str, team: str) -> str:
    words = [word._replace(text=word.text.strip())._asdict() for word in turn.words]
    return json.dumps({"mission": mission, "team": team} | vars(turn) | {"words": words})


def _cues(turn: Turn) -> Iterator[tuple[float, float, str, str]]:
    """A turn in parts that can be read at a glance, cut at the ends of sentences if it can be."""
    rest = list(turn.words) or [Word(turn.text, turn.start or 0, turn.end or 0)]
    while rest:
        fits = 1
        while (
            fits < len(rest)
            and len(_wrap(rest[: fits + 1])) <= 2
            and rest[fits].end - rest[0].start <= _CUE_S
        ):
            fits += 1
        if fits < len(rest):
            stops = (n for n in range(fits, fits // 2, -1) if _STOP.search(rest[n - 1].text))
            fits = next(stops, fits)
        cue, rest = rest[:fits], rest[fits:]
        end = max(cue[-1].end, cue[0].start + _SHORTEST_CUE_S)
        yield cue[0].start, end, turn.speaker, "\n".join(_wrap(cue))


def _wrap(words: list[Word]) -> list[str]:
    return textwrap.wrap(text_of(words), _LINE, break_on_hyphens=False)


def _timing(*times: float) -> str:
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}.{ms % 1000:03}"
        for ms in (round(time * 1000) for time in times)
    )
