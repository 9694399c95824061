"""Two short tones: rising for a command that was accepted, and falling for "say again"."""

import numpy as np

from sayagain.audio.devices import play
from sayagain.audio.resample import RATE_HZ

SOUND_S = 0.16

_NOTES_HZ = {True: (880, 1320), False: (440, 300)}


def sound(accepted: bool) -> None:
    """Returns at once."""
    times = np.arange(round(SOUND_S * RATE_HZ / 2)) / RATE_HZ
    envelope = 0.25 * np.hanning(len(times)) ** 0.5
    notes = [envelope * np.sin(2 * np.pi * hz * times) for hz in _NOTES_HZ[accepted]]
    play(np.concatenate(notes, dtype=np.float32), wait=False)
