"""What is done to a clip before it is recognised."""

import itertools
import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ
from sayagain.audio.telephone import telephone
from sayagain.errors import AudioError, OptionError
from sayagain.lab.corpus import Item
from sayagain.signal.noise import add_noise

NOISES = ("white", "pink", "rotor")
VIBRATIONS = {
    # Hertz, and the depths by which loudness and pitch swing.
    "smooth": (6.0, 0.1, 0.005),
    "rough": (4.0, 0.35, 0.02),
    "helicopter": (11.0, 0.5, 0.03),
}
MAX_CONDITIONS = 200

_MADE = 2**19  # samples of a built-in noise
_BLADES_HZ, _TURBINE_HZ = 17.0, 3100.0
_MOST_REVERBERATION_S = 5


@dataclass(frozen=True, kw_only=True)
class Condition:
    """In this order: the speaker shakes, the room rings, noise is added, and a line carries it.

    Args:
        noise: `white`, `pink`, `rotor`, or a recording.
        snr_db: The speech's loudest 128 ms over the noise's.
        reverb_s: The time in which an echo falls by 60 dB.
        vibration: `smooth`, `rough` or `helicopter`.
    """

    noise: str | None = None
    snr_db: float = 10.0
    telephone: bool = False
    reverb_s: float = 0.0
    vibration: str | None = None

    def __post_init__(self) -> None:
        if not -40 <= self.snr_db <= 100:
            raise OptionError(f"a ratio must be from -40 to 100 dB, not {self.snr_db}")
        if not 0 <= self.reverb_s <= _MOST_REVERBERATION_S:
            raise OptionError(f"reverberation must be from 0 to {_MOST_REVERBERATION_S} s")
        if self.vibration not in (None, *VIBRATIONS):
            raise OptionError(f"vibration must be one of {', '.join(VIBRATIONS)}")
        if self.noise and self.noise not in NOISES:
            object.__setattr__(self, "noise", os.path.abspath(self.noise))

    @property
    def name(self) -> str:
        parts = [
            self.noise and f"{Path(self.noise).stem} {self.snr_db:g} dB",
            self.reverb_s and f"reverberation {self.reverb_s:g} s",
            self.vibration and f"simulated {self.vibration} vibration",
            self.telephone and "telephone",
        ]
        return ", ".join(part for part in parts if part) or "as recorded"

    def apply(self, clip: Clip, rng: np.random.Generator) -> Clip:
        """Each channel gets its own echoes and its own stretch of the noise, at the same ratio."""
        channels = list(clip.samples)
        if self.vibration:
            phase = rng.uniform(0, 2 * np.pi)
            channels = [_shaken(own, *VIBRATIONS[self.vibration], phase) for own in channels]
        if self.reverb_s:
            channels = [_reverberant(own, self.reverb_s, rng) for own in channels]
        if self.noise:
            noise = load_noise(self.noise)
            channels = [_noisy(own, noise, self.snr_db, rng) for own in channels]
        if self.telephone:
            channels = [telephone(own) for own in channels]
        return Clip(np.array(channels, np.float32))


def conditions(
    noises: Iterable[str], ratios_db: Iterable[float | None], **others: Any
) -> list[Condition]:
    """Each noise at each ratio. A ratio of None, or no noise, is a condition without any."""
    pairs = itertools.product(list(noises) or [""], list(ratios_db) or [Condition.snr_db])
    made: Iterable[dict[str, Any]] = (
        {"noise": noise, "snr_db": db} if noise and db is not None else {} for noise, db in pairs
    )
    return list(dict.fromkeys(Condition(**own, **others) for own in made))


@lru_cache(16)
def load_noise(name: str) -> Floats:
    if name not in NOISES:
        try:
            samples = Item(Path(name), cut=(0, 300)).clip().mono()
        except AudioError as error:
            known = ", ".join(NOISES)
            raise OptionError(
                f"the noise {name}: {error}; the built-in ones are {known}"
            ) from error
        if not samples.any():
            raise OptionError(f"the noise {name} is silent")
        return samples
    rng, hz = np.random.default_rng(0), np.fft.rfftfreq(_MADE, 1 / RATE_HZ)

    def hiss(slope: float, corner_hz: float) -> Floats:
        spectrum = np.fft.rfft(rng.normal(size=_MADE)) * hz.clip(corner_hz) ** slope * (hz > 20)
        samples = np.fft.irfft(spectrum)
        return np.asarray(samples / samples.std(), np.float32)

    if name != "rotor":
        return hiss(0 if name == "white" else -0.5, 20)
    turns = 2 * np.pi * np.arange(_MADE) / RATE_HZ
    slaps = (0.5 + 0.5 * np.sin(_BLADES_HZ * turns)) ** 6
    rotor = hiss(-1, 120) * (0.6 + 1.5 * slaps) + 0.3 * hiss(-0.5, 20)
    return np.asarray(rotor + 0.1 * np.sin(_TURBINE_HZ * turns), np.float32)


def _noisy(samples: Floats, noise: Floats, snr_db: float, rng: np.random.Generator) -> Floats:
    """A silent clip has no ratio, and becomes the noise alone."""
    return add_noise(samples if samples.any() else samples + 1e-9, noise, snr_db, rng)


def _shaken(samples: Floats, hz: float, loudness: float, pitch: float, phase: float) -> Floats:
    at = np.arange(len(samples))
    swing = np.sin(2 * np.pi * hz * at / RATE_HZ + phase)
    return np.asarray(
        np.interp(at + pitch * np.cumsum(swing), at, samples) * (1 + loudness * swing)
    )


def _reverberant(samples: Floats, reverb_s: float, rng: np.random.Generator) -> Floats:
    """The direct sound, and a decaying hiss of echoes with the same energy."""
    size = math.ceil(reverb_s * RATE_HZ) + 1
    echoes = rng.normal(size=size) * 10 ** (-3 * np.arange(size) / size)
    echoes /= np.linalg.norm(echoes)
    echoes[0] = 1
    length = len(samples) + size // 2
    padded = 1 << (len(samples) + size).bit_length()
    rung = np.fft.irfft(np.fft.rfft(samples, padded) * np.fft.rfft(echoes, padded))[:length]
    return np.asarray(rung / 2, np.float32)
