"""Trials for fitting confidence with a profile: a speaker's takes, a grammar, and what is said.

Only tuning speakers are used. The babble is mixed here, from `reading` and `coffee`.
"""

import itertools
import random
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from benchmarks.corpora import join, read_corpus
from sayagain.audio.clip import Clip
from sayagain.audio.files import read_audio
from sayagain.audio.telephone import telephone
from sayagain.errors import AudioError
from sayagain.profiles.intake import make_take
from sayagain.profiles.takes import Takes
from sayagain.signal.noise import add_noise
from training.trials import NOISES, OTHER_WORDS

SPOKEN = 36  # single utterances for each enrolment


@dataclass(frozen=True)
class Enrolment:
    kind: str
    takes: Takes
    vocabulary: list[str]
    spoken: list[tuple[np.ndarray, str | None]]
    """Samples, and the text that would be right for them, if any would."""
    strings: list[tuple[np.ndarray, list[tuple[str | None, float]]]]
    """Samples, and each word in them with the time of its middle."""


@cache
def _samples(path):
    return read_audio(path).mono()


@cache
def _material(corpora):
    names = ("words", "digits", "arabic", "coffee", "reading", "sounds")
    rows = {name: read_corpus(corpora / name, "tuning") for name in names}
    talk = np.concatenate([row.samples() for row in rows["reading"]])
    starts = np.random.default_rng(0).integers(len(talk), size=(2, 10))
    babbles = [sum(np.roll(talk, at)[:1_000_000] for at in own) for own in starts]
    noises = [read_audio(corpora / "noise" / f"{name}.flac").mono() for name in NOISES]
    return rows, noises + babbles


class Enrolments:
    def __init__(self, corpora, seed):
        self.rng, self.mixer = random.Random(seed), np.random.default_rng(seed)
        self.rows, self.noises = _material(corpora)

    def draw(self, *, network=True):
        """Without the `network`, only enrolled words are in the grammar."""
        rng = self.rng
        corpus = rng.choice(["words", "digits", "arabic"])
        rows = [row for row in self.rows[corpus] if row.text]
        speaker = rng.choice(rows).speaker
        own = [row for row in rows if row.speaker == speaker]
        rng.shuffle(own)
        words = sorted({row.text for row in own})
        # English under other labels stands for the languages of which there are no recordings.
        foreign = corpus == "arabic" or rng.random() < 0.35
        names = rng.sample(OTHER_WORDS, len(words)) if foreign and corpus != "arabic" else words
        label = dict(zip(words, names, strict=True))
        if foreign and corpus != "arabic" and rng.random() < 0.4:  # only a few words are foreign
            label |= {word: word for word in words if rng.random() < 0.7}
        size = rng.choice([1, 2, 3, 5, len(words) // 2, len(words) // 2, 40, 40])
        enrolled = rng.sample(words, max(1, min(size, len(words))))
        count = rng.choice([1, 1, 2, 3, 3, 3, 5, 7, 25 if corpus == "digits" else 3])
        borrowed = rng.random() < 0.07  # someone else's profile, or many people's
        pool = rng.sample(rows, len(rows)) if borrowed else own
        if borrowed and corpus != "words":
            pool = [row for row in pool if row.speaker != speaker]
        chosen = []
        for word in enrolled:
            fellows = [row for row in pool if row.text == word]
            chosen += fellows[: max(1, min(count, len(fellows) - 1))]
        takes = self._takes(chosen, label)

        others = [label[word] for word in words if word not in enrolled]
        vocabulary = [text for text in takes.labels if rng.random() > 0.05] or [*takes.labels]
        if network:
            vocabulary += rng.sample(
                others, rng.choice([0, len(others) // 2, len(others), len(others)])
            )
        unseen = [row for row in own if row not in chosen]
        inside = [row for row in unseen if row.text in enrolled][: SPOKEN * 2 // 3]
        # A command with no takes is said as often as one with some.
        share = min(len(vocabulary) / len(takes.labels or [0]) - 1, 1.5)
        strangers = round(len(inside) * max(share, 0.5)) + 2
        outside = [row for row in unseen if row.text not in enrolled][:strangers]
        english = [row for row in outside if corpus != "arabic" and label[row.text] == row.text]
        meant = {row: label[row.text] for row in inside + english}
        spoken = [(_samples(row.path), meant.get(row)) for row in inside + outside]
        for name in ("sounds", "words", "words"):
            row = rng.choice(self.rows[name])
            if row.text not in enrolled and row.text not in takes.labels:
                spoken.append((_samples(row.path), row.text))
        if network and foreign:  # English words that have no takes still count
            english = [row for row in self.rows["words"] if row.text in set(vocabulary) & {*others}]
            spoken += [
                (_samples(r.path), r.text) for r in rng.sample(english, min(4, len(english)))
            ]
        strings = [self._string(inside + outside, meant) for _ in range(6)]
        spoken.append((strings[0][0], None))
        degrade = self._condition()
        return Enrolment(
            corpus + "*" * (foreign and corpus != "arabic"),
            takes,
            vocabulary,
            [(degrade(samples), text) for samples, text in spoken],
            [(degrade(samples, same_length=True), said) for samples, said in strings],
        )

    def _takes(self, rows, label):
        degrade = self._condition() if self.rng.random() < 0.1 else lambda samples: samples
        takes = []
        for number, row in enumerate(rows):
            try:
                take = make_take(Clip(degrade(_samples(row.path))[None]), label[row.text])
            except AudioError:
                continue
            takes.append(replace(take, id=number))
        return Takes(takes)

    def _string(self, rows, meant):
        """Words run together and hurried, sometimes after other talk."""
        rng = self.rng
        rows = [rng.choice(rows) for _ in range(rng.randint(2, 5))] if rows else []
        parts = [(_samples(row.path), meant.get(row)) for row in rows]
        if not parts or rng.random() < 0.4:
            talk = _samples(rng.choice(self.rows["reading"]).path)
            parts.insert(rng.randint(0, len(parts)), (talk[8000 : rng.randint(16000, 32000)], None))
        pause_s, tempo = rng.choice([-0.05, -0.03, 0.0, 0.15]), rng.choice([1, 1, 1.2, 1.4])
        samples, ends = join([samples for samples, _ in parts], pause_s, tempo)
        middles = [(start + end) / 2 for start, end in itertools.pairwise(ends)]
        return samples, list(zip([text for _, text in parts], middles, strict=True))

    def _condition(self):
        noise = self.rng.choice(self.noises) if self.rng.random() < 0.5 else None
        snr_db, phone = self.rng.triangular(4, 30, 9), self.rng.random() < 0.08

        def degrade(samples, same_length=False):
            if noise is not None:
                mixed = add_noise(samples, noise, snr_db, self.mixer)
                samples = mixed[4000:-4000] if same_length else mixed
            return telephone(samples) if phone else samples

        return degrade
