"""The ways in which a network may write a grammar's words: seven or 7, okay or OK."""

import re
import unicodedata
from functools import cache, cached_property

from hassil.numbers import get_rbnf_engine
from unicode_rbnf.engine import FormatPurpose, RbnfEngine, RbnfError

from sayagain.grammar.model import base_language
from sayagain.grammar.terms import BREAK, SOFT_BREAK

# Written forms of one spoken English word. Homophones are left out: they are different words.
_SAME = [
    ("ok", "okay"),
    ("percent", "%"),
    ("degrees", "°"),
    ("and", "&"),
    ("plus", "+"),
    ("mister", "mr"),
    ("missus", "mrs"),
    ("doctor", "dr"),
    ("versus", "vs"),
    ("grey", "gray"),
    ("centre", "center"),
    ("colour", "color"),
    ("metre", "meter"),
    ("metres", "meters"),
    ("litre", "liter"),
    ("litres", "liters"),
    ("favourite", "favorite"),
]
# Forms that the network may write for a word, though in a grammar they would not mean it.
_SHORT = {
    "ounce": ("oz",),
    "ounces": ("oz",),
    "feet": ("ft",),
    "degree": ("°",),
    "kilometers": ("km",),
    "kilometres": ("km",),
    "kilograms": ("kg",),
    "megahertz": ("mhz",),
    "kilohertz": ("khz",),
    "point": (".",),
    "niner": ("9", "9er"),
}
_ENGLISH = {word: group for group in _SAME for word in group} | {
    word: (word, *forms) for word, forms in _SHORT.items()
}
_FILLERS = {
    "en": ("uh", "um", "uhm", "er", "erm", "ah", "hmm"),
    "de": ("äh", "ähm"),
    "fr": ("euh",),
}
SIGNS = "%°&+/"
LOOSE_SLASH = re.compile(r"(?<!\d)/|/(?!\d)")
"""Only between figures is a slash a sign: 1/2 is not "one two", which is 12."""
_NUMERAL = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_WORD = re.compile(rf"{_NUMERAL.pattern}(?:(?:st|nd|rd|th)\b)?|[{SIGNS}]|[^ .0-9{SIGNS}]+")
_LOST_ED = re.compile(r"(?<=[a-zA-Z][^\Waeioudt])ed(?= [^\Waeiou\d])")
_LONGEST_NUMBER_PHRASE = 6  # words
MAX_NUMBER = 10**12 - 1


def is_symbol(char: str) -> bool:
    """Whether a character is a letter, a figure or an accent."""
    return unicodedata.category(char)[0] in "LMN"


def plain(text: str) -> str:
    """Lower case, with apostrophes gone and other punctuation as single spaces."""
    if text.isascii() and text.isalpha():
        return text.lower()
    text = unicodedata.normalize("NFKC", text).lower()
    text = re.sub(r"['\u2019\u00ad\u0307]|(?<=\d),(?=\d{3}\b)", "", text)
    text = re.sub(r"(?<!\d)\.|\.(?!\d)", " ", text)
    kept = (c if is_symbol(c) or c in SIGNS + "." else " " for c in LOOSE_SLASH.sub(" ", text))
    return re.sub(" +", BREAK, "".join(kept))


