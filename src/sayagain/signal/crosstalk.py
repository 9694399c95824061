"""Whether the speech on one user's channel is really a neighbour's."""

from collections.abc import Iterable

import numpy as np

from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ

_LOUDER = 2.0  # in energy
_ALIKE = 0.12  # the peak of the whitened correlation
_FARTHEST = RATE_HZ // 50  # samples of delay; seven metres
_BAND_HZ = 200, 3500


def is_leak(clip: Clip, channel: int, rivals: Iterable[int]) -> bool:
    """Whether the same sound is much louder on a rival's channel, and came there no later."""
    for rival in rivals:
        pair = clip.samples[[channel - 1, rival - 1]]
        size = 1 << (pair.shape[1] + _FARTHEST).bit_length()
        hz = np.fft.rfftfreq(size, 1 / RATE_HZ)
        band = (hz > _BAND_HZ[0]) & (hz < _BAND_HZ[1])
        own, other = np.fft.rfft(pair, size) * band
        if (np.abs(other) ** 2).sum() > _LOUDER * (np.abs(own) ** 2).sum():
            cross = own * other.conj()
            lags = np.fft.irfft(cross / (np.abs(cross) + 1e-20), size)[:_FARTHEST] / band.mean()
            if np.abs(lags).max() > _ALIKE:
                return True
    return False
