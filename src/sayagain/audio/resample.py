"""Conversion to 16 kHz, piece by piece, and the limits on what is converted."""

import av
import numpy as np

from sayagain.arrays import Floats
from sayagain.errors import AudioError

RATE_HZ = 16_000
MIN_RATE_HZ, MAX_RATE_HZ = 2_000, 768_000
MAX_CHANNELS = 64
MAX_DURATION_S = 300


def check_length(duration_s: float) -> None:
    if duration_s > MAX_DURATION_S:
        raise AudioError(
            "too_long", f"the audio lasts over {MAX_DURATION_S} s; give one command at a time"
        )


class Resampler:
    """Takes (channels, samples) pieces of one recording and gives the whole at 16 kHz."""

    def __init__(self, rate_hz: float, to_hz: int = RATE_HZ) -> None:
        if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
            raise AudioError(
                "unsupported",
                f"the sample rate is {rate_hz} Hz; it must be {MIN_RATE_HZ} to {MAX_RATE_HZ}",
            )
        self._rate_hz, self._to_hz = round(rate_hz), to_hz
        self._channels: list[av.AudioResampler] = []
        self._pieces: list[list[Floats]] = []

    def add(self, piece: Floats) -> None:
        # Each channel goes through alone, so that no layout of loudspeakers is assumed.
        for _ in piece[len(self._channels) :]:
            self._channels.append(av.AudioResampler("flt", "mono", self._to_hz, threads=1))
            self._pieces.append([np.empty(0, np.float32)])
        for samples, resampler, out in zip(piece, self._channels, self._pieces, strict=True):
            if self._rate_hz == self._to_hz:
                out.append(samples)
                continue
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples)[None], "flt", "mono")
            frame.sample_rate = self._rate_hz
            out += _samples(resampler.resample(frame))

    def stream(self, piece: Floats | None) -> list[Floats]:
        """What one more piece gives, and not the whole. None is the end."""
        if self._rate_hz == self._to_hz:
            return [] if piece is None else [piece.copy()]
        if piece is None:
            return [self.finish()] if self._channels else []
        self.add(piece)
        converted = np.stack([np.concatenate(out) for out in self._pieces])
        for out in self._pieces:
            del out[1:]
        return [converted]

    def finish(self, last: Floats | None = None) -> Floats:
        if last is not None:
            self.add(last)
        if self._rate_hz != self._to_hz:
            for resampler, out in zip(self._channels, self._pieces, strict=True):
                out += _samples(resampler.resample(None))
        return np.stack([np.concatenate(out) for out in self._pieces])


def _samples(frames: list[av.AudioFrame]) -> list[Floats]:
    return [np.asarray(frame.to_ndarray()[0], np.float32) for frame in frames]
