"""Terms for ranges and digit strings. A range is split by place value, never listed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from sayagain.grammar.model import Digits, Numbers
from sayagain.grammar.terms import (
    BREAK,
    NOTHING,
    SOFT_BREAK,
    Add,
    All,
    Digit,
    Emit,
    Lexicon,
    Mark,
    OneOf,
    Tags,
    Term,
    keys,
    one_of,
)
from sayagain.grammar.words import MAX_NUMBER, Words, plain

_SCALES = ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))
_LISTED = 1000  # in other languages, numbers below this are also known by their words
_SOFT = keys(SOFT_BREAK, tags=(" ",))
_BREAK = keys(BREAK, tags=(" ",))


def _part(numbers: range, base: int, size: int) -> range:
    """The numbers from `base` up to `base + size`, less `base`."""
    first = max(numbers.start, base + (numbers.start - base) % numbers.step)
    return range(first - base, min(numbers.stop - base, size), numbers.step)


def _negated(numbers: range) -> range:
    return range(-numbers[-1], -numbers[0] + 1, numbers.step) if numbers else numbers


class NumberTerms:
    """Builds terms for one language. Equal sub-ranges share a term, so states stay few."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._places = cache(self._build_places)
        self._cardinal = cache(self._build_cardinal)

    def digits(self, digits: Digits) -> Term:
        one = Lexicon(entry for d in range(10) for entry in self._digit(d, Digit(str(d))))
        rest: Term = NOTHING
        for said in range(digits.longest - 1, 0, -1):
            more = All((_SOFT, one, rest))
            rest = one_of(more, NOTHING) if said >= digits.shortest else more
        return All((one, rest))

    def numbers(self, numbers: Numbers) -> Term:
        wholes, size = numbers.wholes, MAX_NUMBER + 1
        width = len(str(max(abs(wholes[0]), abs(wholes[-1]))))
        below = _part(_negated(wholes), 1, size)  # magnitudes less one
        above = [self._whole(_part(wholes, 0, size), width)]
        under = [self._whole(range(below.start + 1, below.stop + 1, below.step), width)]
        if numbers.tenths:
            fraction = self._fraction(numbers.tenths)
            inner = wholes[:-1]
            above.append(All((self._whole(_part(inner, 0, size), width), fraction)))
            under.append(All((self._whole(_part(_negated(inner), 1, size), width), fraction)))
        if not below:
            return one_of(*above)
        signs = [(word.lower() + BREAK, word) for word in self._words.minus]
        signs.append(("-", self._words.minus[0]))
        minus = Lexicon((key, (f"{word} ", Mark.NEGATIVE)) for key, word in signs)
        return one_of(*above, All((minus, one_of(*under))))

    def _digit(self, value: int, tag: Digit | Add) -> Iterator[tuple[str, Tags]]:
        names = self._words.digit(value)
        yield str(value), (names[0], tag)
        yield from ((plain(name), (name, tag)) for name in names)
        if value == 0 and self._words.english:
            yield "o", ("oh", tag)

    def _fraction(self, tenths: Iterable[int]) -> Term:
        points = [(f" {word.lower()} ", word) for word in self._words.point]
        points += [(mark, points[0][1]) for mark in ("." if self._words.english else ".,")]
        point = Lexicon((key, (f" {word} ",)) for key, word in points)
        return All((point, Lexicon(e for d in tenths for e in self._digit(d, Add(d)))))

    def _whole(self, numbers: range, width: int) -> Term:
        """Numbers from zero up: in words, in figures, or digit by digit with leading zeros."""

        def forms() -> Iterator[Term]:
            yield self._cardinal(numbers, True)
            for size in range(1, width + 1):
                fitting = _part(numbers, 0, 10**size)
                unpadded = self._places(fitting, size, True, size > 1)
                yield All((unpadded, Emit((Mark.NUMERAL,))))
                if size > 1:
                    yield self._places(fitting, size, False, False)

        return OneOf(forms)

    def _build_places(self, numbers: range, size: int, figures: bool, no_zero: bool) -> Term:
        """Numbers of exactly `size` digits: one numeral if `figures`, else digit by digit."""
        unit = 10 ** (size - 1)
        gap: Term = _SOFT
        if figures:
            gap = keys("", "," if self._words.english else ".") if size % 3 == 1 else NOTHING

        def branches() -> Iterator[Term]:
            for rest, heads in _by_remainder(numbers, unit, range(no_zero, 10)):
                entries: list[tuple[str, Tags]] = []
                for d in heads:
                    tag = Add(10 * d * unit)
                    entries += [(str(d), (tag,))] if figures else self._digit(d, tag)
                tail = (gap, self._places(rest, size - 1, figures, False)) if size > 1 else ()
                yield All((Lexicon(entries), *tail))

        return OneOf(branches)

    def _build_cardinal(self, numbers: range, leading: bool) -> Term:
        """Numbers in words. Only a `leading` part may be "zero", "a …" or "twelve hundred"."""

        def branches() -> Iterator[Term]:
            small = _part(numbers, 0, 100 if self._words.english else _LISTED)
            yield self._named((n for n in small if n or leading), 1, "")
            for scale, name in _SCALES if self._words.english else ():
                heads = range(1, 1000 if scale > 100 else 100 if leading else 10)
                for rest, found in _by_remainder(numbers, scale, heads):
                    head: Term = self._named(
                        (n for n in found if scale > 100 or n % 10), scale, name
                    )
                    if leading and 1 in found:
                        head = one_of(head, keys(f"a {name}", tags=(f"a {name}", Add(10 * scale))))
                    joint = one_of(_BREAK, keys(" and ", tags=(" and ",)))
                    yield All((head, joint, self._cardinal(rest, False)))
                    if 0 in rest:
                        yield head

        return OneOf(branches)

    def _named(self, numbers: Iterable[int], scale: int, name: str) -> Lexicon:
        said = ((n, f"{form} {name}".strip()) for n in numbers for form in self._words.number(n))
        return Lexicon((plain(text), (text, Add(10 * n * scale))) for n, text in said)


def _by_remainder(numbers: range, unit: int, heads: range) -> Iterable[tuple[range, list[int]]]:
    """Group the possible counts of `unit` by which remainders may follow them."""
    groups: defaultdict[range, list[int]] = defaultdict(list)
    for head in range(heads.start, min(heads.stop, numbers.stop // unit + 1)):
        if rest := _part(numbers, head * unit, unit):
            groups[rest].append(head)
    return groups.items()
