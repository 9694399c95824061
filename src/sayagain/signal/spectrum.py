"""Mel spectra. By default as Whisper defines them: 25 ms Hann frames every 10 ms."""

from functools import cache
from typing import NamedTuple

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.audio.resample import RATE_HZ

WINDOW = 400
HOP = 160
FRAMES_PER_S = RATE_HZ // HOP

_BLOCK = 256  # frames transformed at once, so that the work stays in the processor's cache


class Framing(NamedTuple):
    """Lengths are in samples at 16 kHz."""

    window: int = WINDOW
    hop: int = HOP
    low_hz: float = 0
    high_hz: float = RATE_HZ / 2
    hamming: bool = False


_WHISPERS = Framing()


def mel_power(samples: Floats, bands: int = 80, framing: Framing = _WHISPERS) -> Floats:
    """Map 16 kHz samples to (frames, bands) powers. Frame `i` is centred on sample `i * hop`."""
    window = framing.window
    padded = np.zeros(len(samples) + window, np.float32)
    padded[window // 2 : -window // 2] = samples
    frames = np.lib.stride_tricks.sliding_window_view(padded, window)[:: framing.hop]
    taper, bins, weights, starts = _filters(bands, framing)
    power = np.empty((len(frames), bands), np.float32)
    for at in range(0, len(frames), _BLOCK):
        spectrum = np.fft.rfft(frames[at : at + _BLOCK] * taper)
        energy = spectrum.real**2 + spectrum.imag**2
        # A sparse sum: a matrix product would wake BLAS's threads behind the caller's back.
        power[at : at + _BLOCK] = np.add.reduceat(energy[:, bins] * weights, starts, axis=1)
    return power


@cache
def _filters(bands: int, framing: Framing) -> tuple[Floats, Indices, Floats, Indices]:
    """The taper; the triangular filters' non-zero bins and weights; where each starts in those."""
    # Slaney's scale: 15 mels up to 1 kHz, then 27 mels for each factor of 6.4.
    log_step = np.log(6.4) / 27
    top = 15 + np.log(framing.high_hz / 1000) / log_step
    mels = np.linspace(framing.low_hz * 15 / 1000, top, bands + 2)
    edges_hz = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    low, centre, high = (edges_hz[i : i + bands, None] for i in range(3))
    hz = np.fft.rfftfreq(framing.window, 1 / RATE_HZ)
    triangles = np.minimum((hz - low) / (centre - low), (high - hz) / (high - centre))
    weights = triangles * 2 / (high - low)
    band, bins = np.nonzero(weights > 0)
    taper = (np.hamming if framing.hamming else np.hanning)(framing.window + 1)[:-1]
    starts = np.searchsorted(band, np.arange(bands))
    return taper.astype(np.float32), bins, weights[band, bins].astype(np.float32), starts
