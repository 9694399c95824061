"""From the tags along a path through the automaton to text, intent and values."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

from sayagain.grammar.facts import allows
from sayagain.grammar.model import (
    WAKE,
    Action,
    Capture,
    Characters,
    Command,
    Grammar,
    Numbers,
    Rule,
    Scope,
    Slot,
    SlotList,
    Value,
    Weight,
)
from sayagain.grammar.terms import Add, Character, Enter, Mark, Tag
from sayagain.grammar.words import Words, plain

Trail = tuple[Tag | int, ...]
"""Tags, with integers among them that say how far into the text the next ones were met."""

# Where the text is the result, these English words do not change what is asked for.
_REQUEST = re.compile(
    r"^((can|could|may) i (get|have)|i want|(id|i would) like|(get|give) me) (?=a )"
)
_ARTICLE = re.compile(r"\b(an|the) (?=\w)")
_PLEASE = re.compile(r"^please (?=\w)|(?<=\w) please$")


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to understand a sentence, with its text in the grammar's own words."""

    text: str
    intent: str
    slots: Mapping[str, Any]
    command: Command
    spans: Mapping[str, tuple[int, int]]
    """Where each spoken slot lies, counting only the letters and figures that were written."""
    weight: float = 0.0
    """The grammar's own log odds for it."""
    asleep: bool = False
    """Whether it lacks a wake phrase that it needs."""

    @cached_property
    def meaning(self) -> str:
        """Equal for readings that would make a program do the same thing."""
        worded = self.command.by_text and not self.slots
        words = _PLEASE.sub("", plain(self.text).strip()) if worded else ""
        words = _REQUEST.sub("get me ", _ARTICLE.sub("a ", words))
        meant = [self.intent, self.slots, words, self.command.next_state, self.asleep]
        return json.dumps(meant, sort_keys=True)


def count_symbols(text: str) -> int:
    return sum(map(str.isalnum, text))


def interpret(trails: list[Trail], text: str, grammar: Grammar, words: Words) -> list[Reading]:
    """The distinct readings, in the order of their commands."""
    found = [r for trail in trails if (r := _Interpreter(text, grammar, words).follow(trail))]
    if len(found) > 1:
        found.sort(key=lambda reading: grammar.commands.index(reading.command))
    readings: dict[tuple[str, str], Reading] = {}
    for reading in found:
        if said := plain(reading.text).strip():
            readings.setdefault((said, reading.meaning), reading)
    return list(readings.values())


def first_commands(readings: list[Reading]) -> list[Reading]:
    """Of commands with the very same words only the first counts, as in Home Assistant."""
    owners: dict[str, Command] = {}
    return [r for r in readings if owners.setdefault(plain(r.text).strip(), r.command) is r.command]


@dataclass
class _OpenList:
    first_word: int
    start: int
    out: Any = None
    characters: str = ""
    number: Decimal = field(default_factory=Decimal)
    negative: bool = False

    def value(self, source: SlotList | None, said: list[str]) -> Any:
        if isinstance(source, Characters):
            return self.characters
        if isinstance(source, Numbers):
            number = -self.number if self.negative else self.number
            if source.multiplier is not None:
                return float(number * Decimal(str(source.multiplier)))
            return float(number) if number % 1 else int(number)
        return _tidy(said[self.first_word :]) if self.out is None else self.out


class _Interpreter:
    """Follows one trail."""

    def __init__(self, text: str, grammar: Grammar, words: Words) -> None:
        self._text, self._grammar, self._words = text, grammar, words
        self._said: list[str] = []
        self._slots: dict[str, Any] = {}
        self._spans: dict[str, tuple[int, int]] = {}
        self._context = dict(grammar.context)
        self._lists: list[_OpenList] = []
        self._scopes = [(Scope(self._slots), 0)]
        self._at = self._free_from = 0
        self._weight = 0.0
        self._asleep = grammar.asleep

    def follow(self, trail: Trail) -> Reading | None:
        for tag in trail:
            if isinstance(tag, str):
                self._said.append(tag)
            elif isinstance(tag, int):
                self._at = tag
            elif isinstance(tag, Command):
                return self._finish(tag)
            elif isinstance(tag, Action | Enter | Rule):
                self._on_rule(tag)
            else:
                self._on_list(tag)
        return None

    def _on_list(self, tag: Tag) -> None:
        lists = self._lists
        match tag:
            case Mark.OPEN:
                lists.append(_OpenList(len(self._said), self._at))
            case Value(_, out, context):
                lists[-1].out = out
                self._context.update(context or {})
            case Slot(source, name):
                self._close(name, self._grammar.lists[source])
            case Capture(_, name):
                self._close(name, None)
            case Character(character):
                lists[-1].characters += character
            case Add(amount):
                lists[-1].number += amount
            case Mark.NEGATIVE:
                lists[-1].negative = True
            case Mark.NUMERAL:
                self._said.append(self._words.say(int(lists[-1].number)))
            case Mark.FREE_START:
                self._free_from = self._at
            case Mark.FREE_END:
                self._said.append(self._text[self._free_from : self._at].strip(" ,.!?-:;"))
            case Weight(nats):
                self._weight -= nats

    def _close(self, name: str | None, source: SlotList | None) -> None:
        opened = self._lists.pop()
        if name == WAKE:
            del self._said[opened.first_word :]
            self._asleep = False
        elif name is not None and (source or _tidy(self._said[opened.first_word :])):
            self._slots[name] = opened.value(source, self._said)
            start, end = (count_symbols(self._text[:at]) for at in (opened.start, self._at))
            self._spans[name] = start, end

    def _on_rule(self, tag: Tag) -> None:
        scope, first_word = self._scopes[-1]
        scope.text = _tidy(self._said[first_word:])
        if isinstance(tag, Action):
            tag.run(scope)
        elif isinstance(tag, Rule):
            self._scopes.pop()
            value = next(v for v in (scope.out, scope.latest, scope.text) if v is not None)
            outer = self._scopes[-1][0]
            outer.rules[tag.name] = outer.latest = value
        else:
            self._scopes.append((Scope(self._slots), len(self._said)))

    def _finish(self, command: Command) -> Reading | None:
        slots = {**command.slots, **self._slots}
        if context := command.context:
            if not allows(context, self._context, complete=True):
                return None
            for key, condition in context.requires.items():
                if isinstance(condition, Mapping) and (name := condition.get("slot")):
                    known = self._context[key]
                    value = known.get("value") if isinstance(known, Mapping) else known
                    slots.setdefault(key if name is True else name, value)
        intent = command.intent
        if command.by_text and isinstance(slots.get("intent"), str):  # named by a tag
            intent = slots.pop("intent")
        text, asleep = _tidy(self._said), self._asleep and not command.urgent
        return Reading(text, intent, slots, command, self._spans, self._weight, asleep)


def _tidy(said: list[str]) -> str:
    return " ".join("".join(said).split())
