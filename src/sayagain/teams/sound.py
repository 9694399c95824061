"""A mission's recordings, mixed small enough to be held in its briefing."""

import base64
import io
from collections.abc import Sequence
from itertools import islice

import av
import numpy as np

from sayagain.audio.resample import RATE_HZ
from sayagain.transcription.tracks import WINDOW, Track, read_tracks
from sayagain.writing import File

MOST_SOUND_S = 6 * 3600

_BIT_RATE = 24_000  # constant, so that a browser seeks exactly
_MOST_GAIN, _FORGETTING = 10.0, 0.98  # the second is for each window


def mixed_mp3(paths: Sequence[File]) -> tuple[str, float]:
    """In base 64, with its length in seconds. Quiet stretches are brought up."""
    windows = read_tracks([Track("", str(path), None) for path in paths])
    count, peak, gain = 0, 0.0, 1.0
    with av.open(file := io.BytesIO(), "w", "mp3", options={"id3v2_version": "0"}) as container:
        stream = container.add_stream("mp3", RATE_HZ, {"compression_level": "7"}, layout="mono")
        stream.bit_rate = _BIT_RATE
        for window in islice(windows, MOST_SOUND_S * RATE_HZ // WINDOW):
            mixed = window.sum(axis=0, keepdims=True)
            peak = max(float(np.abs(mixed).max()), _FORGETTING * peak, 1 / _MOST_GAIN)
            gains = np.linspace(min(gain, 0.8 / peak), gain := 0.8 / peak, WINDOW, dtype="f")
            frame = av.AudioFrame.from_ndarray(mixed * gains, "fltp", "mono")
            frame.sample_rate = RATE_HZ
            container.mux(stream.encode(frame))
            count += 1
        container.mux(stream.encode(None))
    return base64.b64encode(file.getbuffer()).decode(), count * WINDOW / RATE_HZ
