"""Takes a prompt's own echo out of what comes back down the line."""

import numpy as np

from sayagain.arrays import Floats

SENT = 2**13
"""Samples at 8 kHz of what was sent last. An echo may be 0.85 s late."""

_WINDOW = 1024  # of what came back
_TAPS = 48
_LIKE = 0.35  # the correlation that is worth fitting a filter for
_LEFT = 0.1  # of the energy, at most, is left of what was only echo
_RISE = 1.02  # of the noise floor, for each piece


class EchoGuard:
    """Each piece is fitted anew, so the delay may jump. It follows a line's echo, not a room's."""

    def __init__(self) -> None:
        self._heard = np.zeros(_WINDOW, np.float32)
        self._floor = 1.0
        self._echoes = False
        self._rng = np.random.default_rng(0)

    def clean(self, piece: Floats, sent: Floats | None) -> Floats:
        """Of up to 0.1 s. `sent` is None if nothing has been sent of late."""
        self._heard = heard = np.concatenate([self._heard, piece])[-_WINDOW:]
        power = float(piece @ piece) / len(piece)
        self._floor = min(self._floor * _RISE + 1e-12, power)
        if sent is None or power <= 2 * self._floor:
            return piece
        sharp, source = np.diff(heard), np.diff(sent, prepend=0)
        lags = SENT - len(sharp)
        products = np.fft.irfft(np.fft.rfft(source) * np.fft.rfft(sharp, SENT).conj())[:lags]
        energies = np.cumsum(source**2, dtype=np.float64)
        energies = energies[len(sharp) :] - energies[:lags]
        likeness = products**2 / (
            (energies + 1e-7 * energies.max() + 1e-12) * (sharp @ sharp + 1e-12)
        )
        if likeness[lag := int(likeness.argmax())] < _LIKE**2:
            return piece
        around = np.pad(sent, _TAPS)[lag + _TAPS // 3 :][: _WINDOW + _TAPS - 1]
        taps = np.lib.stride_tricks.sliding_window_view(around, _TAPS).astype(np.float64)
        gram = taps.T @ taps
        gram += np.eye(_TAPS) * (1e-6 * gram[0, 0] + 1e-12)
        left = (piece - taps[-len(piece) :] @ np.linalg.solve(gram, taps.T @ heard)).astype(
            np.float32
        )
        left_power = float(left @ left) / len(left)
        if left_power < max(_LEFT * power, 2 * self._floor):
            self._echoes |= likeness[lag] > 0.7
            # Recognition takes no notice of level, so even a faint remainder would be heard.
            return self._rng.standard_normal(len(piece), np.float32) * np.float32(self._floor**0.5)
        return left if self._echoes else piece
