"""Obuchi and Hataoka's seven microphones on a dashboard, simulated with image sources."""

import numpy as np
import pyroomacoustics
from scipy.signal import fftconvolve

from sayagain.audio.resample import RATE_HZ
from sayagain.signal.noise import noise_gain

CABIN = [1.5, 2.6, 1.2]  # metres: across, along, up
MICROPHONES = [[1.1 + cm / 100, 0.35, 0.7] for cm in (-20, -10, -5, 0, 5, 10, 20)]
TALKER = [1.1, 0.95, 0.9]
CENTRE = 3

_OTHERS = [[0.4, 0.95, 0.9], [0.4, 1.9, 0.9]]  # the driver, and the seat behind
_NOISE_SOURCES = 24
_HEAD_M = 0.08  # by which a head strays from its place
_HISS_DB = 30  # under the speech, in each microphone alone
_REVERBERATION_S = 0.08
_SPREAD_DB = 1.5  # between the microphones' gains
_MARGIN = RATE_HZ // 4


class Dashboard:
    def __init__(self, rng):
        self._rng = rng
        heads = [seat + rng.uniform(-_HEAD_M, _HEAD_M, 3) for seat in [TALKER] * 8 + _OTHERS]
        panels = rng.uniform(0.05, np.subtract(CABIN, 0.05), (_NOISE_SOURCES, 3))
        for i, place in enumerate(panels):  # on the walls, floor and roof
            place[i % 3] = (0.05, CABIN[i % 3] - 0.05)[i % 2]
        absorption, order = pyroomacoustics.inverse_sabine(_REVERBERATION_S, CABIN)
        walls = pyroomacoustics.Material(absorption)
        room = pyroomacoustics.ShoeBox(CABIN, RATE_HZ, materials=walls, max_order=min(order, 12))
        room.add_microphone_array(np.transpose(MICROPHONES))
        for place in [*heads, *panels]:
            room.add_source(place)
        room.compute_rir()
        paths = [[np.pad(p, (0, 1600))[:1600] for p in own] for own in zip(*room.rir, strict=True)]
        paths = np.array(paths) * 10 ** (rng.uniform(-1, 1, (7, 1)) * _SPREAD_DB / 20)
        self._talkers, self._others, self._panels = np.split(paths, [8, 10])

    def diffuse(self, noise):
        """(microphones, samples), with a different stretch of the noise from every panel."""
        starts = self._rng.integers(len(noise), size=len(self._panels))
        stretches = (np.resize(np.roll(noise, at), 30 * RATE_HZ) for at in starts)
        return sum(map(_through, self._panels, stretches))

    def record(self, speech, diffuse, snr_db, talk=None, talk_db=0):
        """(samples, microphones). Both ratios are those at the centre microphone."""
        rng = self._rng
        voice = _through(rng.choice(self._talkers), np.pad(speech, _MARGIN))
        size = voice.shape[1]
        at = rng.integers(diffuse.shape[1] - size)
        noises = [(diffuse[:, at : at + size], snr_db), (rng.normal(size=voice.shape), _HISS_DB)]
        if talk is not None:
            stretch = talk[rng.integers(len(talk) - size) :][:size]
            noises.append((_through(rng.choice(self._others), stretch), talk_db))
        mixture = voice + sum(n * noise_gain(voice[CENTRE], n[CENTRE], db) for n, db in noises)
        return (mixture / np.abs(mixture).max() / 2).T.astype(np.float32)


def _through(paths, samples):
    return fftconvolve(paths, samples[None])[:, : len(samples)]
