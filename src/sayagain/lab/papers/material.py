"""What the experiments share: a corpus by speaker and word, and a way to try an engine on it."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from sayagain.audio.clip import Clip
from sayagain.decision import decide
from sayagain.engines.choice import make_engine
from sayagain.errors import AudioError, LabError
from sayagain.grammar.model import Choice, Command, Grammar, Text
from sayagain.lab.conditions import Condition
from sayagain.lab.corpus import Corpus, Item
from sayagain.lab.labels import Judge
from sayagain.lab.rates import Rate
from sayagain.lab.trials import Trial, scored
from sayagain.profiles.intake import make_take
from sayagain.profiles.takes import Takes, label_of

engine_named = cache(make_engine)


class Row(NamedTuple):
    experiment: str
    name: str
    ours: float | None
    """A share, unless there is a `unit`. None if the corpus is too small for it."""
    theirs: float | None
    trials: int = 0
    unit: str = ""

    @classmethod
    def of(cls, experiment: str, name: str, rate: Rate, theirs: float | None) -> "Row":
        return cls(experiment, name, rate.share, theirs, rate.total)


@dataclass(frozen=True)
class Material:
    speakers: list[dict[str, list[Item]]]
    """Each one's takes of each word, shuffled."""
    unreadable: list[str]
    noise: str
    most: int
    """Tests in one experiment."""
    seed: int

    @classmethod
    def of(cls, corpus: Corpus, noise: str, most: int, seed: int) -> "Material":
        speakers: dict[str, dict[str, list[Item]]] = {}
        items, unreadable = [item for item in corpus if label_of(item.text)], []
        for item in random.Random(seed).sample(items, len(items)):
            try:
                make_take(item.clip(), item.text)
            except (AudioError, ValueError) as error:
                unreadable.append(f"{item.name}: {error}")
                continue
            speakers.setdefault(item.speaker, {}).setdefault(label_of(item.text), []).append(item)
        if not speakers:
            raise LabError(f"{corpus.name}: no clip both has a text and can be read")
        return cls([speakers[name] for name in sorted(speakers)], unreadable, noise, most, seed)

    def splits(self, takes: int) -> Iterator[tuple[list[Item], list[Item]]]:
        """For each speaker with enough: so many takes of each word to learn, and some others."""
        enough = [{w: own for w, own in s.items() if len(own) > takes} for s in self.speakers]
        enough = [words for words in enough if len(words) > 1]
        for words in enough:
            tests = [item for own in words.values() for item in own[takes:]]
            random.Random(self.seed).shuffle(tests)
            yield (
                [i for own in words.values() for i in own[:takes]],
                tests[: -(-self.most // len(enough))],
            )

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)


def takes_of(clips: Iterable[tuple[Item, Clip]]) -> Takes:
    takes = []
    for number, (item, clip) in enumerate(clips):
        try:
            takes.append(replace(make_take(clip, item.text), id=number))
        except AudioError:  # drowned in the noise, as it would be at enrolment
            continue
    return Takes(takes)


def under(
    condition: Condition, items: Iterable[Item], rng: np.random.Generator
) -> Iterator[tuple[Item, Clip]]:
    return ((item, condition.apply(item.clip(), rng)) for item in items)


class Vocabulary:
    """Some words as a grammar, made ready for an engine."""

    def __init__(self, engine: str, words: Sequence[str], takes: Takes) -> None:
        command = Command("Word", Choice(tuple(map(Text, words))), by_text=True)
        grammar = Grammar(commands=(command,))
        self._engine: Any = engine_named(engine)
        self._ready, self._judge, self._takes = self._engine.prepare(grammar), Judge(grammar), takes

    def hear(self, item: Item, clip: Clip) -> Trial:
        result = decide(self._engine.rank(clip, self._ready, self._takes), None)
        said = Item(item.path, item.text, equivalent=item.equivalent)
        return scored(said, self._judge.label(said), self._judge, result)
