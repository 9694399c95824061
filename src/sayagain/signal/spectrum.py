"""Mel spectra as Whisper defines them: 25 ms Hann frames every 10 ms, Slaney's filters."""

from functools import cache

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.audio.resample import RATE_HZ

WINDOW = 400
HOP = 160
FRAMES_PER_S = RATE_HZ // HOP

_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
_BLOCK = 256  # frames transformed at once, so that the work stays in the processor's cache


def mel_power(samples: Floats, bands: int = 80) -> Floats:
    """Map 16 kHz samples to (frames, bands) powers. Frame `i` is centred on sample `i * HOP`."""
    padded = np.zeros(len(samples) + WINDOW, np.float32)
    padded[WINDOW // 2 : -WINDOW // 2] = samples
    frames = np.lib.stride_tricks.sliding_window_view(padded, WINDOW)[::HOP]
    bins, weights, starts = _filters(bands)
    power = np.empty((len(frames), bands), np.float32)
    for at in range(0, len(frames), _BLOCK):
        spectrum = np.fft.rfft(frames[at : at + _BLOCK] * _HANN)
        energy = spectrum.real**2 + spectrum.imag**2
        # A sparse sum: a matrix product would wake BLAS's threads behind the caller's back.
        power[at : at + _BLOCK] = np.add.reduceat(energy[:, bins] * weights, starts, axis=1)
    return power


@cache
def _filters(bands: int) -> tuple[Indices, Floats, Indices]:
    """The triangular filters' non-zero bins and weights, and where each filter starts in them."""
    # Slaney's scale: 15 mels up to 1 kHz, then 27 mels for each factor of 6.4.
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE_HZ / 2000) / log_step, bands + 2)
    edges_hz = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    low, centre, high = (edges_hz[i : i + bands, None] for i in range(3))
    hz = np.fft.rfftfreq(WINDOW, 1 / RATE_HZ)
    triangles = np.minimum((hz - low) / (centre - low), (high - hz) / (high - centre))
    weights = triangles * 2 / (high - low)
    band, bins = np.nonzero(weights > 0)
    return bins, weights[band, bins].astype(np.float32), np.searchsorted(band, np.arange(bands))
