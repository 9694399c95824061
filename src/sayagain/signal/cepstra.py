"""Cepstra and their differences, for every engine that learns from recordings."""

from functools import cache

import numpy as np

from sayagain.arrays import Floats


def pre_emphasise(samples: Floats) -> Floats:
    return np.append(samples[:1], samples[1:] - np.float32(0.97) * samples[:-1])


def log_bands(power: Floats, range_db: float) -> Floats:
    """Natural logs of (frames, bands) powers over their peak, with a soft floor under it."""
    return np.log(power / (power.max() or 1) + np.float32(10 ** (-range_db / 10)))


def cepstra(logs: Floats, count: int) -> Floats:
    """C_k = sum over n of L_n cos(pi k (n - 1/2) / N), for k from 0 (Lennig, corrected)."""
    return np.asarray(np.einsum("tn,kn->tk", logs, _cosines(logs.shape[1], count)))


def differences(frames: Floats, reach: int = 1) -> Floats:
    """Half the change from `reach` frames before to `reach` after. The edge frames repeat."""
    at = np.arange(len(frames))
    later, earlier = np.minimum(at + reach, len(frames) - 1), np.maximum(at - reach, 0)
    return np.asarray((frames[later] - frames[earlier]) / 2)


@cache
def _cosines(bands: int, count: int) -> Floats:
    angles = np.pi * np.outer(np.arange(count), np.arange(bands) + 0.5) / bands
    return np.asarray(np.cos(angles), np.float32)
