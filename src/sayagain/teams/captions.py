"""Transcripts that are not tables: SRT, WebVTT and "Name: text"."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from sayagain.teams.errors import TeamsError
from sayagain.teams.times import CLOCK, seconds
from sayagain.transcription.turns import Turn

TIMING = re.compile(rf"\s*({CLOCK})\s*-->\s*({CLOCK})")

_NAME = r"(?P<name>[^\s:?!#][^:?!]{0,59}?)"
_LONGEST_NAME = 6  # words
_TIMES = rf"[\[(]?\s?(?P<start>{CLOCK})(?: ?[-\u2013>]+ ?(?P<end>{CLOCK}))?[\])]?"
_COLON = r"(?::(?!//|(?<=\d:)\d)|\uff1a)"
_LINES = [
    re.compile(pattern)
    for pattern in (
        rf"{_TIMES}\s+(?:- )?{_NAME}{_COLON}(?P<text>.*)",
        rf"{_NAME} {_TIMES}:(?P<text>\s.*|)",
        rf"\[{_NAME}\] {_TIMES}",  # a heading, as Zoom writes it
        rf"{_NAME}(?:  +|\t){_TIMES}",  # and as Teams and Otter do
        rf"{_TIMES}\s+(?P<text>.*)",
        rf"{_NAME}{_COLON}(?P<text>.*)",
    )
]
_CUE_SPEAKER = re.compile(rf"(?:>> ?|- )?(?:{_NAME}{_COLON}|\((?P<alone>[^()\n]{{1,60}})\)\n)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_TAG = re.compile(r"</?(?:[biuvc]|font|lang|ruby|rt)(?:[. ][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.I)
_WEBEX = re.compile(r'\d+ "(.+)" \(\d+\)')


def line_parts(line: str) -> dict[str, str] | None:
    """Whichever of name, start, end and text the line has; None if it is only text."""
    for pattern in _LINES:
        if found := pattern.fullmatch(line.strip()):
            parts = {name: part.strip() for name, part in found.groupdict("").items()}
            if len(parts.get("name", "").split()) <= _LONGEST_NAME:
                return parts
    return None


def spoken_lines(lines: Iterable[str]) -> Iterator[Turn]:
    """A line with no name goes on from the one before. Those before the first name are a title."""
    speaker: str | None = None
    times: list[float | None] = [None, None]
    for line in lines:
        if parts := line_parts(line):
            speaker = parts.get("name") or speaker or ""
            times = [seconds(parts.get(end, "")) for end in ("start", "end")]
        text = parts.get("text") if parts else line.strip()
        if text and speaker is not None and not line.startswith("#"):
            yield Turn(speaker, text, times[0], times[1])
            times = [None, None]


def cues(lines: Iterable[str], where: str) -> Iterator[Turn]:
    """A cue that names no speaker has the last one's."""
    speaker = ""
    for label, timing, body in _cues(lines, where):
        start, end = map(seconds, timing.groups())
        before, *voices = _VOICE.split(body)
        named = _CUE_SPEAKER.match(before := _plain(before))
        if webex := _WEBEX.fullmatch(label):
            speaker = webex[1]
        elif named and len((name := named["name"] or named["alone"]).split()) <= _LONGEST_NAME:
            speaker, before = name.strip(), before[named.end() :]
        said = [(speaker, before), *zip(*[map(_plain, voices)] * 2, strict=True)]
        for speaker, text in said:
            if text.strip():
                yield Turn(speaker.strip(), " ".join(text.split()), start, end)


def _plain(marked: str) -> str:
    return html.unescape(_TAG.sub("", marked))


def _cues(lines: Iterable[str], where: str) -> Iterator[tuple[str, re.Match[str], str]]:
    """Each one's label, timing and text, as soon as the blank line after it is read."""
    numbered = ((number, line.strip()) for number, line in enumerate(lines, 1))
    for _, block in groupby(numbered, lambda pair: bool(pair[1])):
        label, timing, body = "", None, [""]
        for number, line in chain(block, [(0, "")]):
            found = TIMING.match(line)
            if not found and re.match(r"[\d:.,]+\s*-->", line):
                raise TeamsError(f"{where}:{number}: write times as 00:01:02.500 --> 00:01:04.000")
            if found or not number:
                following = body.pop() if found and (not timing or body[-1].isdecimal()) else ""
                if timing:
                    yield label, timing, "\n".join(body).strip()
                label, timing, body = following, found, [""]
            else:
                body.append(line)
