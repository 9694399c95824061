"""Obuchi and Hataoka's seven microphones on a dashboard, simulated with image sources."""

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ
from sayagain.extras import extra
from sayagain.signal.noise import MARGIN, noise_gain

CABIN = np.array([1.5, 2.6, 1.2])  # metres: across, along, up
MICROPHONES = [[1.1 + cm / 100, 0.35, 0.7] for cm in (-20, -10, -5, 0, 5, 10, 20)]
TALKER = [1.1, 0.95, 0.9]
CENTRE = 4
"""Counted from 1."""

_OTHERS = [[0.4, 0.95, 0.9], [0.4, 1.9, 0.9]]  # the driver, and the seat behind
_POSES = 8
_NOISE_SOURCES = 24
_NOISE_S = 30
_HEAD_M = 0.08  # by which a head strays from its place
_HISS_DB = 30  # under the speech, in each microphone alone
_REVERBERATION_S = 0.08
_TAPS = 1600
_SPREAD_DB = 1.5  # between the microphones' gains


class Dashboard:
    """The noise is diffuse: a different stretch of it comes from each of many panels."""

    def __init__(self, noise: Floats, rng: np.random.Generator) -> None:
        acoustics = extra("pyroomacoustics", "arrays")
        self._convolve = extra("scipy.signal", "arrays").fftconvolve
        heads = [seat + rng.uniform(-_HEAD_M, _HEAD_M, 3) for seat in [TALKER] * _POSES + _OTHERS]
        panels = rng.uniform(0.05, CABIN - 0.05, (_NOISE_SOURCES, 3))
        for i, place in enumerate(panels):  # on the walls, floor and roof
            place[i % 3] = (0.05, CABIN[i % 3] - 0.05)[i % 2]
        absorption, order = acoustics.inverse_sabine(_REVERBERATION_S, CABIN)
        walls = acoustics.Material(absorption)
        room = acoustics.ShoeBox(CABIN, RATE_HZ, materials=walls, max_order=min(order, 12))
        room.add_microphone_array(np.transpose(MICROPHONES))
        for place in [*heads, *panels]:
            room.add_source(place)
        room.compute_rir()
        rings = [
            [np.pad(p, (0, _TAPS))[:_TAPS] for p in own] for own in zip(*room.rir, strict=True)
        ]
        paths = np.array(rings) * 10 ** (rng.uniform(-1, 1, (7, 1)) * _SPREAD_DB / 20)
        self._talkers, self._others, around = np.split(paths, [_POSES, len(heads)])
        starts = rng.integers(len(noise), size=len(around))
        stretches = (np.resize(np.roll(noise, at), _NOISE_S * RATE_HZ) for at in starts)
        self._diffuse = np.asarray(sum(map(self._through, around, stretches)))

    def record(
        self,
        speech: Floats,
        snr_db: float,
        rng: np.random.Generator,
        talk: Floats | None = None,
        talk_db: float = 0,
    ) -> Clip:
        """With `talk` from another seat. Both ratios are those at the centre microphone."""
        voice = self._through(rng.choice(self._talkers), np.pad(speech, MARGIN))

        def stretch(sound: Floats) -> Floats:
            at = rng.integers(sound.shape[-1]) + np.arange(voice.shape[1])
            return np.asarray(sound.take(at, axis=-1, mode="wrap"))

        noises: list[tuple[Floats, float]] = [
            (stretch(self._diffuse), snr_db),
            (rng.standard_normal(voice.shape, np.float32), _HISS_DB),
        ]
        if talk is not None:
            noises.append((self._through(rng.choice(self._others), stretch(talk)), talk_db))
        mixture = voice + sum(
            n * noise_gain(voice[CENTRE - 1], n[CENTRE - 1], db) for n, db in noises
        )
        return Clip((mixture / np.abs(mixture).max() / 2).astype(np.float32))

    def _through(self, paths: Floats, samples: Floats) -> Floats:
        return np.asarray(self._convolve(paths, samples[None])[:, : len(samples)])
