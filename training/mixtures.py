"""Endless speech in endless noise, for training. Nothing in it is used for measuring.

The speech is that of the tuning speakers of `words`, `strings`, `entries`, `reading` and `arabic`,
and random words in Piper's voices. The babble is mixed from that same speech. The other noises are
made up, but for `street` and the tuning half of `sounds`. No coffee order is heard.
"""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich.progress import track
from scipy.signal import lfilter, oaconvolve, resample_poly

import sayagain
from benchmarks.corpora import read_corpus
from benchmarks.scenes import trimmed
from sayagain.audio.files import read_audio
from sayagain.audio.resample import RATE_HZ
from sayagain.audio.telephone import telephone
from sayagain.model.voices import synthesised
from sayagain.signal.noise import noise_gain

CORPORA = {"words": 0.26, "strings": 0.07, "entries": 0.07, "reading": 0.08, "arabic": 0.04}
VOICES = {"en_US-ljspeech-medium": 500, "en_US-john-medium": 600, "en_GB-cori-high": 100}
"""How many phrases each says."""

_BED = 20 * RATE_HZ
_BEDS = {"babble": 130, "machine": 50, "clatter": 30}
_KINDS = {"babble": 0.6, "machine": 0.22, "clatter": 0.13, "street": 0.05}


class Said(NamedTuple):
    samples: np.ndarray
    text: str
    """Empty where it is not known."""


class Mixture(NamedTuple):
    clean: np.ndarray
    noisy: np.ndarray
    span: slice
    text: str


def _phrases(rng):
    """The network's own words, the commoner the likelier."""
    pieces = sayagain.load_network("tiny.en").vocabulary.pieces
    words = [pieces[i].decode(errors="replace") for i in sorted(pieces)[:14_000]]
    words = [
        w[1:] for w in words if w[0] == " " and w[1:].isalpha() and w.isascii() and w.islower()
    ]
    little = ["the", "a", "to", "of", "and", "in", "on", "with", "for", "is", "it", "my", "at", "I"]
    words = [word for word in words if len(word) > 3]
    odds = 1 / (np.arange(len(words)) + 600)
    while True:
        chosen = rng.choice(words, rng.choice([1, 1, 2, 3, 4, 5, 6, 7]), p=odds / odds.sum())
        yield " ".join(f"{rng.choice(little)} {w}" if rng.random() < 0.3 else w for w in chosen)


