"""The built-in questions: what may be said and keyed for each, and the value that it gives."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from sayagain.grammar import Grammar
from sayagain.grammar.formats.home_assistant import read_home_assistant
from sayagain.grammar.model import Choice, Command, Text
from sayagain.result import Alternative

WORDS = {
    "yes": ("yes", "yeah"),
    "no": ("no", "nope"),
    "help": ("help",),
    "repeat": ("repeat",),
    "cancel": ("cancel",),
    "start_over": ("start over",),
    "operator": ("operator",),
}
EVERYWHERE = "dialog "
"""The start of the intents that may be said at any question."""

_SURE_TO_LEAVE = 0.8  # for a word that ends the call, or loses what was entered
_MONTHS = "January February March April May June July August September October November December"
_LEAP_YEAR = 2000

Words = Mapping[str, Sequence[str]]


@dataclass(frozen=True, eq=False)
class Question:
    """Its functions give None for what is no answer. A user's grammar gives a mapping of slots."""

    kind: str
    grammar: Grammar
    said: Callable[[Alternative], Any] = lambda choice: choice.slots.get("value")
    keyed: Callable[[str], Any] = lambda keys: None
    most_keys: int = 1
    values: tuple[str, ...] = ()
    """All that it can give, if they are few."""


def everywhere(grammar: Grammar, words: Words) -> Grammar:
    """With help, repeat, cancel, start over and operator. The grammar's own words win."""
    added = (
        Command(
            EVERYWHERE + name,
            Choice(tuple(map(Text, words[name]))),
            threshold=None if name in ("help", "repeat") else _SURE_TO_LEAVE,
            rare=True,
        )
        for name in list(WORDS)[2:]
        if words[name]
    )
    return replace(grammar, commands=(*grammar.commands, *added), wake=None)


def nothing(language: str) -> Question:
    """For a recording, or for keys alone."""
    return Question("nothing", Grammar(commands=(), language=language))


def choice(options: Mapping[str, Sequence[str]], language: str, kind: str = "choice") -> Question:
    """Keys 1 to 9 are the first nine options."""
    commands = tuple(
        Command("Answer", Text(phrase), {"value": value}, rare=number > 0)
        for value, phrases in options.items()
        for number, phrase in enumerate(phrases)
    )
    keys = dict(zip("123456789", options, strict=False))
    grammar = Grammar(commands=commands, language=language)
    return Question(kind, grammar, keyed=keys.get, values=tuple(options))


def yes_no(words: Words, language: str) -> Question:
    return choice({name: words[name] for name in ("yes", "no")}, language, "yes_no")


def digits(fewest: int, most: int, language: str) -> Question:
    def keyed(keys: str) -> str | None:
        return keys if keys.isdecimal() and fewest <= len(keys) <= most else None

    grammar = _grammar(["{value}"], language, value={"digits": {"min": fewest, "max": most}})
    return Question("digits", grammar, keyed=keyed, most_keys=most)


def number(lowest: int, highest: int, language: str) -> Question:
    def keyed(keys: str) -> int | None:
        return int(keys) if keys.isdecimal() and lowest <= int(keys) <= highest else None

    grammar = _grammar(["{value}"], language, value={"range": {"from": lowest, "to": highest}})
    return Question("number", grammar, keyed=keyed, most_keys=len(str(highest)))


def calendar_date() -> Question:
    """Gives "2027-03-14", or "03-14" with no year. Keyed, it is YYYYMMDD or MMDD."""

    def value(month: int, day: int, year: int | None = None) -> str | None:
        try:
            return date(year or _LEAP_YEAR, month, day).isoformat()[0 if year else 5 :]
        except ValueError:
            return None

    def keyed(keys: str) -> str | None:
        found = re.fullmatch(r"((?:19|20)\d\d)?(\d\d)(\d\d)", keys)
        return found and value(int(found[2]), int(found[3]), int(found[1] or 0))

    grammar = _grammar(
        ["{month} ([the] {nth:day}|{1..31:day}) [{year}]", "[the] {nth:day} [of] {month} [{year}]"],
        "en",
        month={"values": [{"in": name, "out": n} for n, name in enumerate(_MONTHS.split(), 1)]},
        nth={"range": {"from": 1, "to": 31, "ordinal": True}},
        year={"range": {"from": 1900, "to": 2099}},
    )
    return Question("date", grammar, lambda said: value(**said.slots), keyed, 8)


def time_of_day() -> Question:
    """Gives "15:30". "Three thirty" alone could be either half of the day, and is no answer."""

    def value(hour: int, minute: int = 0, half: int | None = None) -> str:
        return f"{hour if half is None else hour % 12 + half:02}:{minute:02}"

    def keyed(keys: str) -> str | None:
        found = re.fullmatch(r"([01]\d|2[0-3])([0-5]\d)", keys)
        return found and f"{found[1]}:{found[2]}"

    halves = [("(a.m.|in the morning)", 0), ("(p.m.|in the afternoon|in the evening)", 12)]
    grammar = _grammar(
        [
            "[at] {1..12:hour} [o'clock|{0..59:minute}] {half}",
            "[at] {13..23:hour} ({0..59:minute}|hundred [hours])",
            "[at] {named:hour}",
        ],
        "en",
        half={"values": [{"in": words, "out": hours} for words, hours in halves]},
        named={"values": [{"in": "(noon|midday)", "out": 12}, {"in": "midnight", "out": 0}]},
    )
    return Question("time", grammar, lambda said: value(**said.slots), keyed, 4)


def of_grammar(grammar: Grammar) -> Question:
    """The step's slot, under "", gets the intent; and the grammar's slots keep their own names."""
    intents = tuple(dict.fromkeys(command.intent for command in grammar.commands))
    by_text = any(command.by_text for command in grammar.commands)

    def said(choice: Alternative) -> dict[str, Any]:
        return {
            "": choice.text if by_text and not choice.slots else choice.intent,
            **choice.slots,
        }

    return Question("grammar", grammar, said, values=() if by_text else intents)


def _grammar(sentences: list[str], language: str, **lists: Any) -> Grammar:
    intents = {"Answer": {"data": [{"sentences": sentences}]}}
    document = json.dumps({"language": language, "intents": intents, "lists": lists})
    return read_home_assistant(document.encode(), "the built-in question")
