"""Reads a plain list: one phrase on each line, taken as written. The text is the result."""

import re
from pathlib import Path

from sayagain.grammar.formats.sources import fault
from sayagain.grammar.model import Choice, Command, Grammar, Text
from sayagain.grammar.words import plain

MAX_LENGTH = 1000

_LANGUAGE = re.compile(r"^#\s*language\s*:\s*([\w-]+)", re.IGNORECASE | re.MULTILINE)


def read_phrases(path: Path, text: str) -> Grammar:
    phrases = Choice(tuple(map(Text, lines_of(path, text))))
    if not phrases.items:
        raise fault(path, 1, "the grammar is empty; write one phrase on each line")
    language = _LANGUAGE.search(text)
    command = Command("Phrase", phrases, by_text=True, origin=f"{path}:1")
    return Grammar(commands=(command,), language=language[1] if language else "en")


def lines_of(path: Path, text: str, *, repeats: bool = False) -> list[str]:
    """The phrases, without comments, bullets, or the quotes and commas that spreadsheets add."""
    phrases = []
    for number, line in enumerate(text.split("\n"), 1):
        phrase = line.strip().rstrip(",;").removeprefix("- ").strip()
        if len(phrase) > 1 and phrase[0] == phrase[-1] == '"':
            phrase = phrase[1:-1].replace('""', '"').strip()
        if not phrase or phrase.startswith("#") or phrase == "---":
            continue
        if len(phrase) > MAX_LENGTH or "\0" in phrase or not plain(phrase).strip():
            raise fault(
                path, number, f"{phrase[:30]!r} is not a phrase that can be said; remove it"
            )
        phrases.append(phrase)
    return phrases if repeats else list(dict.fromkeys(phrases))