class Mixtures:
    def __init__(self, corpora: Path, seed: int = 0):
        self._speakers = defaultdict(lambda: defaultdict(list))
        for name in CORPORA:
            for row in read_corpus(corpora / name, "tuning"):
                if row.text:
                    said = Said(trimmed(row.samples()), "" if name == "arabic" else row.text)
                    self._speakers[name][row.speaker].append(said)
        phrases = _phrases(np.random.default_rng(0))
        plan = [(voice, next(phrases)) for voice, count in VOICES.items() for _ in range(count)]
        for voice, text in track(plan, "Synthesising"):
            samples = np.pad(read_audio(synthesised(text, voice)).mono(), RATE_HZ // 4)
            self._speakers["synthesised"][voice].append(Said(trimmed(samples), text))
        self.rng = np.random.default_rng(seed)
        self._sounds = [row.samples() for row in read_corpus(corpora / "sounds", "tuning")]
        self._beds = {
            kind: [getattr(self, f"_{kind}")() for _ in range(count)]
            for kind, count in _BEDS.items()
        }
        self._beds["street"] = [read_audio(corpora / "noise" / "street.flac").mono()]

    def mixture(self, size: int, speech_size: int, snr_db: float) -> Mixture:
        """Of `size` samples, with up to `speech_size` of one speaker somewhere in it."""
        rng, said = self.rng, self._utterance(speech_size)
        speech = self._coloured(said.samples, 0.25)[:size]
        start = rng.integers(size - len(speech) + 1)
        clean = np.pad(speech, (start, size - start - len(speech)))
        noise = self.noise(size)
        if rng.random() < 0.25:
            noise = noise + rng.uniform(0.2, 1) * self.noise(size)
        noisy = clean + noise * np.float32(noise_gain(speech, noise, snr_db))
        if rng.random() < 0.06:
            noisy = telephone(noisy / np.abs(noisy).max() / 2)[:size]
        return Mixture(clean, noisy, slice(start, start + min(len(said.samples), size)), said.text)

    def noise(self, size: int):
        beds = self._beds[self.rng.choice(list(_KINDS), p=list(_KINDS.values()))]
        bed = beds[self.rng.integers(len(beds))]
        noise = self._coloured(bed[self.rng.integers(len(bed) - size) :][:size], 0)
        return noise / (noise.std() + 1e-9) + self.rng.normal(0, 1e-3, size).astype("f")

    def _utterance(self, size: int, shares=CORPORA) -> Said:
        """One speaker's recordings in a row, as a larger or smaller person would speak."""
        rng, shares = self.rng, shares | {"synthesised": 1 - sum(shares.values())}
        while True:
            speakers = list(
                self._speakers[rng.choice(list(shares), p=list(shares.values()))].values()
            )
            sizes = np.array([len(own) for own in speakers]) ** 0.5
            own, stretch = (
                speakers[rng.choice(len(speakers), p=sizes / sizes.sum())],
                rng.integers(34, 47),
            )
            parts, texts, room = [], [], size * 40 // stretch
            for samples, text in (own[i] for i in rng.integers(len(own), size=40)):
                if len(samples) > room and not parts and len(own) < 20 and size > 2 * RATE_HZ:
                    samples, text = samples[rng.integers(len(samples) - room) :][:room], ""
                if len(samples) <= room:
                    pause = int(rng.choice([0, 0, 0.05, 0.15, 0.4]) * RATE_HZ) * bool(parts)
                    gain = np.float32(rng.uniform(0.5, 1) / np.abs(samples).max())
                    parts += [np.zeros(min(pause, room - len(samples)), "f"), samples * gain]
                    room -= len(parts[-2]) + len(samples)
                    texts.append(text)
                    if size < 1.3 * RATE_HZ:
                        break
            if parts:
                samples = resample_poly(np.concatenate(parts), stretch, 40).astype("f")
                return Said(samples, " ".join(texts) if all(texts) else "")

    def _coloured(self, samples, rooms: float):
        """Through some microphone, and in a room with the chance `rooms`."""
        rng = self.rng
        samples = lfilter([1, *rng.uniform(-0.4, 0.4, 2)], [1, *rng.uniform(-0.4, 0.4, 2)], samples)
        if rng.random() < rooms:
            size = int(rng.uniform(0.15, 0.7) * RATE_HZ)
            echoes = rng.normal(size=size) * 10 ** (-3 * np.arange(size) / size)
            echoes *= rng.uniform(0.1, 1.5 * rooms + 0.4) / np.linalg.norm(echoes)
            echoes[0] = 1
            samples = oaconvolve(samples, echoes)
        return samples.astype("f")

    def _babble(self):
        rng, talk = self.rng, {"reading": 0.35, "strings": 0.1, "entries": 0.1, "words": 0.15}
        bed = np.zeros(_BED, "f")
        for _ in range(rng.choice([2, 3, 4, 6, 8, 10, 12, 16])):
            voice = np.pad(self._utterance(_BED // 2, talk).samples, (0, RATE_HZ // 4))
            voice = np.roll(np.resize(self._coloured(voice, 0), _BED), rng.integers(_BED))
            bed += voice / voice.std() * rng.uniform(0.5, 1)
        return self._coloured(bed, 0.5)[:_BED]

    def _machine(self):
        """Hiss of some colour that may throb, and the harmonics of something turning."""
        rng, time = self.rng, np.arange(_BED) / RATE_HZ
        octaves = np.log2(np.fft.rfftfreq(_BED, 1 / RATE_HZ).clip(30) / 30)
        levels_db = np.interp(octaves, range(9), rng.normal(rng.uniform(-7, 1), 4, 9).cumsum())
        hiss = np.fft.irfft(np.fft.rfft(rng.normal(size=_BED)) * 10 ** (levels_db / 20))
        throb = (0.5 + 0.5 * np.sin(2 * np.pi * rng.uniform(1, 30) * time)) ** rng.integers(1, 8)
        bed = hiss / hiss.std() * (1 + rng.choice([0, 0, 1, 3]) * throb)
        turns = 2 * np.pi * 2 ** rng.uniform(5.5, 11) * (time + 0.01 * np.sin(time))
        for harmonic in range(1, rng.choice([1, 2, 4, 12])):
            bed += rng.uniform(0, 1.5) / harmonic**0.5 * np.sin(harmonic * turns)
        return bed.astype("f")

    def _clatter(self):
        """Knocks that ring, and recorded sounds, over a machine."""
        rng, bed = self.rng, self._machine()
        bed *= rng.uniform(0.02, 0.3) / bed.std()
        for _ in range(rng.integers(20, 120)):
            time = np.arange(RATE_HZ // 2) / RATE_HZ
            rings = np.sin(2 * np.pi * rng.uniform(300, 7500, (4, 1)) * time).sum(axis=0)
            sound = (rng.random() * rings + rng.normal(size=len(time))) * np.exp(
                -time * rng.uniform(8, 90)
            )
            if rng.random() < 0.1:
                sound = self._sounds[rng.integers(len(self._sounds))]
            at = rng.integers(_BED - len(sound))
            bed[at : at + len(sound)] += sound / np.abs(sound).max() * rng.uniform(0.3, 3)
        return bed
