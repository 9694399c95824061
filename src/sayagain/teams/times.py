"""Times as transcripts write them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime

from sayagain.teams.cells import is_missing, number
from sayagain.transcription.turns import Turn

CLOCK = r"\d{1,4}(?::\d{1,2}){1,2}(?:[.,]\d{1,9})?"

_YEAR_S = 365 * 86_400  # a later time is a date
_OF_DAY = re.compile(rf"({CLOCK}) ?([ap]m)?", re.IGNORECASE)


def seconds(text: str) -> float | None:
    """From seconds, m:ss, h:mm:ss or an ISO date and time. Raises `ValueError` for all else."""
    if is_missing(text):
        return None
    if ":" not in text:
        return number(text, "," if text.rfind(",") > text.rfind(".") else ".")
    if found := _OF_DAY.fullmatch(text):
        parts = [float(part.replace(",", ".")) for part in found[1].split(":")]
        if found[2]:
            parts = [parts[0] % 12 + 12 * (found[2].lower() == "pm"), *parts[1:], 0][:3]
        return float(sum(part * 60**place for place, part in enumerate(reversed(parts))))
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def from_zero(turns: Iterable[Turn]) -> Iterator[Turn]:
    """Dates become seconds from the first."""
    origin = None
    for turn in turns:
        if turn.start is None or turn.start < _YEAR_S:
            yield turn
        else:
            origin = origin or turn.start
            yield replace(turn, start=turn.start - origin, end=turn.end and turn.end - origin)
