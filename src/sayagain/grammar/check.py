"""What is worth knowing about a grammar before anyone speaks to it."""

import itertools
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from jellyfish import levenshtein_distance, metaphone

from sayagain.grammar.active import Selection, activate
from sayagain.grammar.automaton import Automaton
from sayagain.grammar.facts import Facts, parts
from sayagain.grammar.model import (
    Characters,
    Choice,
    Expression,
    Grammar,
    Numbers,
    Permutation,
    Repeat,
    Slot,
    SlotList,
    Values,
)
from sayagain.grammar.readings import Reading
from sayagain.grammar.samples import sample_sentences
from sayagain.grammar.words import plain
from sayagain.grammar.writing import tidy

TRIED = 2000  # sentences that are searched for clashes, shared among the states
PATIENCE_S = 5.0  # for each of the two searches
_MOST_FINDINGS = 30  # of each kind


@dataclass(frozen=True)
class Report:
    """Clashes are sought in a sample of the sentences, so finding none proves nothing."""

    intents: list[str]
    sentences: int | None
    """Ways through the templates, each value counted once; None if there is no limit."""
    samples: list[str]
    unreachable_states: list[str]
    """No command leads there from the start, so only the caller can."""
    dead_end_states: list[str]
    empty_lists: list[str]
    two_meanings: list[tuple[str, list[str]]]
    sound_alike: list[tuple[str, str]]


