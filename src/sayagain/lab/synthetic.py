"""A corpus for a grammar that has no recordings yet, in synthesised voices."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sayagain.errors import OptionError
from sayagain.grammar import Grammar
from sayagain.grammar.active import Selection, activate
from sayagain.grammar.samples import sample_sentences
from sayagain.lab.corpus import Corpus, Item
from sayagain.lab.workers import Progress
from sayagain.model.voices import VOICES, synthesised

SENTENCES = 60

_OTHER_TALK = (
    "hello",
    "pardon",
    "never mind",
    "just a moment",
    "what did you say",
    "I think it might rain later",
    "has anyone seen my keys",
    "we should have left an hour ago",
)
_SLOWNESS = (1.0, 1.2, 0.85)


def prompts(grammar: Grammar, selection: Mapping[str, Any], count: int) -> list[tuple[str, str]]:
    """Different sentences, each with its state, from every state in turn."""
    given = Selection.of(**selection)
    states = [given.state] if given.state else grammar.states or [""]

    def of(state: str) -> Iterator[tuple[str, str]]:
        active = activate(grammar, replace(given, state=state or None))
        return ((text, state) for text in itertools.islice(sample_sentences(active), 20 * count))

    found: dict[str, str] = {}
    for pair in itertools.chain.from_iterable(itertools.zip_longest(*map(of, states))):
        if pair and pair[0] and len(found) < count:
            found.setdefault(*pair)
    if not found:
        raise OptionError("the grammar has no sentence to say; fill its lists with --list")
    return list(found.items())


def synthetic_corpus(
    grammar: Grammar,
    selection: Mapping[str, Any],
    voices: Sequence[str],
    count: int,
    progress: Progress,
) -> Corpus:
    """A small grammar's sentences are each said at several speeds."""
    if not voices and grammar.base_language != "en":
        raise OptionError("name a Piper voice for the grammar's language, as in de_DE-thorsten-low")
    said = prompts(grammar, selection, count)
    speeds = _SLOWNESS[: max(1, count // len(said))]
    said += [(text, "") for text in _OTHER_TALK]
    plan = list(itertools.product(voices or VOICES, speeds, said))
    items = [
        Item(synthesised(text, voice, slow), text, speaker=voice, state=state, name=f"{voice} {n}")
        for n, (voice, slow, (text, state)) in enumerate(progress(plan, "Synthesising", len(plan)))
    ]
    return Corpus("synthesised voices", partial(iter, items), synthetic=True)
