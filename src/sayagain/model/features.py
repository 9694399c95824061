"""The encoder's input: Whisper's log-mel scale, at one fixed level."""

import numpy as np

from sayagain.arrays import Floats

MAX_FRAMES = 3000  # the 30 seconds that Whisper has positions for
FRAMES_PER_POSITION = 2

_RANGE = 8.0  # powers of ten under the peak, as published
_PEAK = 1.5  # the loudest cell's log power: that of close, clear speech
SILENCE = (_PEAK - _RANGE + 4) / 4


def log_mel(power: Floats, frames: int = 0) -> Floats:
    """Scale (frames, bands) powers, and add silence up to an even count of at least `frames`."""
    logs = np.log10(power + np.float32(1e-30))
    scaled = np.maximum((logs + (_PEAK + 4 - logs.max())) / 4, SILENCE)
    mel = np.full((max(frames, len(power) + len(power) % 2), power.shape[1]), SILENCE, np.float32)
    mel[: len(power)] = scaled
    return mel
