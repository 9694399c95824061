"""What a speaker must enrol for a grammar to be heard from their examples alone."""

import itertools
from dataclasses import replace

from sayagain.grammar.facts import Facts, within
from sayagain.grammar.model import Grammar, Slot, Text, Values
from sayagain.grammar.samples import sample_sentences
from sayagain.grammar.words import plain

_DRAWS = 3000
_FEW = 200  # sentences; so few are enrolled whole, if that is no more work than their words


def vocabulary(grammar: Grammar) -> list[str]:
    """The commands, if they are few; or else each list's values, and the other words singly."""
    samples = sample_sentences(replace(grammar, asleep=True))
    sentences = dict.fromkeys(map(_tidy, itertools.islice(samples, _DRAWS)))
    facts = Facts(grammar)
    slots = (e for e in within(*(c.sentence for c in grammar.commands)) if isinstance(e, Slot))
    lists = (source for source in map(facts.source, slots) if isinstance(source, Values))
    spoken = (value.spoken for source in lists for value in source.values)
    names = dict.fromkeys(_tidy(text.text) for text in spoken if isinstance(text, Text))
    phrases = sorted((name for name in names if " " in name), key=len, reverse=True)[:_FEW]
    words = dict(names)
    for sentence in sentences:
        for phrase in phrases:
            sentence = f" {sentence} ".replace(f" {phrase} ", " ").strip()
        words |= dict.fromkeys(sentence.split())
    return [
        text for text in (sentences if len(sentences) <= min(_FEW, len(words)) else words) if text
    ]


def _tidy(text: str) -> str:
    return " ".join(text.split()) if plain(text).strip() else ""
