"""From the tags along a path through the automaton to text, intent and values."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from sayagain.grammar.model import Command, Digits, Grammar, Numbers, Slot, SlotList
from sayagain.grammar.terms import Add, Digit, Mark, Out, Tags
from sayagain.grammar.words import Words, plain

Trail = Tags


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to understand a sentence, with its text in the grammar's own words."""

    text: str
    intent: str
    slots: Mapping[str, Any]

    @cached_property
    def meaning(self) -> str:
        """Equal for readings that would make a program do the same thing."""
        return json.dumps([self.intent, self.slots], sort_keys=True)


@dataclass
class _OpenList:
    first_word: int
    out: Any = None
    digits: str = ""
    tenths: int = 0
    sign: int = 1

    def value(self, source: SlotList, said: list[str]) -> Any:
        if isinstance(source, Digits):
            return self.digits
        if isinstance(source, Numbers):
            number = Decimal(self.sign * self.tenths) / 10
            if source.multiplier is not None:
                return float(number * Decimal(str(source.multiplier)))
            return float(number) if self.tenths % 10 else int(number)
        return _tidy(said[self.first_word :]) if self.out is None else self.out


def interpret(trails: list[Trail], grammar: Grammar, words: Words) -> list[Reading]:
    """The distinct readings. Of commands with the very same words, only the first counts."""
    found = [_follow(trail, grammar, words) for trail in trails]
    if len(found) > 1:
        found.sort(key=lambda pair: grammar.commands.index(pair[0]))
    owners: dict[str, Command] = {}
    readings: dict[tuple[str, str], Reading] = {}
    for command, reading in found:
        text = plain(reading.text).strip()
        if text and owners.setdefault(text, command) is command:
            readings.setdefault((text, reading.meaning), reading)
    return list(readings.values())


def _follow(trail: Trail, grammar: Grammar, words: Words) -> tuple[Command, Reading]:
    said: list[str] = []
    slots: dict[str, Any] = {}
    lists: list[_OpenList] = []
    for tag in trail:
        match tag:
            case str():
                said.append(tag)
            case Mark.OPEN:
                lists.append(_OpenList(len(said)))
            case Out(value):
                lists[-1].out = value
            case Slot(source, name):
                value = lists.pop().value(grammar.lists[source], said)
                if name is not None:
                    slots[name] = value
            case Digit(digit):
                lists[-1].digits += digit
            case Add(tenths):
                lists[-1].tenths += tenths
            case Mark.NEGATIVE:
                lists[-1].sign = -1
            case Mark.NUMERAL:
                said.append(words.say(lists[-1].tenths // 10))
            case Command():
                command = tag
    return command, Reading(_tidy(said), command.intent, {**command.slots, **slots})


def _tidy(said: list[str]) -> str:
    return " ".join("".join(said).split())
