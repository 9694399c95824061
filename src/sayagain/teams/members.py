"""Who spoke, who answered whom, and about what. It needs no model."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from sayagain.teams.measures import answers, delay
from sayagain.teams.missions import words
from sayagain.teams.topics import content, own_words
from sayagain.transcription.turns import Turn


@dataclass(frozen=True)
class Member:
    name: str
    turns: list[int]
    """Their places in the mission."""
    longest: list[int]
    """The same, longest first."""
    words: int
    talk_s: float | None
    answered: Counter[str]
    """How often they spoke next after each of the others."""
    delay_s: float | None
    """The median before doing so."""
    questions: int
    unanswered: list[int]
    """Their questions after which nobody else spoke next, or not soon."""
    own_words: list[str]
    """Those that they use most beyond what the others do."""


def members(turns: Sequence[Turn]) -> list[Member]:
    """The one who says most comes first."""
    places: dict[str, list[int]] = defaultdict(list)
    for n, turn in enumerate(turns):
        places[turn.speaker].append(n)
    replies: dict[str, list[tuple[Turn, Turn]]] = defaultdict(list)
    for pair in answers(turns):
        replies[pair[1].speaker].append(pair)
    everyone, found = content(turns), []
    for name, own in places.items():
        said = [turns[n] for n in own]
        lengths = [t.end - t.start for t in said if t.start is not None and t.end is not None]
        delays = [max(0, gap) for pair in replies[name] if (gap := delay(*pair)) is not None]
        questions = [n for n in own if "?" in turns[n].text]
        found.append(
            Member(
                name,
                own,
                sorted(own, key=lambda n: -len(turns[n].text)),
                sum(len(words(turn.text)) for turn in said),
                sum(max(0, length) for length in lengths) if lengths else None,
                Counter(before.speaker for before, _ in replies[name]),
                median(delays) if delays else None,
                len(questions),
                [n for n in questions if not _answered(turns, n)],
                own_words(content(said), everyone),
            )
        )
    return sorted(found, key=lambda member: -member.words)


def _answered(turns: Sequence[Turn], question: int) -> bool:
    """The asker may add a little first."""
    asked = turns[question]
    return any(next(answers([asked, later]), None) for later in turns[question + 1 : question + 3])
