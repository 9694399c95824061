"""A mission, and the words in it."""

import hashlib
import math
import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from sayagain.teams.errors import TeamsError
from sayagain.transcription.turns import Turn

MAX_TURNS = 30_000
MAX_SPEAKERS = 200
UNNAMED = "Speaker"

# Chinese and Japanese have no spaces, so a character is a word. `\w` leaves out Indic vowels.
WORD = re.compile(r"[\u3040-\u9fff]|[\w\u0900-\u0963\u0966-\u0dff]+(?:'\w+)*")


@dataclass(frozen=True)
class Mission:
    """What a team said in one run of its task, and what is known of that run."""

    name: str
    turns: Sequence[Turn]
    team: str = ""
    score: float | None = None
    notes: str = ""
    failure: bool | None = None
    """Whether the instructor counts it as one. If no mission says, the worst fifth are."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Whatever else the sheets say of it."""

    @property
    def word_count(self) -> int:
        return sum(len(words(turn.text)) for turn in self.turns)

    @property
    def digest(self) -> str:
        """The same for missions that have the same words."""
        said = " ".join(word for turn in self.turns for word in words(turn.text))
        return hashlib.sha256(said.encode()).hexdigest()[:16]


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")


@lru_cache(2**16)
def words(text: str) -> tuple[str, ...]:
    return tuple(map(sys.intern, WORD.findall(folded(text))))


def key(name: str) -> str:
    """Names of missions, teams and speakers match whatever their case and spacing."""
    return " ".join(folded(name).split())


class Roster:
    """Gives each speaker of a mission one spelling, and keeps the mission within its limits."""

    def __init__(self, mission: str) -> None:
        self._mission, self._turns = mission, 0
        self._names: dict[str, str] = {}

    def admit(self, turn: Turn) -> Turn:
        name = self._names.setdefault(key(turn.speaker), turn.speaker or UNNAMED)
        self._turns += 1
        if self._turns > MAX_TURNS or len(self._names) > MAX_SPEAKERS:
            raise TeamsError(
                f"'{self._mission}' has over {MAX_TURNS:,} turns or {MAX_SPEAKERS} speakers; "
                "if it holds several missions, name them in a column 'mission'"
            )
        if not math.isfinite((turn.start or 0) + (turn.end or 0)):
            turn = replace(turn, start=_known(turn.start), end=_known(turn.end))
        return turn if name == turn.speaker else replace(turn, speaker=name)


def _known(at: float | None) -> float | None:
    """Tables in memory have NaN for an empty cell."""
    return at if at is not None and math.isfinite(at) else None


def in_order(mission: str, turns: Iterable[Turn]) -> list[Turn]:
    """The turns that have words, by time. One with no time stays after the one before it."""
    roster, placed, at = Roster(mission), [], -math.inf
    for turn in map(roster.admit, (own for own in turns if words(own.text))):
        at = at if turn.start is None else turn.start
        placed.append((at, turn))
    return [turn for _, turn in sorted(placed, key=lambda pair: pair[0])]


def span(turns: Sequence[Turn]) -> tuple[float, float] | None:
    """The first time and the last, if the turns have times."""
    times = [at for turn in turns for at in (turn.start, turn.end) if at is not None]
    return (min(times), max(times)) if times else None


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(abs(seconds)), 60)
    shown = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{'-' * (seconds <= -1)}{shown}:{rest:02}"
