"""Trials for fitting confidence: real speech against grammars that may or may not hold it.

Grammars are drawn at random, so none that the product is measured with is fitted on as it stands,
but for the digit strings'. Only tuning speakers are used, and neither kitchen noise nor babble.
"""

import json
import random
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.corpora import Row, read_corpus
from sayagain.audio.files import read_audio
from sayagain.audio.resample import RATE_HZ
from sayagain.audio.telephone import telephone
from sayagain.grammar import Grammar, load_grammar
from sayagain.grammar.formats.home_assistant import read_home_assistant
from sayagain.grammar.model import Values
from sayagain.signal.endpoints import find_activity
from sayagain.signal.noise import add_noise
from sayagain.signal.spectrum import FRAMES_PER_S, HOP, mel_power
from training.mixtures import Mixtures

KINDS = (
    ("words",) * 4 + ("orders",) * 2 + ("near_misses", "pairs", "strings", "sentences", "digits")
)
NOISES = ("cafe", "street", "helicopter")
# Other things that a vocabulary might hold, many of them one sound away from a recorded word.
OTHER_WORDS = """help cancel repeat start pause next back open close menu louder quieter enter done
now top drop shop light night lift yet less town dawn grow slow cup nine fine mine fire free
sticks heaven hero late gate more door bad bat frog mouse follow confirm abort""".split()  # noqa: SIM905
DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
OTHER_PHRASES = ["go back", "turn left", "turn right", "lights on", "lights off", "gear down"]


@dataclass(frozen=True)
class Trial:
    row: Row
    samples: np.ndarray
    in_grammar: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Joined(Row):
    """Several recordings, without their silences, one after another."""

    parts: tuple[Row, ...]
    pause_s: float

    @classmethod
    def of(cls, rows, pause_s):
        text = " ".join(row.text for row in rows).strip()
        return cls(rows[0].path, text, parts=tuple(rows), pause_s=pause_s)

    def samples(self):
        pieces = []
        for part in self.parts:
            samples = part.samples()
            levels = find_activity(mel_power(samples)).levels_db
            loud = np.flatnonzero(levels > min(max(levels.max() - 28, 8), levels.max() - 1))
            margin = 4 + round(self.pause_s * FRAMES_PER_S / 2)
            pieces.append(samples[max(0, loud[0] - margin) * HOP : (loud[-1] + margin) * HOP])
        return np.concatenate(pieces)


def phrases(texts):
    lists = {"word": {"values": sorted(set(texts))}}
    return _grammar(["{word}"], lists)


def _grammar(sentences, lists):
    document = {"intents": {"Say": {"data": [{"sentences": sentences}]}}, "lists": lists}
    return read_home_assistant(json.dumps(document).encode(), "trial")


