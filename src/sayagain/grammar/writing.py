"""How written text is matched to a grammar's symbols.

Case, punctuation and spacing are free between letters, so "Check-list." is "check list". Around
figures they carry meaning and are held to the grammar: 1.5, 15, 1 5 and -15 all differ.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from sayagain.grammar.places import Arc, Gap, Place
from sayagain.grammar.terms import ANY, Tags
from sayagain.grammar.words import LOOSE_SLASH, SIGNS, is_symbol


class Wrote(Enum):
    """What the text has held since the grammar's last symbol."""

    START = auto()
    LETTER = auto()  # nothing, after a letter
    FREE = auto()  # nothing, in free text
    FIGURE = auto()  # nothing, after a figure
    SIGN = auto()  # nothing, after a minus, decimal point or thousands comma
    FIGURE_COMMA = auto()
    FIGURE_STOP = auto()
    FIGURE_HYPHEN = auto()
    FIGURE_SPACE = auto()
    PUNCTUATION = auto()
    SECOND_DOT = auto()
    THIRD_DOT = auto()
    SPACE = auto()
    OPENER = auto()


PUNCTUATION = ",.!?-':;\u2019\u2026\u3002\u3001\uff0c\uff01\uff1f\u060c\u061f\u0964"
OPENERS = "\u00bf\u00a1"
_MARKS = re.compile(f"([{re.escape(PUNCTUATION)}])[{re.escape(PUNCTUATION)}]+")
_LEADING_MARKS = re.compile(rf"(?<!\S)[{re.escape(PUNCTUATION)}]+(?![\d{re.escape(PUNCTUATION)}])")
_FIGURES = frozenset("0123456789")
_SIGNS = frozenset(".,-")
# At most a mark or "..." and a space come between symbols, so no search can go round in circles.
_SEPARATORS: dict[Wrote, dict[str, Wrote]] = {wrote: {} for wrote in Wrote} | {
    Wrote.START: {" ": Wrote.SPACE} | dict.fromkeys(OPENERS, Wrote.OPENER),
    Wrote.SPACE: dict.fromkeys(OPENERS, Wrote.OPENER),
    Wrote.LETTER: {" ": Wrote.SPACE} | dict.fromkeys(PUNCTUATION, Wrote.PUNCTUATION),
    Wrote.FREE: {" ": Wrote.SPACE} | dict.fromkeys(PUNCTUATION, Wrote.PUNCTUATION),
    Wrote.PUNCTUATION: {" ": Wrote.SPACE, ".": Wrote.SECOND_DOT},
    Wrote.SECOND_DOT: {" ": Wrote.SPACE, ".": Wrote.THIRD_DOT},
    Wrote.THIRD_DOT: {" ": Wrote.SPACE},
    Wrote.FIGURE: dict.fromkeys(PUNCTUATION, Wrote.FIGURE_STOP)
    | {" ": Wrote.FIGURE_SPACE, ",": Wrote.FIGURE_COMMA}
    | dict.fromkeys("-:", Wrote.FIGURE_HYPHEN),
    Wrote.FIGURE_COMMA: {" ": Wrote.FIGURE_SPACE},
    Wrote.FIGURE_STOP: {" ": Wrote.FIGURE_SPACE},
    Wrote.FIGURE_HYPHEN: {" ": Wrote.FIGURE_SPACE},
}
# The grammar's gaps that each kind of writing may stand for, in front of a figure.
_BEFORE_FIGURE = {
    Wrote.FIGURE: (Gap.NONE, Gap.SOFT, Gap.APART),
    Wrote.FIGURE_COMMA: (Gap.SOFT, Gap.APART),
    Wrote.FIGURE_STOP: (),
    Wrote.FIGURE_HYPHEN: (Gap.SOFT, Gap.WORD, Gap.APART),
    Wrote.FIGURE_SPACE: (Gap.SOFT, Gap.WORD, Gap.APART),
}
_JOINED = (Wrote.LETTER, Wrote.FIGURE, Wrote.SIGN)
_SPACED = (Wrote.START, Wrote.SPACE, Wrote.FIGURE_SPACE, Wrote.OPENER)


class Thread(NamedTuple):
    place: Place
    wrote: Wrote

    def moves(self, char: str) -> Iterator[tuple[Thread, Arc | None]]:
        """Where `char` leads: along an arc as a symbol, or along none as a separator."""
        if after := _SEPARATORS[self.wrote].get(char):
            yield Thread(self.place, after), None
        exits = self.place.exits[0]
        arcs = exits.get(char, [])
        if self.wrote is Wrote.FREE:
            arcs = []
        elif self.wrote is Wrote.LETTER and char not in _FIGURES:
            arcs = [arc for arc in arcs if arc.gap is not Gap.APART]
        if char in _FIGURES:
            gaps = _BEFORE_FIGURE.get(self.wrote, tuple(Gap))
            yield from ((Thread(a.target, Wrote.FIGURE), a) for a in arcs if a.gap in gaps)
        elif char in _SIGNS:
            spaces = (Wrote.START, Wrote.SPACE, Wrote.FIGURE_SPACE)
            if self.wrote in (spaces if char == "-" else (Wrote.FIGURE,)):
                yield from ((Thread(a.target, Wrote.SIGN), a) for a in arcs)
        elif self.wrote is not Wrote.SIGN and char != ANY:
            yield from ((Thread(a.target, Wrote.LETTER), a) for a in arcs)
        if ANY in exits and (is_symbol(char) or (char in SIGNS and self.wrote is Wrote.FREE)):
            # Free text is made of whole words, so its spaces are exactly as written.
            for arc in exits[ANY]:
                if (arc.gap is Gap.NONE) != (self.wrote in _SPACED):
                    yield Thread(arc.target, Wrote.FREE), arc._replace(free=True)

    @property
    def characters(self) -> list[str]:
        return [*self.place.exits[0], *_SEPARATORS[self.wrote]]

    def misfits(self, arc: Arc, char: str) -> bool:
        """Whether a letter joins words that the grammar parts, or parts one that it joins."""
        inside = char.isalpha() and self.wrote is not Wrote.START and not arc.free
        return inside and (self.wrote in _JOINED) != (arc.gap is Gap.NONE)

    @property
    def endings(self) -> list[Tags]:
        return [] if self.wrote is Wrote.SIGN else self.place.exits[1]

    @property
    def alive(self) -> bool:
        """Whether any text can finish from here; "2 " is no start of the numeral 25."""
        if self.wrote not in _BEFORE_FIGURE and self.wrote is not Wrote.SIGN:
            return True
        onward = (*self.place.exits[0], " ", "a")
        moves = (move for char in onward for move in self.moves(char))
        return bool(self.endings) or any(arc or target.alive for target, arc in moves)


def tidy(text: str) -> str:
    """Typed text as a network might have written it: no quotes, brackets or runs of marks."""
    text = unicodedata.normalize("NFKC", text).lower().replace("\u0307", "")
    text = "".join(c if c in PUNCTUATION + SIGNS or is_symbol(c) else " " for c in text)
    text = LOOSE_SLASH.sub(" ", text)
    return _MARKS.sub(r"\1", " ".join(_LEADING_MARKS.sub("", text).split()))
