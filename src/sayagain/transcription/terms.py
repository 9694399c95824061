"""The domain's own words, as people list them."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from sayagain.errors import OptionError
from sayagain.files import read_text

MAX_TERMS = 5000
MAX_LENGTH = 100

_NOT_TERMS = "#", "```", "sep="  # a comment, and what editors and spreadsheets add
_CONTROL = re.compile(r"[\x00-\x08\x1b]")
_SEPARATOR = re.compile(r"[,;\t]")
_BULLET = re.compile(r"^(?:[-*\u2022]|\d+[.)])\s+")
_QUOTES = ' "\u201c\u201d'
_TYPED = str.maketrans({"\u2019": "'", "\ufeff": "", "\u200b": "", "\x1a": ""})


def read_terms(path: Path) -> list[str]:
    """Terms stand on their own lines, or between commas, semicolons or tabs."""
    lines = read_text(path, OptionError, "list of terms").split("\n")
    cells = (
        _BULLET.sub("", cell.strip()).strip(_QUOTES)
        for line in lines
        if not line.lstrip().startswith(_NOT_TERMS)
        for cell in _SEPARATOR.split(line)
    )
    try:
        terms = check_terms(cells)
    except OptionError as error:
        raise OptionError(f"{path}: {error}") from error
    if not terms:
        raise OptionError(f"{path}: there are no terms; write one on each line")
    return terms


def check_terms(terms: Iterable[str]) -> list[str]:
    """Each once and in its plainest form, without those that have nothing to say."""
    if isinstance(terms, str):
        raise OptionError("terms must be a list of words and phrases, not one string")
    found: dict[str, None] = {}
    for term in terms:
        if _CONTROL.search(term):
            raise OptionError(f"{term[:30]!r} holds a control character; remove it")
        if len(term) > MAX_LENGTH:
            raise OptionError(
                f"{term[:30]!r} is not a term; one may have {MAX_LENGTH} letters at most"
            )
        plain = " ".join(unicodedata.normalize("NFKC", term).translate(_TYPED).split())
        if any(map(str.isalnum, plain)):
            found[plain.removesuffix(".")] = None
        if len(found) > MAX_TERMS:
            raise OptionError(f"there are more than {MAX_TERMS:,} terms; keep the rarest words")
    return list(found)
