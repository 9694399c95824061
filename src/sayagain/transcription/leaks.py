"""Silences a neighbour's voice where it has leaked into another speaker's microphone."""

from collections import defaultdict, deque
from statistics import median

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.signal.crosstalk import is_leak
from sayagain.signal.detectors import BLOCK

_REMEMBERED = 31  # measurements of each leak
_AUDIBLE = 0.03  # of a track's loudest recent energy
_FADING = 0.98  # of that energy is left after each window
_MARGIN = 4.0  # in energy: a speaker's own voice is so much stronger than the leak would be
_SPREAD = np.array([0.3, 0.6, 1, 1, 1, 1, 1, 0.6, 0.3, 0.15], np.float32)[::-1]
_AHEAD = 4  # blocks of `_SPREAD` that lie in the future
_TIE = 1.2  # in energy; of two equal copies of a sound, the earlier track's is kept


class Leaks:
    """Learns how strongly each track is heard in each other one, and mutes what that explains.

    So a speaker who talks over a louder neighbour is kept, and tracks that share no sound are
    never touched.
    """

    def __init__(self, tracks: int) -> None:
        self._measured: dict[tuple[int, int], deque[float]] = defaultdict(
            lambda: deque(maxlen=_REMEMBERED)
        )
        self._gains = np.zeros((tracks, tracks), np.float32)
        self._ranks = np.linspace(_TIE, 1, tracks)
        self._loudest = np.zeros(tracks, np.float32)
        self._before = np.zeros((tracks, len(_SPREAD) - _AHEAD - 1), np.float32)

    def remove(self, window: Floats) -> Floats:
        """From the next (tracks, samples), in whole blocks."""
        blocks = window.reshape(len(window), -1, BLOCK)
        energies = blocks.var(axis=2)
        self._learn(window, energies.sum(axis=1))
        padded = np.pad(np.hstack([self._before, energies]), ((0, 0), (0, _AHEAD)))
        self._before = energies[:, -self._before.shape[1] :]
        smooth = np.lib.stride_tricks.sliding_window_view(padded, len(_SPREAD), axis=1) @ _SPREAD
        own = smooth >= _MARGIN * self._gains @ smooth
        own[(smooth * self._ranks[:, None]).argmax(axis=0), np.arange(own.shape[1])] = True
        return np.asarray((blocks * own[:, :, None]).reshape(window.shape))

    def _learn(self, window: Floats, energies: Floats) -> None:
        self._loudest = np.maximum(self._loudest * _FADING, energies)
        source = int((energies * self._ranks).argmax())
        if energies[source] <= _AUDIBLE * self._loudest[source]:
            return
        for own in range(len(window)):
            pair = Clip(np.stack([window[own], 2 * window[source]]))  # an equal copy counts too
            if own != source and is_leak(pair, 1, [2]):
                measured = self._measured[own, source]
                measured.append(float(energies[own] / energies[source]))
                self._gains[own, source] = median(measured)
