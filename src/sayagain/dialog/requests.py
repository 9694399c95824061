"""What a conversation asks of whoever carries it: a telephone, a microphone or a keyboard."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sayagain.dialog.questions import Question
from sayagain.dialog.steps import Asking, Party, Prompt
from sayagain.result import Result

Answer = Result | str | None
"""Speech; the keys that were pressed, without a closing #; or nothing in time."""


@dataclass(frozen=True)
class Say:
    prompt: Prompt
    to: Party = "caller"


@dataclass(frozen=True)
class Ask:
    """The reply is an `Answer`."""

    prompt: Prompt
    to: Party
    question: Question
    asking: Asking
    voice: bool
    """Whether speech is an answer. If not, only a word that works everywhere is."""


@dataclass(frozen=True)
class Dial:
    """The reply is whether the second party answered."""

    number: str


@dataclass(frozen=True)
class Bridge:
    """Join the two parties, until one hangs up."""


@dataclass(frozen=True)
class Drop:
    """Hang up on the second party."""


@dataclass(frozen=True)
class Transfer:
    """The reply is whether it was handed over."""

    number: str


@dataclass(frozen=True)
class Do:
    """The reply is what the work returns, or the exception that it raises."""

    work: Callable[[], Any]


Request = Say | Ask | Dial | Bridge | Drop | Transfer | Do


def transcript(prompt: Prompt) -> str:
    words = (p.text if p.kind in ("text", "value") else f"[{p.kind} {p.text}]" for p in prompt)
    return " ".join(words).replace(" .", ".").replace(" ,", ",").replace(" ?", "?")
