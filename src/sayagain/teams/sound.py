"""A mission's recordings, mixed small enough to be held in its briefing."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.mp3 import base64_mp3
from sayagain.audio.resample import RATE_HZ
from sayagain.transcription.tracks import WINDOW, Track, read_tracks
from sayagain.writing import File

MOST_SOUND_S = 6 * 3600

_BIT_RATE = 24_000
_MOST_GAIN, _FORGETTING = 10.0, 0.98  # the second is for each window


def mixed_mp3(paths: Sequence[File]) -> tuple[str, float]:
    """In base 64, with its length in seconds. Quiet stretches are brought up."""
    windows = read_tracks([Track("", str(path), None) for path in paths])
    count = 0

    def levelled() -> Iterator[Floats]:
        nonlocal count
        peak, gain = 0.0, 1.0
        for window in islice(windows, MOST_SOUND_S * RATE_HZ // WINDOW):
            mixed = window.sum(axis=0, keepdims=True)
            peak = max(float(np.abs(mixed).max()), _FORGETTING * peak, 1 / _MOST_GAIN)
            yield mixed * np.linspace(min(gain, 0.8 / peak), gain := 0.8 / peak, WINDOW, dtype="f")
            count += 1

    sound = base64_mp3(levelled(), _BIT_RATE)
    return sound, count * WINDOW / RATE_HZ