class Trials:
    """Each method gives a grammar, and rows with whether the grammar holds them."""

    def __init__(self, corpora: Path, seed: int):
        self.rng = random.Random(seed)
        self.mixer = np.random.default_rng(seed)
        names = ("words", "digits", "strings", "entries", "coffee", "reading", "sounds")
        self.rows = {name: read_corpus(corpora / name, "tuning") for name in names}
        self.noises = [read_audio(corpora / "noise" / f"{n}.flac").mono() for n in NOISES]
        self.menu = load_grammar(corpora / "coffee" / "grammar.yaml")

    def rounds(self):
        """Yields (kind, grammar, trials)."""
        for kind in KINDS:
            grammar, rows = getattr(self, kind)()
            yield kind, grammar, [Trial(row, self.degrade(row, kind), held) for row, held in rows]

    def degrade(self, row: Row, kind: str):
        samples = row.samples()
        if kind == "near_misses":
            return add_noise(
                samples, self.rng.choice(self.noises), self.rng.uniform(18, 45), self.mixer
            )
        if self.rng.random() < 0.6:
            noise = self.rng.choice(self.noises)
            samples = add_noise(samples, noise, self.rng.triangular(0, 28, 6), self.mixer)
        return telephone(samples) if self.rng.random() < 0.2 else samples

    def pick(self, name, count, keep=lambda row: True):
        rows = [row for row in self.rows[name] if keep(row)]
        return self.rng.sample(rows, min(count, len(rows)))

    def strangers(self, *names):
        counts = {"sounds": 3}
        return [(row, False) for name in names for row in self.pick(name, counts.get(name, 1))]

    def words(self, corpus="words"):
        recorded = sorted({row.text for row in self.rows[corpus]} - {""})
        size = self.rng.choice([2, 2, 2, 3, 4, 6, 9, 14, 25])
        common = {row.text for row in self.pick(corpus, size, lambda row: row.text)}
        vocabulary = common | set(self.rng.sample(recorded, min(size // 3, len(recorded))))
        others = OTHER_WORDS + OTHER_PHRASES
        vocabulary |= set(self.rng.sample(others, self.rng.choice([0, 0, 1, size])))
        if self.rng.random() < 0.15:  # a long list, such as a directory
            read = sorted({word for row in self.rows["reading"] for word in row.text.split()})
            vocabulary |= {word for word in read if len(word) > 4}
        # The less a grammar holds, the more of what people say to it lies outside.
        outsiders = round(12 + 150 / (max(len(vocabulary), 2) + 0.5))
        inside = self.pick(corpus, 86 - outsiders, lambda row: row.text in vocabulary)
        outside = self.pick(corpus, outsiders, lambda row: row.text not in vocabulary)
        rows = [(row, row.text in vocabulary) for row in inside + outside]
        return phrases(vocabulary), rows + self.strangers("sounds", "entries", "strings", "reading")

    def digits(self):
        return self.words("digits")

    def pairs(self):
        """Commands of one to three words, joined from one speaker's recordings of each."""
        rows = []
        for first in self.pick("words", 50, lambda row: row.text):
            more = self.rng.choice([0, 1, 1, 1, 2])
            others = self.pick("words", more, lambda row, by=first.speaker: row.speaker == by)
            rows.append(Joined.of([first, *others], self.rng.choice([0, 0, 0, 0.2])))
        texts = set()
        for row in rows:
            words, other = row.text.split(), self.rng.choice(OTHER_WORDS)
            changes = [
                words[1:],
                words[:-1],
                [*words, other],
                [other, *words[1:]],
                [*words[:-1], other],
            ]
            texts.add(" ".join(words if self.rng.random() < 0.72 else self.rng.choice(changes)))
        trials = [(row, row.text in texts) for row in rows]
        return phrases(texts - {""}), trials + self.strangers("sounds", "entries", "reading")

    def strings(self):
        shortest = self.rng.choice([1, 1, 3, 4, 5, 7])
        longest = self.rng.choice([shortest, 8, 12, 16])
        lists = {"number": {"digits": {"min": shortest, "max": longest}}}

        def fits(row):
            return shortest <= len(row.slots["number"]) <= longest

        inside = self.pick("strings", 22, fits)
        outside = self.pick("strings", 4, lambda row: not fits(row))
        rows = [(row, fits(row)) for row in inside + outside]
        words = self.pick("words", 8, lambda row: row.text in ("no", "go", "on", "off", "stop", ""))
        rows += [(row, False) for row in words]
        for row in self.pick("digits", 3):
            digit = {"number": str(DIGITS.index(row.text))}
            rows.append((replace(row, slots=digit), shortest == 1))
        return _grammar(["{number}"], lists), rows + self.strangers("sounds", "entries", "reading")

    def sentences(self):
        """Fixed sentences. Some were said exactly, and some with a word more, less or other."""
        short = self.pick("reading", 6, lambda row: len(row.text.split()) < 16)
        said = self.pick("entries", 16) + self.pick("strings", 4) + short
        spare = [word for row in said for word in row.text.split()]
        texts = {}
        for row in said:
            words = row.text.split()
            at = self.rng.randrange(len(words))
            other = self.rng.choice([word for word in spare if word != words[at]])
            changes = [
                words[:-1],
                words[1:],
                words[: at + 1],
                [*words[:at], other, *words[at + 1 :]],
            ]
            texts[row.path] = " ".join(
                words if self.rng.random() < 0.7 else self.rng.choice(changes)
            )
        rows = [(replace(row, slots=None), row.text in texts.values()) for row in said]
        return phrases(texts.values()), rows + self.strangers("sounds", "coffee")

    def near_misses(self):
        """In quiet, a word that fits badly should be doubted, so there many are off the menu."""
        return self.orders(removed=0.12)

    def orders(self, removed=0.007):
        """The coffee grammar with a few things taken off the menu."""
        lists = {}
        for name, source in self.menu.lists.items():
            kept = [value for value in source.values if self.rng.random() > removed]
            lists[name] = Values(tuple(self.rng.sample(kept, len(kept))) or source.values)
        offered = {value.spoken.text for source in lists.values() for value in source.values}
        rows = [(row, offered >= set(row.slots.values())) for row in self.pick("coffee", 26)]
        if self.rng.random() < 0.5:
            rows.append((Joined.of(self.pick("coffee", 2), 0.4), False))
        grammar: Grammar = replace(self.menu, lists=lists)
        return grammar, rows + self.strangers("sounds", "entries", "reading", "words")


class LoudTrials(Trials):
    """In the made-up babble and machines of `Mixtures`, and only those that count as noisy."""

    def __init__(self, corpora: Path, seed: int):
        super().__init__(corpora, seed)
        self._mixtures = _mixtures(corpora)
        self._mixtures.rng = self.mixer

    def rounds(self):
        for kind, grammar, trials in super().rounds():
            yield kind, grammar, [t for t in trials if find_activity(mel_power(t.samples)).noisy]

    def degrade(self, row: Row, kind: str):
        samples = row.samples()
        if self.rng.random() < 0.9:
            noise = self._mixtures.noise(min(len(samples) + 1, 19 * RATE_HZ))
            samples = add_noise(samples, noise, self.rng.triangular(-1, 17, 5), self.mixer)
        return telephone(samples) if self.rng.random() < 0.12 else samples


_mixtures = cache(Mixtures)
