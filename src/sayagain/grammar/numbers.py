"""Terms for ranges. A range is split by place value, never listed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache

from sayagain.grammar.model import Numbers
from sayagain.grammar.terms import (
    BREAK,
    NOTHING,
    SOFT_BREAK,
    Add,
    All,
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
_LISTED = 1000  # in other languages, so many numbers of a range are also known by their words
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

    def numbers(self, numbers: Numbers) -> Term:
        wholes, size = numbers.wholes, MAX_NUMBER + 1
        if numbers.ordinal:
            forms = ((n, self._words.ordinal(n)) for n in wholes)
            return Lexicon(
                (plain(form), (said[0] if form[0].isdigit() else form, Add(n)))
                for n, said in forms
                for form in said
            )
        width = len(str(max(abs(wholes[0]), abs(wholes[-1]))))
        below = _part(_negated(wholes), 1, size)  # magnitudes less one
        above = [self._whole(_part(wholes, 0, size), width)]
        under = [self._whole(range(below.start + 1, below.stop + 1, below.step), width)]
        if numbers.tenths:
            fraction = self._fraction(numbers)
            inner = wholes[:-1]
            above.append(All((self._whole(_part(inner, 0, size), width), fraction)))
            under.append(All((self._whole(_part(_negated(inner), 1, size), width), fraction)))
        if not below:
            return one_of(*above)
        signs = [(word.lower() + BREAK, word) for word in self._words.minus]
        signs.append(("-", self._words.minus[0]))
        minus = Lexicon((key, (f"{word} ", Mark.NEGATIVE)) for key, word in signs)
        return one_of(*above, All((minus, one_of(*under))))

    def _digit(self, value: int, unit: int | Decimal) -> Iterator[tuple[str, Tags]]:
        return ((key, (said, Add(value * unit))) for key, said in self._words.digit_keys(value))

    def _pairs(self, numbers: range, size: int) -> Iterator[Term]:
        """Two digits at once: "one *eighty*", "*nineteen* eighty", "*double five*"."""
        unit = 10 ** (size - 2)
        for rest, heads in _by_remainder(numbers, unit, range(100)):
            said = [(n, self._words.say(n)) for n in heads if n > 9 and size % 2 == 0]
            said += [
                (n, f"double {d}") for n in heads if n % 11 == 0 for d in self._words.digit(n // 11)
            ]
            pair = Lexicon((text, (text, Add(n * unit))) for n, text in said)
            tail = (_SOFT, self._places(rest, size - 2, False, False)) if size > 2 else ()
            yield All((pair, *tail))

    def _fraction(self, numbers: Numbers) -> Term:
        points = [(f" {word.lower()} ", word) for word in self._words.point]
        points += [(mark, points[0][1]) for mark in ("." if self._words.english else ".,")]
        point = Lexicon((key, (f" {word} ",)) for key, word in points)
        digits: Term = NOTHING
        for place in range(numbers.decimals, 0, -1):
            unit = Decimal(10) ** -place
            digit = Lexicon(entry for d in numbers.tenths for entry in self._digit(d, unit))
            last = place == numbers.decimals
            digits = digit if last else All((digit, one_of(NOTHING, All((_SOFT, digits)))))
        return All((point, digits))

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
                    entries += [(str(d), (Add(d * unit),))] if figures else self._digit(d, unit)
                tail = (gap, self._places(rest, size - 1, figures, False)) if size > 1 else ()
                yield All((Lexicon(entries), *tail))
            if size > 1 and not figures and self._words.english:
                yield from self._pairs(numbers, size)

        return OneOf(branches)

    def _build_cardinal(self, numbers: range, leading: bool) -> Term:
        """Numbers in words. Only a `leading` part may be "zero", "a …" or "twelve hundred"."""

        def branches() -> Iterator[Term]:
            small = _part(numbers, 0, 100 if self._words.english else _LISTED)
            if not self._words.english and len(numbers) <= _LISTED:
                small = numbers
            yield self._named((n for n in small if n or leading), 1, "")
            for scale, name in _SCALES if self._words.english else ():
                heads = range(1, 1000 if scale > 100 else 100 if leading else 10)
                for rest, found in _by_remainder(numbers, scale, heads):
                    head: Term = self._named(
                        (n for n in found if scale > 100 or n % 10), scale, name
                    )
                    if scale == 1000:  # on the radio, 12,000 is "one two thousand"
                        said = (
                            (n, " ".join(map(self._words.say, divmod(n, 10))))
                            for n in found
                            if 9 < n < 100
                        )
                        spelled = ((f"{text} {name}", Add(n * scale)) for n, text in said)
                        head = one_of(head, Lexicon((text, (text, add)) for text, add in spelled))
                    if leading and 1 in found:
                        head = one_of(head, keys(f"a {name}", tags=(f"a {name}", Add(scale))))
                    joint = one_of(_BREAK, keys(" and ", tags=(" and ",)))
                    yield All((head, joint, self._cardinal(rest, False)))
                    if 0 in rest:
                        yield head

        return OneOf(branches)

    def _named(self, numbers: Iterable[int], scale: int, name: str) -> Lexicon:
        said = ((n, f"{form} {name}".strip()) for n in numbers for form in self._words.number(n))
        return Lexicon((plain(text), (text, Add(n * scale))) for n, text in said)


def _by_remainder(numbers: range, unit: int, heads: range) -> Iterable[tuple[range, list[int]]]:
    """Group the possible counts of `unit` by which remainders may follow them."""
    groups: defaultdict[range, list[int]] = defaultdict(list)
    for head in range(heads.start, min(heads.stop, numbers.stop // unit + 1)):
        if rest := _part(numbers, head * unit, unit):
            groups[rest].append(head)
    return groups.items()
