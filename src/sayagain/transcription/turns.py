"""What a transcript is made of."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Word(NamedTuple):
    """`text` is as the network wrote it: with its punctuation, and the space before it."""

    text: str
    start: float
    end: float


@dataclass(frozen=True)
class Turn:
    """What one speaker said without a break; times are seconds from the recording's start."""

    speaker: str
    text: str
    start: float | None = None
    end: float | None = None
    file: str | None = None
    channel: int | None = None
    words: tuple[Word, ...] = field(default=(), compare=False, repr=False)
    """Only in turns that were transcribed here."""


def text_of(words: tuple[Word, ...] | list[Word]) -> str:
    return "".join(word.text for word in words).strip()
