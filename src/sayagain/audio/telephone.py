"""What a telephone line does to speech."""

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ


def telephone(samples: Floats) -> Floats:
    """300 to 3,300 Hz, 8 kHz and mu-law, then back to 16 kHz."""
    samples = np.pad(samples, (0, len(samples) % 2))
    spectrum = np.fft.rfft(samples)
    hz = np.fft.rfftfreq(len(samples), 1 / RATE_HZ)
    narrow = np.fft.irfft(spectrum * ((hz >= 300) & (hz <= 3300)))[::2]
    narrow *= 0.5 / (np.abs(narrow).max() or 1)
    codes = np.rint(127 * np.log1p(255 * np.abs(narrow)) / np.log(256))
    heard = np.sign(narrow) * (256 ** (codes / 127) - 1) / 255
    return np.asarray(Clip.from_array(heard, RATE_HZ // 2).samples[0])
