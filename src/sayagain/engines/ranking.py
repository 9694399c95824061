"""What an engine reports about one clip."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from sayagain.grammar import Reading

Obstacle = Literal["no_speech", "too_short", "too_long"]


class Piece(NamedTuple):
    """A word or part of one, as the engine wrote it, and how well the audio bears it out."""

    symbols: int
    """Letters and figures written up to its end."""
    start_s: float
    end_s: float
    log_prob: float
    best_log_prob: float
    """Of whatever the engine would have written here with no grammar."""


@dataclass(frozen=True)
class Hypothesis:
    """One meaning. Scores are in nats, and compare only within a ranking."""

    reading: Reading
    score: float


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """Why to believe that the first hypothesis was said, and not something outside the grammar."""

    pieces: tuple[Piece, ...]
    log_prob: float
    """Of all its spellings together, the end included."""
    end_log_prob: float
    choices: int
    """How many different sentences a sample of the grammar showed."""
    fragment_lead: float
    """By how many nats the start of some sentence, with nothing after it, fits better."""
    fragment_log_prob: float
    """Of that start, for each of its tokens."""
    second_hearing: float
    """Nats gained or lost on hearing it again; 0 if it was heard once."""
    habit: float
    """The log probability of its first word when there is nothing to hear."""
    focus: float
    """The share of the pieces' attention that fell on audio which no other piece explains."""
    rise_db: float
    """Of the loudest moment over the background."""
    sound_s: float
    """The length of the clip without its silences."""
    unexplained_s: float
    """Sound nearly as loud as the command that lies outside it."""


@dataclass(frozen=True)
class Ranking:
    """Hypotheses that differ in meaning, best first; or the `obstacle` to having any."""

    hypotheses: tuple[Hypothesis, ...] = ()
    evidence: Evidence | None = None
    obstacle: Obstacle | None = None
