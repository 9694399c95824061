"""Terms for strings said one character at a time: digits, letters, and the NATO alphabet."""

import string
from collections.abc import Iterator

from sayagain.grammar.model import Characters
from sayagain.grammar.terms import (
    APART,
    BREAK,
    NOTHING,
    SOFT_BREAK,
    All,
    Character,
    Lexicon,
    Tags,
    Term,
    keys,
    one_of,
)
from sayagain.grammar.words import Words, plain

NATO = """alpha/alfa bravo charlie delta echo foxtrot golf hotel india juliett/juliet kilo lima mike
november oscar papa quebec romeo sierra tango uniform victor whiskey/whisky xray yankee zulu"""

_RUNS = {2: "double", 3: "triple"}


def characters(source: Characters, words: Words) -> Term:
    entries = list(_entries(source, words))
    # Letters must be written apart, or every word would pass as its own spelling.
    gap = keys(APART if source.letters else SOFT_BREAK, tags=(" ",))
    takes = {1: Lexicon(entries)}
    for count, name in _RUNS.items() if words.english else ():
        takes[count] = Lexicon(
            (name + BREAK + key, (f"{name} ", said, *[character] * count))
            for key, (said, character) in entries
        )
    # rests[n] is what may follow n characters.
    rests: dict[int, Term] = {source.longest: NOTHING}
    for said in range(source.longest - 1, -1, -1):
        more = one_of(
            *(All((take, rests[said + n])) for n, take in takes.items() if said + n in rests)
        )
        if said == 0:
            return more
        rests[said] = one_of(All((gap, more)), *[NOTHING] * (said >= source.shortest))
    return NOTHING


def _entries(source: Characters, words: Words) -> Iterator[tuple[str, Tags]]:
    for digit in string.digits * source.digits:
        for key, said in words.digit_keys(int(digit)):
            if not (source.letters and key in ("o", "oh")):
                yield key, (said, Character(digit))
    if source.letters:
        for letter, names in zip(string.ascii_lowercase, NATO.split(), strict=True):
            character = Character(letter.upper())
            yield letter, (letter, character)
            yield from ((plain(name), (name, character)) for name in names.split("/"))
