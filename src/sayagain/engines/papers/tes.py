"""Power, Hughes and King's recogniser: time-encoded speech, A-matrices and archetypes.

The paper gives the band, the alphabet's size and the A-matrix. The alphabet itself, the lags and
the distance are reconstructions. One matrix for a whole word forgets the order of its sounds, so
here a word has one for each third.
"""

from collections.abc import Sequence

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.audio.resample import RATE_HZ
from sayagain.engines.papers.trained import Scored
from sayagain.engines.sound import Sound
from sayagain.profiles.takes import Takes

SYMBOLS = 29
CODER_HZ = 20_000

_BAND_HZ = 300, 4300
_LAGS = (1, 2)
_PARTS = 3
# An epoch's symbol: by the longest duration in its row, in samples, and then by its shape.
_ROWS = {
    **{duration: (duration,) for duration in range(1, 6)},
    7: (6,),
    10: (7, 8),
    13: (9, 10),
    18: (11, 12, 13),
    23: (14, 15, 16, 17),
    30: (18, 19, 20, 21, 22),
    37: (23, 24, 25, 26, 27, 28, 0),
}
_SHAPES = 7
_ALPHABET = np.array([[*row, *row[-1:] * _SHAPES][:_SHAPES] for row in [*_ROWS.values(), (0,)]])


def encode(samples: Floats) -> tuple[Indices, Indices]:
    """The symbol and duration of each whole epoch between zero crossings, from 16 kHz samples."""
    padded = np.pad(samples, (0, -len(samples) % 1024))
    hz = np.fft.rfftfreq(len(padded), 1 / RATE_HZ)
    band = np.fft.rfft(padded) * ((hz >= _BAND_HZ[0]) & (hz <= _BAND_HZ[1]))
    wave = np.fft.irfft(band, len(padded) * CODER_HZ // RATE_HZ)[
        : len(samples) * CODER_HZ // RATE_HZ
    ]
    crossings = np.flatnonzero(np.diff(wave > 0)) + 1
    size = np.abs(wave)
    dips = np.pad((size[1:-1] < size[:-2]) & (size[1:-1] <= size[2:]), 1)
    dips[crossings] = dips[crossings - 1] = False
    shapes = np.diff(dips.cumsum()[crossings])
    rows = np.searchsorted(list(_ROWS), np.diff(crossings))
    return _ALPHABET[rows, shapes.clip(max=_SHAPES - 1)], np.diff(crossings)


def a_matrix(symbols: Indices, lag: int, weights: Floats) -> Floats:
    """How often each symbol is followed by each other `lag` epochs later, by the later's weight."""
    counts = np.bincount(symbols[:-lag] * SYMBOLS + symbols[lag:], weights[lag:], SYMBOLS**2)
    return np.asarray(counts / (counts.sum() or 1), np.float32).reshape(SYMBOLS, SYMBOLS)


class Tes:
    """A word's archetype is the mean of its takes' matrices; the distance is Hellinger's."""

    nats = 80.0

    def __init__(self, takes: Takes) -> None:
        words = takes.by_label.values()
        self._archetypes = np.array([np.mean([_roots(t.word) for t in own], 0) for own in words])

    def score(self, sound: Sound, active: Sequence[int]) -> Scored:
        return Scored(-((self._archetypes - _roots(sound.word)) ** 2).sum(axis=1))


def _roots(word: Floats) -> Floats:
    """Of all its matrices. An epoch counts by its duration, so that hiss does not swamp vowels."""
    symbols, durations = encode(word)
    places = (durations.cumsum() / (durations.sum() or 1) * _PARTS - 0.5).clip(0, _PARTS - 1)
    parts = [durations * np.maximum(0, 1 - np.abs(places - part)) for part in range(_PARTS)]
    matrices = np.array([a_matrix(symbols, lag, weights) for weights in parts for lag in _LAGS])
    return np.asarray(np.sqrt(matrices.ravel() / len(matrices)))