def check(grammar: Grammar, selection: Selection | None = None, samples: int = 10) -> Report:
    selection = selection or Selection()
    states: list[str | None] = [selection.state] if selection.state else [*grammar.states] or [None]
    active = {state: activate(grammar, replace(selection, state=state)) for state in states}
    whole = next(iter(active.values()))
    commands = dict.fromkeys(c for part in active.values() for c in part.commands)
    whole = replace(whole, commands=tuple(commands))
    two_meanings: dict[tuple[str, ...], tuple[str, list[str]]] = {}
    alike: dict[frozenset[str], tuple[str, str]] = {}
    for part in active.values():
        automaton = Automaton(part)
        sentences = _distinct(part, max(200, TRIED // len(active)))
        deadline = time.monotonic() + PATIENCE_S / len(active)
        for done, text in enumerate(sentences):
            if time.monotonic() > deadline:
                del sentences[done:]
                break
            readings = {r.meaning: r for r in automaton.every_reading(tidy(text))}.values()
            if len(readings) > 1:
                key = tuple(reading.command.origin for reading in readings)
                two_meanings.setdefault(key, (text, [_describe(r) for r in readings]))
        deadline = time.monotonic() + PATIENCE_S / len(active)
        alike = dict(_sound_alike(automaton, sentences, deadline)) | alike
    counter = _Counter(whole)
    count = sum(counter.count(command.sentence) for command in whole.commands)
    return Report(
        intents=list(dict.fromkeys(command.intent for command in grammar.commands)),
        sentences=None if math.isinf(count) else round(count),
        samples=_distinct(whole, 5 * samples)[:samples],
        unreachable_states=_unreachable(grammar),
        dead_end_states=[state for state, part in active.items() if state and not part.commands],
        empty_lists=[n for n, s in whole.lists.items() if isinstance(s, Values) and not s.values],
        two_meanings=list(two_meanings.values())[:_MOST_FINDINGS],
        sound_alike=list(alike.values())[:_MOST_FINDINGS],
    )


def _distinct(grammar: Grammar, draws: int) -> list[str]:
    return [
        text for text in dict.fromkeys(itertools.islice(sample_sentences(grammar), draws)) if text
    ]


def _describe(reading: Reading) -> str:
    slots = "".join(f" {name}={value!r}" for name, value in reading.slots.items())
    return f"{reading.intent}{slots} ({reading.command.origin})"


def _unreachable(grammar: Grammar) -> list[str]:
    reached, waiting = {grammar.start_state}, [grammar.start_state]
    while waiting:
        state = waiting.pop()
        usable = (c for c in grammar.commands if c.urgent or not c.states or state in c.states)
        waiting += (new := {command.next_state for command in usable} - reached - {None})
        reached |= new
    return [state for state in grammar.states if state not in reached]


class _Counter:
    def __init__(self, grammar: Grammar) -> None:
        self._facts = Facts(grammar)
        self._known: dict[Expression | SlotList, float] = {}

    def count(self, expression: Expression) -> float:
        if expression not in self._known:
            self._known[expression] = math.inf  # as seen from inside itself
            self._known[expression] = self._count(expression)
        return self._known[expression]

    def _count(self, expression: Expression) -> float:
        if not self._facts.possible(expression):
            return 0
        counts = [float(self.count(part)) for part in parts(expression)]
        match expression:
            case Choice():
                return sum(counts)
            case Repeat(_, fewest, most):
                return _strings(counts[0], fewest, most)
            case Slot():
                source = self._facts.source(expression)
                if source not in self._known:
                    self._known[source] = self._values(source)
                return self._known[source]
            case Permutation(items):
                # Parts that are left out have no order: ways[n] is the ways to say n of them.
                ways = [1.0]
                for item, count in zip(items, counts, strict=True):
                    silent = self._facts.optional(item)
                    pairs = zip([*ways, 0.0], [0.0, *ways], strict=True)
                    ways = [(a if silent else 0) + (b and b * (count - silent)) for a, b in pairs]
                return sum(n * math.factorial(size) for size, n in enumerate(ways))
        return math.prod(counts)

    def _values(self, source: SlotList) -> float:
        if isinstance(source, Values):
            return sum(self.count(value.spoken) for value in source.values)
        if isinstance(source, Characters):
            return _strings(
                10 * source.digits + 26 * source.letters, source.shortest, source.longest
            )
        if isinstance(source, Numbers):
            fractions = len(source.tenths) ** source.decimals - (0 in source.tenths)
            return float(len(source.wholes) + (len(source.wholes) - 1) * fractions)
        return math.inf


def _strings(symbols: float, shortest: int, longest: int | None) -> float:
    if longest is None:
        return math.inf if symbols else 1
    return sum(math.prod([float(symbols)] * length) for length in range(shortest, longest + 1))


def _sound_alike(
    automaton: Automaton, sentences: list[str], deadline: float
) -> Iterator[tuple[frozenset[str], tuple[str, str]]]:
    """Sentences of different meaning that differ only by two words which sound alike."""
    uses = defaultdict(list)
    for sentence in sentences:
        words = plain(sentence).split()
        for at, word in enumerate(words):
            uses[word].append((words, at))
    for word, other in _similar(sorted(uses)):
        for words, at in uses[word][:10]:
            if time.monotonic() > deadline:
                return
            first, second, free = (
                automaton.read(" ".join([*words[:at], w, *words[at + 1 :]]))
                for w in (word, other, "zqxj")
            )
            if first and second and not free and first[0].meaning != second[0].meaning:
                yield frozenset((word, other)), (first[0].text, second[0].text)
                break


def _similar(words: list[str]) -> Iterable[tuple[str, str]]:
    """Judged from English spelling: a rhyme, a prefix, a letter apart, or a teen and its ten."""
    sounds = {word: metaphone(word) for word in words}
    vowels = {word: [c for c in word if c in "aeiou"] for word in words}
    for short, long in itertools.combinations(sorted(words, key=len), 2):
        if len(long) - len(short) > 3:
            continue
        apart = levenshtein_distance(short, long)
        if (
            apart <= 1
            or (len(short) > 2 and long.endswith(short))
            or long == short.removesuffix("ty") + "teen"
            or (short, long) == ("forty", "fourteen")
            or (vowels[short] == vowels[long] and apart <= 2)
            or (sounds[short] == sounds[long] and vowels[short][:1] == vowels[long][:1])
        ):
            yield short, long
