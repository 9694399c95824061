"""What a dialog is made of."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sayagain.dialog.questions import Question

PLACE = re.compile(r"\{(\w+)\}")

Party = Literal["caller", "callee", "both"]
"""With `both`, both hear the prompt and the callee answers."""
Confirm = Literal["always", "doubtful", "never"]

PROMPTS = {
    "rejected": "Sorry, I didn't understand.",
    "no_speech": "Sorry, I didn't hear anything.",
    "too_long": "Sorry, that was too long.",
    "too_short": "Sorry, that was too short.",
    "wrong_keys": "Sorry, that is not a valid entry.",
    "refused": "Let's try again.",
    "help": "You can also say repeat, start over, cancel, or operator.",
    "confirm": "I heard {value}. Is that right?",
    "next_choice": "Was it {value}?",
    "yes_or_no": "Please say yes or no.",
    "operator": "Please hold for an operator.",
    "no_operator": "Sorry, I can't help you further. Goodbye.",
    "cancelled": "Cancelled. Goodbye.",
}


class Part(NamedTuple):
    """Of a prompt. In a step, `text` may have places for slots; once filled, they are `value`s."""

    kind: Literal["text", "value", "file", "tone", "recording"]
    text: str


Prompt = tuple[Part, ...]


@dataclass(frozen=True, kw_only=True)
class Asking:
    question: Question
    slot: str
    prompts: Mapping[str, tuple[Prompt, ...]]
    """For each of `PROMPTS`, those for its first use, its second, and so on."""
    retries: tuple[Prompt, ...] = ()
    by: Literal["voice", "keys", "both"] = "both"
    confirm: Confirm = "doubtful"
    secret: bool = False
    attempts: int = 2
    choices: int = 3
    timeout_s: float = 5.0
    longest_s: float = 20.0
    barge_in: bool = True


@dataclass(frozen=True, kw_only=True)
class Step:
    name: str
    kind: str
    origin: str
    prompt: Prompt = ()
    asking: Asking | None = None
    argument: str = ""
    """The slot to branch on, the number to call, the function to run, or the outcome."""
    values: Mapping[str, str] = field(default_factory=dict)
    to: Party = "caller"
    next: Mapping[str, str] = field(default_factory=dict)
    """From patterns of a value to steps; `*` fits any."""
    on_failure: str | None = None

    def exits(self) -> Iterator[tuple[str, str]]:
        """A label and a step for each way out."""
        yield from self.next.items()
        if self.on_failure:
            yield "failure", self.on_failure

    def texts(self) -> Iterator[str]:
        """All that may have places in it."""
        prompts = [self.prompt, *(self.asking.retries if self.asking else ())]
        yield from (part.text for prompt in prompts for part in prompt if part.kind == "text")
        yield from self.values.values()
        if self.kind in ("call", "transfer"):
            yield self.argument


def fits(pattern: str, value: str) -> bool:
    """As in Asterisk's dialplans, an X in a pattern of digits is any digit."""
    if re.fullmatch(r"\+?[\dX]+", pattern):
        return bool(re.fullmatch(re.escape(pattern).replace("X", "[0-9]"), value))
    return pattern.lower() in ("*", value.lower())
