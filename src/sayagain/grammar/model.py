"""What a grammar is, whatever file format it came from.

Expressions compare by identity: a rule used twice is one shared object, never two copies.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

WAKE = "wake phrase"

_LONGEST_JOINED = 500  # characters; rules that each use the next twice would double without end


@dataclass(frozen=True, eq=False, slots=True)
class Text:
    """Words or part of a word. Spaces at either end matter: `lamp` + `s` is one word."""

    text: str
    sounds_like: tuple[str, ...] = ()
    """Other spellings by which the same words may be heard."""


@dataclass(frozen=True, eq=False, slots=True)
class Sequence:
    """Every item, in order. With no items it matches nothing spoken."""

    items: tuple[Expression, ...] = ()


@dataclass(frozen=True, eq=False, slots=True)
class Choice:
    """One of the items. With no items it can never match."""

    items: tuple[Expression, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Permutation:
    """Every item once, in any order."""

    items: tuple[Expression, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Repeat:
    item: Expression
    fewest: int
    most: int | None


@dataclass(frozen=True, eq=False)
class Context:
    """Home Assistant's conditions on what is known of the speaker and of the things named."""

    requires: Mapping[str, Any]
    excludes: Mapping[str, Any]


@dataclass(frozen=True, eq=False, slots=True)
class Slot:
    """One value of the list `Grammar.lists[source]`, stored under `name` unless that is None."""

    source: str
    name: str | None
    context: Context | None = None
    """Leaves out the values that conflict with it."""


@dataclass(frozen=True, eq=False, slots=True)
class Capture:
    """Stores the words of `item` under `name`."""

    item: Expression
    name: str


@dataclass(eq=False, slots=True)
class Rule:
    """A named part with a value of its own. Its body is set last, so it can refer to itself."""

    name: str
    body: Expression = Choice(())


@dataclass
class Scope:
    """What an `Action` sees and changes: one match of one rule."""

    slots: dict[str, Any]
    """The whole sentence's."""
    text: str = ""
    """The rule's words so far."""
    out: Any = None
    rules: dict[str, Any] = field(default_factory=dict)
    """The value of each rule that this one has matched."""
    latest: Any = None


@dataclass(frozen=True, eq=False, slots=True)
class Action:
    """A semantic tag. It matches nothing, and runs when the sentence is interpreted."""

    run: Callable[[Scope], None]


@dataclass(frozen=True, eq=False, slots=True)
class Weight:
    """Matches nothing, and makes the sentences through it less likely by `nats`."""

    nats: float


Expression = (
    Text | Sequence | Choice | Permutation | Repeat | Slot | Capture | Rule | Action | Weight
)


def sequence(items: Iterable[Expression]) -> Expression:
    """Neighbouring words become one text, so that "twenty five" can be written 25."""
    joined: list[Expression] = []
    for item in items:
        last = joined[-1] if joined else None
        if isinstance(item, Text) and isinstance(last, Text) and len(last.text) < _LONGEST_JOINED:
            joined[-1] = Text(last.text + item.text)
        else:
            joined.append(item)
    return joined[0] if len(joined) == 1 else Sequence(tuple(joined))


@dataclass(frozen=True, eq=False, slots=True)
class Value:
    """A list's entry. With no `out`, the value is the words that were said."""

    spoken: Expression
    out: Any = None
    context: Mapping[str, Any] | None = None


@dataclass(frozen=True, eq=False)
class Values:
    """A list of named things. It may be empty until it is filled at run time."""

    values: tuple[Value, ...]


@dataclass(frozen=True)
class Numbers:
    """Whole numbers, each but the last also with a fraction, all times `multiplier`."""

    wholes: range
    tenths: tuple[int, ...] = ()
    """The digits allowed after the point."""
    decimals: int = 1
    """How many of them may be said."""
    multiplier: float | None = None
    ordinal: bool = False


@dataclass(frozen=True)
class Characters:
    """A string said one character at a time."""

    shortest: int
    longest: int
    digits: bool = True
    letters: bool = False


@dataclass(frozen=True)
class FreeText:
    """Any words at all."""


SlotList = Values | Numbers | Characters | FreeText


@dataclass(frozen=True, eq=False)
class Command:
    """One sentence template of an intent."""

    intent: str
    sentence: Expression
    slots: Mapping[str, Any] = field(default_factory=dict)
    """Values that it sets without their being said."""
    states: tuple[str, ...] = ()
    """Where it is active; everywhere, if none."""
    next_state: str | None = None
    urgent: bool = False
    threshold: float | None = None
    context: Context | None = None
    by_text: bool = False
    """Whether a sentence that fills no slot means its words, and not only the intent."""
    rare: bool = False
    """Whether it is so seldom said that it makes other speech no less likely."""
    origin: str = ""
    """`file:line`, for messages."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Grammar:
    """Everything that may be said. Where two commands have the same words, the first wins."""

    commands: tuple[Command, ...]
    lists: Mapping[str, SlotList] = field(default_factory=dict)
    skip_words: tuple[str, ...] = ()
    language: str = "en"
    start_state: str | None = None
    context: Mapping[str, Any] = field(default_factory=dict)
    """What is known of the speaker, such as the `area` that they are in."""
    wake: Capture | None = None
    """The wake phrases, under the name `WAKE`. One may come before any command."""
    threshold: float | None = None
    """One that the lab saved for it, which holds unless the caller states another."""
    wary: bool = False
    """Whether that was never proven in loud noise, and so lowers nothing there."""
    asleep: bool = False
    """Whether a wake phrase must come first, unless the command is urgent."""

    @property
    def base_language(self) -> str:
        return base_language(self.language)

    @property
    def states(self) -> list[str]:
        named = (s for c in self.commands for s in (*c.states, c.next_state))
        return [state for state in dict.fromkeys([self.start_state, *named]) if state]


def base_language(language: str) -> str:
    """A language without its region: `en` for `en-GB`."""
    return language.replace("_", "-").partition("-")[0].lower()