class Words:
    """One language's number words and other spellings."""

    def __init__(self, language: str) -> None:
        self.english = base_language(language) == "en"
        self.fillers = _FILLERS.get(base_language(language), ())
        self._rules: RbnfEngine | None
        try:
            self._rules = get_rbnf_engine("en" if self.english else language)
        except ValueError:
            self._rules = None
        self.number = cache(self._number)

    def _number(self, value: float) -> tuple[str, ...]:
        """The words for a number, the usual form first; figures where we know no words."""
        rulesets = ["spellout-cardinal"] if self.english else None
        return self._spell_out(value, FormatPurpose.CARDINAL, rulesets) or (str(value),)

    def _spell_out(
        self, value: float, purpose: FormatPurpose, rulesets: list[str] | None = None
    ) -> tuple[str, ...]:
        """Every form that the language's rules give, the usual one first; none if they cannot."""
        if self._rules is None:
            return ()
        try:
            said = self._rules.format_number(value, purpose, ruleset_names=rulesets)
        except (RbnfError, ValueError):
            return ()
        forms = (said.text, *said.text_by_ruleset.values())
        return tuple(dict.fromkeys(form.replace("-", " ").replace("\u00ad", "") for form in forms))

    def say(self, value: int) -> str:
        """The usual words for a number. Not cached, since a range may hold billions."""
        return self._number(value)[0]

    def digit(self, value: int) -> tuple[str, ...]:
        """The words for a digit that is said among others."""
        extra = {0: ("oh",), 9: ("niner",)} if self.english else {}
        return self.number(value) + extra.get(value, ())

    def digit_keys(self, value: int) -> list[tuple[str, str]]:
        """How such a digit may be written, each with the word that stands for it."""
        names = self.digit(value)
        letter = [("o", "oh")] if value == 0 and self.english else []
        return [(str(value), names[0]), *((plain(name), name) for name in names), *letter]

    def ordinal(self, value: int) -> tuple[str, ...]:
        """The words for a place in order, then its figures."""
        if not (forms := self._spell_out(value, FormatPurpose.ORDINAL)):
            return (str(value),)
        return tuple(dict.fromkeys([*forms, f"{value}{forms[0][-2:] * self.english}"]))

    def is_number(self, word: str) -> bool:
        extra = ("oh", "o", "niner", "hundred", "thousand", "double", "triple")
        return word in self._figures or word in extra or any(map(str.isdigit, word))

    @cached_property
    def point(self) -> tuple[str, ...]:
        if self.english:
            return ("point", "decimal")
        return tuple(self.number(2.5)[0].split()[1:-1]) or (".",)

    @cached_property
    def minus(self) -> tuple[str, ...]:
        if self.english:
            return ("minus", "negative")
        return tuple(self.number(-2)[0].split()[:-1]) or ("-",)

    def slurred(self, text: str) -> list[str]:
        """What is heard when "-ed" is lost before a consonant: "boxed wine" is "box wine"."""
        if not self.english or "ed " not in text:
            return []
        forms = (_LOST_ED.sub(kept, text) for kept in ("e", ""))
        return [form for form in forms if form != text]

    def spellings(self, text: str) -> list[tuple[str, ...]]:
        """Cut `text` into pieces, and give the keys by which each piece may be written."""
        text = plain(text)
        if text.isascii() and text.isalpha() and text not in self._figures:
            return [_ENGLISH.get(text, (text,)) if self.english else (text,)]
        found = list(_WORD.finditer(text))
        pieces: list[tuple[str, ...]] = []
        at = done = 0
        while at < len(found):
            count, forms = self._forms([word[0] for word in found[at:][:_LONGEST_NUMBER_PHRASE]])
            gap = text[done : found[at].start()]
            if gap and at and self._is_digit(found[at - 1][0]) and self._is_digit(found[at][0]):
                gap = SOFT_BREAK
            pieces.append(tuple(gap + form for form in dict.fromkeys(forms)))
            at += count
            done = found[at - 1].end()
        return [*pieces, (text[done:],)] if text[done:] or not pieces else pieces

    def _forms(self, words: list[str]) -> tuple[int, list[str]]:
        """How many of the first words make one piece, and its spellings."""
        word = words[0]
        if word == "/":
            return 1, [word, BREAK]
        if _NUMERAL.fullmatch(word):
            return 1, [word, *self._spoken(word)]
        for count in range(len(words), 0, -1):
            if figures := self._figures_of(words[:count]):
                return count, [BREAK.join(words[:count]), *figures]
        if not self.english:
            return 1, [word]
        bare = unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()
        return 1, [*_ENGLISH.get(word, (word,)), *([bare] if len(bare) == len(word) else [])]

    def _spoken(self, numeral: str) -> list[str]:
        """The words for figures that a grammar holds: as a number, and digit by digit."""
        whole, _, fraction = numeral.partition(".")
        forms = [self._one_by_one(whole, zero) for zero in (*self.digit(0), "0")]
        if len(whole) <= len(str(MAX_NUMBER)) and str(int(whole)) == whole:
            forms += [*self.number(int(whole)), f"{int(whole):,}"]
        tail = f" {self.point[0]} {self._one_by_one(fraction, self.say(0))}" if fraction else ""
        return [form.lower() + tail.lower() for form in forms]

    def _one_by_one(self, figures: str, zero: str) -> str:
        if zero == "0":
            return SOFT_BREAK.join(figures)
        return BREAK.join(zero if d == "0" else self.number(int(d))[0] for d in figures)

    def _figures_of(self, words: list[str]) -> tuple[str, ...]:
        """The other way to write these words, if together they are one number or ordinal."""
        phrase = BREAK.join(words)
        if phrase in self._figures:
            return (self._figures[phrase],)
        if not self.english or not {"hundred", "thousand"}.intersection(words):
            return ()
        value = 0
        for word in words:
            if word in ("hundred", "thousand"):
                value += value % 1000 * (99 if word == "hundred" else 999)
            elif self._figures.get(word, "").isdigit():
                value += int(self._figures[word])
        said = self.number(value)[0]
        return (str(value), f"{value:,}") if said == phrase.replace(" and ", " ") else ()

    def _is_digit(self, word: str) -> bool:
        return word == "niner" or (len(self._figures.get(word, word)) == 1 and word in self._digits)

    @cached_property
    def _digits(self) -> set[str]:
        return {form.lower() for d in range(10) for form in (*self.number(d), str(d))}

    @cached_property
    def _figures(self) -> dict[str, str]:
        """Figures for the words of small numbers; English ordinals map both ways."""
        table = {plain(form): str(n) for n in range(101) for form in self.number(n)}
        for n in range(1, 32) if self.english else ():
            word, *_, figures = self.ordinal(n)
            table |= {word: figures, figures: word}
        return table


words_of = cache(Words)
"""The one `Words` of a language."""
