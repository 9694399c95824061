"""What a clip's label means under a grammar, and whether a choice agrees with it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

from sayagain.grammar import Automaton, Grammar, Reading
from sayagain.grammar.facts import Facts, within
from sayagain.grammar.model import (
    Action,
    Capture,
    Characters,
    Command,
    Numbers,
    Slot,
    SlotList,
    Text,
    Values,
)
from sayagain.lab.corpus import Item
from sayagain.parsing import MAX_LENGTH
from sayagain.profiles.takes import label_of
from sayagain.result import Alternative

Kind = Literal["command", "equivalent", "imposter"]
"""Lennig's: an equivalent may be accepted as the command that it amounts to, or rejected."""


@dataclass(frozen=True)
class Label:
    kind: Kind
    intents: frozenset[str] = frozenset()
    """In lower case. With none, any intent will do."""
    slots: Mapping[str, Any] | None = None
    meanings: frozenset[str] = frozenset()
    """Where the text is the result."""


def plain_value(value: Any) -> str:
    """A label may give 270 as text, and text in any case."""
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    return (value.strip() if isinstance(value, str) else json.dumps(value, sort_keys=True)).lower()


def plain_slots(slots: Mapping[str, Any]) -> dict[str, str]:
    return {name.lower(): plain_value(value) for name, value in slots.items()}


class Judge:
    """For one active grammar."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._read = lru_cache(1024)(Automaton(grammar).read)

    def label(self, item: Item) -> Label:
        said = self._read(item.text) if 0 < len(item.text) <= MAX_LENGTH else []
        readings = said or (self._read(item.equivalent[:MAX_LENGTH]) if item.equivalent else [])
        kind: Kind = "command" if said or not (item.text or item.equivalent) else "equivalent"
        intent = item.intent.lower()
        readings = [r for r in readings if r.intent.lower() == intent] or readings
        intents = frozenset(reading.intent.lower() for reading in readings)
        if (item.slots or (intent and not readings)) and self._allows(intent, item.slots or {}):
            return Label(kind, frozenset([intent]) if intent else intents, item.slots or {})
        if not readings:
            return Label("imposter")
        first = readings[0]
        worded = [r.meaning for r in readings if first.command.by_text and not first.slots]
        return Label(kind, frozenset([first.intent.lower()]), first.slots, frozenset(worded))

    def is_right(self, item: Item, choice: Alternative | Reading) -> bool:
        return self.agrees(self.label(item), choice)

    def agrees(self, label: Label, choice: Alternative | Reading) -> bool:
        if label.slots is None or (label.intents and choice.intent.lower() not in label.intents):
            return False
        if label.meanings:
            return any(reading.meaning in label.meanings for reading in self._read(choice.text))
        return plain_slots(choice.slots) == plain_slots(label.slots)

    def _allows(self, intent: str, slots: Mapping[str, Any]) -> bool:
        """Whether some intent has each value. Whether they go together is not looked into."""
        return any(
            sources is None
            or all(
                any(_holds(source, value) for source in sources.get(name, ()))
                for name, value in plain_slots(slots).items()
            )
            for name, sources in self._sources.items()
            if intent in ("", name)
        )

    @cached_property
    def _sources(self) -> dict[str, dict[str, list["_Source"]] | None]:
        """By intent and slot; None if tags or context decide."""
        commands: dict[str, list[Command]] = {}
        for command in self._grammar.commands:
            commands.setdefault(command.intent.lower(), []).append(command)
        facts, listed = Facts(self._grammar), lru_cache(None)(_listed)
        found: dict[str, dict[str, list[_Source]] | None] = {}
        for intent, own in commands.items():
            parts = list(within(*(command.sentence for command in own)))
            sources: dict[str, list[_Source]] = {}
            for part in parts:
                if isinstance(part, Slot | Capture) and part.name:
                    source = listed(facts.source(part)) if isinstance(part, Slot) else None
                    sources.setdefault(part.name.lower(), []).append(source)
            for name, value in (pair for c in own for pair in plain_slots(c.slots).items()):
                sources.setdefault(name, []).append({value})
            opaque = any(isinstance(p, Action) for p in parts) or any(c.context for c in own)
            found[intent] = None if opaque else sources
        return found


_Source = set[str] | Numbers | Characters | None
"""None holds anything."""


def _listed(source: SlotList) -> _Source:
    if not isinstance(source, Values):
        return source if isinstance(source, Numbers | Characters) else None
    outs = [
        v.spoken.text if v.out is None and isinstance(v.spoken, Text) else v.out
        for v in source.values
    ]
    return None if None in outs else set(map(plain_value, outs))


def _holds(source: _Source, value: str) -> bool:
    if isinstance(source, Characters):
        fits = source.letters or value.isdecimal()
        return fits and source.shortest <= len(label_of(value)) <= source.longest
    if isinstance(source, Numbers):
        try:
            return int(round(float(value) / (source.multiplier or 1), 6)) in source.wholes
        except (ValueError, OverflowError):
            return False
    return source is None or value in source
