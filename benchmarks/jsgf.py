"""Writes a grammar as JSGF, so that PocketSphinx gets exactly the same sentences.

It serves grammars whose choices are whole words, as those of the corpora are.
"""

import itertools

from sayagain.grammar import Grammar
from sayagain.grammar.model import Characters, Choice, Numbers, Permutation, Sequence, Slot, Text
from sayagain.grammar.words import Words


def to_jsgf(grammar: Grammar) -> str:
    words = Words(grammar.language)

    def either(parts):
        parts = list(dict.fromkeys(parts))
        spoken = " | ".join(part for part in parts if part)
        return spoken and (f"[{spoken}]" if "" in parts else f"({spoken})")

    def series(items):
        return " ".join(part for part in map(write, items) if part)

    def write(expression):
        match expression:
            case Text(text):
                return " ".join(text.lower().split())
            case Sequence(items):
                return series(items)
            case Choice(items):
                return either(map(write, items))
            case Permutation(items):
                return either(map(series, itertools.permutations(items)))
            case Slot(source):
                return f"<list{list(grammar.lists).index(source)}>"

    def write_list(source):
        if isinstance(source, Numbers):
            return either(map(words.say, source.wholes))
        if isinstance(source, Characters):
            digit = either([*map(words.say, range(10)), "oh"])
            spare = source.longest - source.shortest
            return f"{digit} " * source.shortest + f"[{digit} " * spare + "]" * spare
        return either(write(value.spoken) for value in source.values)

    lines = ["#JSGF V1.0;", "grammar commands;"]
    lines.append(f"public <command> = {either(write(c.sentence) for c in grammar.commands)};")
    lines += [
        f"<list{i}> = {write_list(source)};" for i, source in enumerate(grammar.lists.values())
    ]
    return "\n".join(lines) + "\n"
