"""What examples are matched on: for each 20 ms, two vectors of unit length.

One is the network's, which knows speech sounds but mixes in those of other talkers. The other is
cepstra of the spectrum's peaks alone, which know less and hardly change in noise.
"""

import math
import struct
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.audio.files import read_audio
from sayagain.engines.sound import Sound
from sayagain.engines.whisper.primed import OTHER_WORDS, spell
from sayagain.model.features import FRAMES_PER_POSITION, log_mel
from sayagain.model.network import Encoding, Network
from sayagain.model.tree import TokenTree
from sayagain.profiles.takes import Take
from sayagain.signal.cepstra import cepstra, differences
from sayagain.signal.spectrum import FRAMES_PER_S

NOTE_VERSION = 1
"""Raise this whenever a take's note would come out different."""

_CEPSTRA = 22  # the first, which is loudness, is dropped
_HEARD = 1 + 2 * (_CEPSTRA - 1)  # where the network's part starts in a row of a note
_LIFTER = 0.6
_FLOOR_DB = 13.0  # a floor with the slope of speech lies this far under the loudest frame nearby
_FLOOR_SLOPE_DB = 28.0
_NEARBY = 50  # frames
_NETWORK_SCALE, _CEPSTRA_SCALE = 400.0, 127.0  # into int8
_CLARITY_DB = 20.0, 32.0  # speech that rises so far over its background is noisy, and is clear
_SPARE = 2
_OTHERS = 18  # words in others.ogg, each as long as the rest
_SHOWN = 6  # other words beside a label, when the network is asked whether it hears it
_MOST_TOKENS = 60


@dataclass(frozen=True, eq=False)
class Frames:
    peaks: Floats
    heard: Floats
    """The network's vectors."""
    weights: Floats
    numbers: Indices
    """Of each one's first 10 ms frame in the clip."""
    noise: float = 0.0
    """From 0 in quiet to 1 in loud noise."""

    def padded(self) -> "Frames":
        """With weightless frames at the ends, so that a hurried word can still hold a slow take."""
        at = np.arange(-_SPARE, len(self.weights) + _SPARE).clip(0, len(self.weights) - 1)
        weights = np.pad(self.weights, _SPARE)
        return Frames(self.peaks[at], self.heard[at], weights, self.numbers[at], self.noise)

    def span_s(self, start: int, stop: int) -> tuple[float, float]:
        first, last = self.numbers[[start, max(start, stop - 1)]].tolist()
        return first / FRAMES_PER_S, (last + FRAMES_PER_POSITION) / FRAMES_PER_S


class Example(NamedTuple):
    frames: Frames
    fit: float
    """The network's log probability for the take's label, over the root of its length."""


class _Usual(NamedTuple):
    """Of a few synthesised words, and so the same for every speaker."""

    peaks: Floats
    heard: Floats
    spread: Floats
    sample: Floats


_USUAL: dict[str, _Usual] = {}
"""By a framer's key. It takes as long to make as a dozen takes do."""


