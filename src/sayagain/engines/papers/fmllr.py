"""One-class feature-space maximum likelihood linear regression (Gales)."""

import math

import numpy as np

from sayagain.arrays import Floats

FULL_FRAMES = 500
"""With fewer, each feature gets only its own scale and offset."""

_SWEEPS = 20
_RIDGE = 1e-4


def estimate(frames: Floats, means: Floats, variances: Floats, sweeps: int = _SWEEPS) -> Floats:
    """The [A b] that makes A x + b likeliest, given the Gaussian that each frame is aligned to."""
    count, size = frames.shape
    extended = np.hstack([frames, np.ones((count, 1))])
    transform = np.eye(size, size + 1)
    rows = []
    for i in range(size):
        free = np.arange(size + 1) if count >= FULL_FRAMES else np.array([i, size])
        weighted = extended[:, free].T / variances[:, i]
        inverse = np.linalg.inv(weighted @ extended[:, free] + _RIDGE * np.eye(len(free)))
        rows.append((free, inverse, weighted @ means[:, i]))
    for _ in range(sweeps if count >= FULL_FRAMES else 1):
        for i, (free, inverse, k) in enumerate(rows):
            cofactors = np.append(np.linalg.inv(transform[:, :size])[:, i], 0)[free]
            a, c = cofactors @ inverse @ cofactors, cofactors @ inverse @ k
            roots = (-c + np.array([1, -1]) * math.sqrt(c * c + 4 * a * count)) / (2 * a)
            gains = count * np.log(np.abs(a * roots + c) + 1e-300) - a * roots**2 / 2
            transform[i, free] = inverse @ (roots[gains.argmax()] * cofactors + k)
    return transform.astype(np.float32)


def apply(transform: Floats, frames: Floats) -> Floats:
    return np.asarray(np.einsum("ij,tj->ti", transform[:, :-1], frames) + transform[:, -1])
