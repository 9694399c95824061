"""Mixes noise into speech at a stated signal-to-noise ratio."""

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.resample import RATE_HZ
from sayagain.errors import AudioError

MARGIN = RATE_HZ // 4
"""Samples of noise before the speech, and after it."""

_FRAME = 2048
_TRIES = 100


def add_noise(speech: Floats, noise: Floats, snr_db: float, rng: np.random.Generator) -> Floats:
    """Cover the speech, and a quarter second at each end, with a random stretch of the noise.

    The ratio is that of Picovoice's benchmark: the energy of the speech's loudest 2,048-sample
    frame over that of the noise's. Both are mono at 16 kHz; the mixture peaks at one half.
    """
    padded = np.pad(speech, MARGIN)
    looped = noise if len(noise) >= len(padded) else np.tile(noise, -(-len(padded) // len(noise)))
    for _ in range(_TRIES):  # a recording of noise may have silent stretches
        stretch = looped[rng.integers(len(looped) - len(padded) + 1) :][: len(padded)]
        if _loudest_frame(stretch):
            mixture = padded + stretch * np.float32(noise_gain(speech, stretch, snr_db))
            return mixture * np.float32(0.5 / (np.abs(mixture).max() or 1))
    raise AudioError("empty", "the noise is silent")


def noise_gain(speech: Floats, noise: Floats, snr_db: float) -> float:
    return float((_loudest_frame(speech) / _loudest_frame(noise) / 10 ** (snr_db / 10)) ** 0.5)


def _loudest_frame(samples: Floats) -> float:
    frames = np.pad(samples, (0, -len(samples) % _FRAME)).reshape(-1, _FRAME)
    return float(np.square(frames, dtype=np.float64).sum(axis=1).max())
