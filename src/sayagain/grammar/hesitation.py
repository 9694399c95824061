"""Words said twice: a start made again ("set... set heading"), or "stop, stop, stop"."""

from collections.abc import Iterator

from sayagain.grammar.words import Words, plain

MAX_WORDS = 3


def opening(text: str, words: Words) -> list[str]:
    """The words of a text after any fillers."""
    found = plain(text).split()
    while found and found[0] in words.fillers:
        del found[0]
    return found


def may_repeat(start: list[str], words: Words) -> bool:
    """A repeated number is a different number, so it is never taken for a stumble."""
    return 0 < len(start) <= MAX_WORDS and not any(map(words.is_number, start))


def without_repeats(text: str, words: Words) -> Iterator[tuple[str, str]]:
    """Each way to split off opening words that are then said again: (those words, the rest)."""
    found = [word for word in plain(text).split() if word not in words.fillers]
    for size in range(1, len(found) // 2 + 1):
        unit, times = found[:size], 1
        while found[times * size :][:size] == unit:
            times += 1
        if times > 1:
            yield " ".join(unit), _after(text, (times - 1) * len("".join(unit)), words)


def _after(text: str, symbols: int, words: Words) -> str:
    """The text after some letters and figures, not counting those of fillers."""
    pieces = text.split(" ")
    while symbols > 0 and pieces:
        said = plain(pieces.pop(0)).split()
        symbols -= sum(len(word) for word in said if word not in words.fillers)
    return " ".join(pieces) if symbols == 0 else ""