class Framer:
    """With no network there are only the cepstra: enough to look new takes over."""

    def __init__(self, network: Network | None, language: str = "en") -> None:
        self.network = network
        self.bands = network.bands if network else 80
        self.key = f"{NOTE_VERSION} " + (f"{network.kind} {network.fingerprint}" if network else "")
        self._language = language
        floor = np.logspace(0, -_FLOOR_SLOPE_DB / 10, self.bands, dtype=np.float32)
        self._floor = floor / floor.sum() * np.float32(10 ** (-_FLOOR_DB / 10))

    def frames(self, sound: Sound, encoding: Encoding | None = None) -> Frames:
        """`encoding` is that of the sound's speech, if it has been made already."""
        activity, numbers = sound.activity, sound.activity.kept[::FRAMES_PER_POSITION]
        peaks, heard = self._raw(sound, encoding)
        usual = self._usual
        peaks, heard = unit(peaks - usual.peaks), unit((heard - usual.heard) / usual.spread)
        noise = float(np.interp(activity.clarity_db, _CLARITY_DB, [1, 0]))
        return Frames(peaks, heard, activity.weights[numbers], numbers, noise)

    @cached_property
    def others(self) -> Floats:
        """The network's vectors for speech of no particular speaker."""
        usual = self._usual
        return unit((usual.sample - usual.heard) / usual.spread)

    def note(self, take: Take) -> bytes:
        """The take's word as bytes, made once: its fit, and each frame's weight and vectors."""
        if (note := take.notes.get(self.key)) is None:
            sound = Sound.of(take.samples, self.bands)
            encoding = self.network.encode(log_mel(sound.speech)) if self.network else None
            frames, word = self.frames(sound, encoding), sound.activity.word
            inside = slice(*np.searchsorted(frames.numbers, [word.start - 1, word.stop]))
            parts = (
                frames.weights * 127,
                frames.peaks * _CEPSTRA_SCALE,
                frames.heard * _NETWORK_SCALE,
            )
            rows = np.rint(np.column_stack(parts)[inside]).clip(-127, 127).astype(np.int8)
            head = struct.pack("<fI", self._fit(take.text, encoding), len(rows))
            note = take.notes[self.key] = head + rows.tobytes()
        return note

    def example(self, take: Take) -> Example:
        fit, length = struct.unpack_from("<fI", note := self.note(take))
        rows = np.frombuffer(note, np.int8, offset=8).reshape(length, -1).astype(np.float32)
        peaks, heard = rows[:, 1:_HEARD] / _CEPSTRA_SCALE, rows[:, _HEARD:] / _NETWORK_SCALE
        numbers = FRAMES_PER_POSITION * np.arange(length)
        return Example(Frames(peaks, heard, rows[:, 0] / np.float32(127), numbers), fit)

    def _fit(self, text: str, encoding: Encoding | None) -> float:
        """Shown the label among other words, does the network write it for this take?"""
        if (network := self.network) is None or encoding is None:
            return 0.0
        label = spell(network, text)[:_MOST_TOKENS]
        others = [token for word in OTHER_WORDS[:_SHOWN] for token in spell(network, word)]
        prompt = [network.before_prompt, *label, *others, *network.opening(self._language)]
        wanted = [np.array([token]) for token in label[:-1]]
        after = TokenTree(network, encoding).append([*prompt, *label[:-2]], wanted)
        return sum(float(prediction.wanted[0]) for prediction in after) / math.sqrt(len(after))

    def _raw(self, sound: Sound, encoding: Encoding | None) -> tuple[Floats, Floats]:
        at = np.arange(len(sound.speech))
        power = (
            sound.speech[(at - 1).clip(0)] + sound.speech + sound.speech[(at + 1).clip(max=at[-1])]
        )
        levels = power.sum(axis=1)
        peaks = levels[(at[:, None] + np.arange(-_NEARBY, _NEARBY + 1, 2)).clip(0, at[-1])].max(
            axis=1
        )
        floor = np.maximum(peaks, levels.max() / 16 + 1e-20)[:, None] * self._floor
        lifter = np.arange(2, _CEPSTRA + 1, dtype=np.float32) ** _LIFTER
        static = cepstra(np.log1p(power / floor), _CEPSTRA)[:, 1:] * lifter
        peaks = np.hstack([static, 2.4 * differences(static, 2)])[::FRAMES_PER_POSITION]
        if self.network is None:
            return peaks, np.empty((len(peaks), 0), np.float32)
        return peaks, self.network.frames(encoding or self.network.encode(log_mel(sound.speech)))

    @cached_property
    def _usual(self) -> _Usual:
        if self.key not in _USUAL:
            _USUAL[self.key] = self._hear_others()
        return _USUAL[self.key]

    def _hear_others(self) -> _Usual:
        others = read_audio(files(__package__).joinpath("others.ogg").read_bytes()).mono()
        raws = [self._raw(Sound.of(w, self.bands), None) for w in np.array_split(others, _OTHERS)]
        peaks, heard = map(np.vstack, zip(*raws, strict=True))
        return _Usual(peaks.mean(axis=0), heard.mean(axis=0), heard.std(axis=0), heard)


def unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.sqrt(np.einsum("td,td->t", rows, rows) + 1e-9)[:, None])
