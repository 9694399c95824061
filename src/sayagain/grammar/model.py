"""What a grammar is, whatever file format it came from.

Expressions compare by identity: a rule used twice is one shared object, never two copies.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, eq=False, slots=True)
class Text:
    """Words or part of a word. Spaces at either end matter: `lamp` + `s` is one word."""

    text: str


@dataclass(frozen=True, eq=False, slots=True)
class Sequence:
    """Every item, in order. With no items it matches nothing spoken."""

    items: tuple[Expression, ...] = ()


@dataclass(frozen=True, eq=False, slots=True)
class Choice:
    """One of the items."""

    items: tuple[Expression, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Permutation:
    """Every item once, in any order."""

    items: tuple[Expression, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Slot:
    """One value of the list `Grammar.lists[source]`, stored under `name` unless that is None."""

    source: str
    name: str | None


Expression = Text | Sequence | Choice | Permutation | Slot


@dataclass(frozen=True, slots=True)
class Value:
    """A list's entry. With no `out`, the value is the words that were said."""

    spoken: Expression
    out: Any = None


@dataclass(frozen=True, eq=False)
class Values:
    """A list of named things."""

    values: tuple[Value, ...]


@dataclass(frozen=True)
class Numbers:
    """Whole numbers, each but the last also with `tenths` added, all times `multiplier`."""

    wholes: range
    tenths: tuple[int, ...] = ()
    multiplier: float | None = None


@dataclass(frozen=True)
class Digits:
    """A string of digits, said one by one."""

    shortest: int
    longest: int


SlotList = Values | Numbers | Digits


@dataclass(frozen=True, eq=False)
class Command:
    """One sentence template of an intent, and the slots that it sets without their being said."""

    intent: str
    sentence: Expression
    slots: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class Grammar:
    """Everything that may be said. Where two commands have the same words, the first wins."""

    commands: tuple[Command, ...]
    lists: Mapping[str, SlotList] = field(default_factory=dict)
    skip_words: tuple[str, ...] = ()
    language: str = "en"

    @property
    def base_language(self) -> str:
        """The language without its region: `en` for `en-GB`."""
        return self.language.replace("_", "-").partition("-")[0].lower()
