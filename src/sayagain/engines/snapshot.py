"""The active grammar, made ready for an engine. Its caches only grow, and never change a result."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial

from sayagain.grammar import Automaton, Grammar
from sayagain.grammar.automaton import State
from sayagain.grammar.endings import ending
from sayagain.grammar.facts import within
from sayagain.grammar.model import Text
from sayagain.grammar.samples import sample_sentences
from sayagain.profiles.takes import label_of

REMEMBERED = 1024  # sentences, or states, for which an answer is kept
_DRAWS = 200
_MAX_STATES = 400_000


class Snapshot:
    warm: frozenset[str] = frozenset()
    """The efforts at which something has been recognised with it ahead of need."""

    def __init__(self, grammar: Grammar) -> None:
        self.automaton = Automaton(grammar)
        self.read = lru_cache(REMEMBERED)(self.automaton.read)
        self.follow = lru_cache(REMEMBERED)(_follow)
        self.ending = lru_cache(REMEMBERED)(partial(ending, self.automaton))
        self.sample = list(itertools.islice(sample_sentences(grammar), _DRAWS))

    @property
    def overgrown(self) -> bool:
        """Whether the caches are so large that a fresh snapshot should take over."""
        return self.automaton.size > _MAX_STATES

    @cached_property
    def choices(self) -> int:
        """How many different sentences a sample of the grammar showed, but for rare ones."""
        grammar, sample = self.automaton.grammar, self.sample
        if len(usual := tuple(c for c in grammar.commands if not c.rare)) < len(grammar.commands):
            sample = list(
                itertools.islice(sample_sentences(replace(grammar, commands=usual)), _DRAWS)
            )
        return len(set(sample)) or 1

    def is_wake(self, text: str) -> bool:
        """Whether the text is a wake phrase and no more."""
        wake = self.automaton.grammar.wake
        phrases = (part.text for part in within(wake) if isinstance(part, Text)) if wake else ()
        return label_of(text).replace(" ", "") in {label_of(p).replace(" ", "") for p in phrases}

    def commands(self, labels: tuple[str, ...]) -> list[int]:
        """The numbers of the labels that are whole commands."""
        return [
            i for i, state in self.follow(self.automaton.start, labels).items() if state.complete
        ]

    def joins(self, labels: tuple[str, ...]) -> bool:
        """Whether there are sentences of several words, other than the labels themselves."""
        return not self._sentences.issubset(labels)

    @cached_property
    def _sentences(self) -> set[str]:
        return {label_of(text) for text in self.sample if " " in text}


def after(state: State, words: str) -> State | None:
    """The state after some more words, if the grammar allows them there."""
    reached: State | None = state
    for char in f" {words}":
        if not (reached := reached and reached.step(char)):
            break
    return reached


def _follow(state: State, labels: Sequence[str]) -> dict[int, State]:
    """The state after each label that may be said next, by the label's number."""
    return {i: reached for i, label in enumerate(labels) if (reached := after(state, label))}
