"""A recording at the one sample rate that the product works in."""

from __future__ import annotations

import io
import wave
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sayagain.arrays import Floats
from sayagain.audio.resample import MAX_CHANNELS, RATE_HZ, Resampler, check_length
from sayagain.errors import AudioError


@dataclass(frozen=True, eq=False)
class Clip:
    """(channels, samples) at 16 kHz, where 1.0 is full scale."""

    samples: Floats

    @classmethod
    def from_array(cls, array: ArrayLike, rate_hz: float) -> Clip:
        """From integers or floats. Of two axes, the shorter is taken to be the channels."""
        data = np.asarray(array)
        if data.dtype.kind not in "iuf" or data.ndim not in (1, 2):
            raise AudioError(
                "unreadable",
                f"audio must be one or two axes of numbers, not {data.dtype} of shape {data.shape}",
            )
        if data.size == 0:
            raise AudioError("empty", "the audio has no samples")
        data = np.atleast_2d(data)
        if data.shape[0] > data.shape[1]:
            data = data.T
        if len(data) > MAX_CHANNELS:
            raise AudioError("unsupported", f"the audio has more than {MAX_CHANNELS} channels")
        resampler = Resampler(rate_hz)
        check_length(data.shape[1] / rate_hz)
        return cls(resampler.finish(as_floats(data)))

    @property
    def duration_s(self) -> float:
        return int(self.samples.shape[1]) / RATE_HZ

    def channel(self, number: int) -> Clip:
        """Counted from 1."""
        if not 1 <= number <= len(self.samples):
            raise AudioError(
                "unsupported", f"there is no channel {number}; the audio has {len(self.samples)}"
            )
        return Clip(self.samples[number - 1 : number])

    def wav(self) -> bytes:
        """As a 16-bit file."""
        with wave.open(file := io.BytesIO(), "wb") as sound:
            sound.setparams((len(self.samples), 2, RATE_HZ, 0, "NONE", ""))
            sound.writeframes(as_pcm(self.samples.T))
        return file.getvalue()

    def mono(self) -> Floats:
        """One channel with no offset and a peak of 1. Flipped channels add; they do not cancel."""
        centred = self.samples - self.samples.mean(axis=1, keepdims=True, dtype=np.float64).astype(
            "f"
        )
        centred = _peak_of_one(centred)
        if len(centred) == 1:
            return centred.ravel()
        loudest = centred[np.einsum("cn,cn->c", centred, centred).argmax()]
        flipped = np.einsum("cn,n->c", centred, loudest) < 0
        centred[flipped] *= -1
        return _peak_of_one(centred.sum(axis=0))


def as_floats(data: np.ndarray) -> Floats:
    """Scale integers to full scale 1; refuse floats that are not finite."""
    if data.dtype.kind == "f":
        if not np.abs(data).max() < np.float64(1e30):
            raise AudioError("not_finite", "the audio holds NaN or infinite samples")
        return data.astype(np.float32, copy=False)
    # No recorder gives 64 bits: those are Python's integers, from a list of 16-bit samples.
    half = 2.0 ** (15 if data.dtype == np.int64 else 8 * data.dtype.itemsize - 1)
    if data.dtype.kind == "u":
        return np.asarray(data / half - 1, np.float32)
    return np.asarray(data.astype(np.float32) / np.float32(half))


def as_pcm(samples: Floats) -> bytes:
    """16-bit samples, the last axis running fastest."""
    return bytes(np.rint(samples * 32768).clip(-32768, 32767).astype("<i2").tobytes())


def _peak_of_one(samples: Floats) -> Floats:
    peak = np.abs(samples).max(initial=0)
    return samples / peak if peak else samples
