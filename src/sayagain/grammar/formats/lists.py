"""The native format's kinds of list."""

from collections.abc import Callable

from sayagain.grammar.formats.templates import is_template
from sayagain.grammar.model import (
    Characters,
    Expression,
    FreeText,
    Numbers,
    SlotList,
    Text,
    Value,
    Values,
)
from sayagain.grammar.nodes import Node, suggest
from sayagain.grammar.words import MAX_NUMBER, plain

MAX_CHARACTERS = 64
MAX_DECIMALS = 6
MAX_ORDINAL = 1000

KINDS = ("values", "range", "digits", "spelling", "wildcard")
ENTRY = ("in", "out", "sounds_like", "context", "metadata")
RANGE = ("from", "to", "step", "fractions", "decimals", "multiplier", "ordinal")
UNUSED_RANGE = ("type", "digits", "words", "words_language")  # these concern typed text

_FRACTIONS = {"halves": (5,), "tenths": tuple(range(10))}

_Templates = Callable[[Node, str], tuple[Expression, int]]


def read_list(name: str, nodes: list[Node], template: _Templates) -> tuple[SlotList, int]:
    """A list and how deeply it nests. Values from several files add up; else the last wins."""
    values, deepest = [], 0
    for node in nodes:
        kinds = node.fields(f"list {name}", KINDS)
        if "wildcard" in kinds and not kinds["wildcard"].flag("'wildcard'"):
            del kinds["wildcard"]
        if len(kinds) != 1:
            raise node.fault(f"list {name} needs exactly one of: {', '.join(KINDS)}")
        ((kind, body),) = kinds.items()
        for entry in body.items(f"'values' of {name}") if kind == "values" else ():
            value, depth = _read_value(entry, f"a value of {name}", template)
            values.append(value)
            deepest = max(deepest, depth)
    what = f"'{kind}' of {name}"
    if kind == "range":
        return _read_range(body, what), 0
    if kind in ("digits", "spelling"):
        return _read_characters(body, what, letters=kind == "spelling"), 0
    return FreeText() if kind == "wildcard" else Values(tuple(values)), deepest


def _read_value(entry: Node, what: str, template: _Templates) -> tuple[Value, int]:
    fields = entry.fields(what, ENTRY, ["in"]) if entry.is_mapping else {"in": entry}
    said = fields["in"]
    out = fields["out"].value() if "out" in fields else None
    known = fields["context"].fields("'context'") if "context" in fields else {}
    context = {key: node.value() for key, node in known.items()} or None
    heard = fields["sounds_like"].texts("'sounds_like'") if "sounds_like" in fields else ()
    if is_template(said, what):
        if heard:
            raise said.fault("'sounds_like' needs a plain name; add the spelling to the template")
        expression, depth = template(said, what)
        return Value(expression, out, context), depth
    text = said.text(what).strip()
    if not heard and not plain(text).strip():
        raise said.fault(f"{what} has no word that can be said; give it a 'sounds_like'")
    return Value(Text(text, heard), out, context), 0


def whole_numbers(node: Node, first: int, last: int, step: int) -> range:
    if first > last or step < 1:
        raise node.fault(f"the range from {first} to {last} by {step} is empty; make it count up")
    if max(-first, last) > MAX_NUMBER:
        raise node.fault(f"a range may reach {MAX_NUMBER:,} at most; use a 'digits' list")
    return range(first, last + 1, step)


def _read_range(node: Node, what: str) -> Numbers:
    fields = node.fields(what, (*RANGE, *UNUSED_RANGE), ["from", "to"])
    first, last, step, decimals = (
        fields[key].integer(f"'{key}'") if key in fields else 1
        for key in ("from", "to", "step", "decimals")
    )
    if len({"fractions", "decimals", "ordinal"} & fields.keys()) > 1:
        raise node.fault(f"{what} may have only one of 'fractions', 'decimals' and 'ordinal'")
    tenths = tuple(range(10)) if "decimals" in fields else ()
    if not 1 <= decimals <= MAX_DECIMALS:
        raise node.fault(f"'decimals' must be from 1 to {MAX_DECIMALS}")
    if fractions := fields.get("fractions"):
        if (kind := fractions.text("'fractions'")) not in _FRACTIONS:
            raise fractions.fault(f"unknown fractions '{kind}'{suggest(kind, _FRACTIONS)}")
        tenths = _FRACTIONS[kind]
    ordinal = "ordinal" in fields and fields["ordinal"].flag("'ordinal'")
    if ordinal and not (first >= 0 and last <= MAX_ORDINAL):
        raise node.fault(f"ordinals must lie between 0 and {MAX_ORDINAL}")
    multiplier = fields["multiplier"].number("'multiplier'") if "multiplier" in fields else None
    return Numbers(whole_numbers(node, first, last, step), tenths, decimals, multiplier, ordinal)


def _read_characters(node: Node, what: str, *, letters: bool) -> Characters:
    fields = node.fields(what, ("min", "max", *["digits"] * letters), ["min", "max"])
    shortest, longest = fields["min"].integer("'min'"), fields["max"].integer("'max'")
    if not 1 <= shortest <= longest <= MAX_CHARACTERS:
        raise node.fault(f"{what} must have 1 <= min <= max <= {MAX_CHARACTERS}")
    digits = "digits" not in fields or fields["digits"].flag("'digits'")
    return Characters(shortest, longest, digits, letters)
