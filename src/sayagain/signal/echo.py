"""A prompt's own echo: a line's is taken out, and a room's is told from the caller's voice."""

import numpy as np

from sayagain.arrays import Floats

SENT = 2**13
"""Samples at 8 kHz of what was sent last. An echo may be 0.85 s late."""
RECENT = 4 * 8000
"""Samples in which a room's echo is sought."""

_WINDOW = 1024  # of what came back
_TAPS = 48
_LIKE = 0.35  # the correlation that is worth fitting a filter for
_LINE = 1.5  # times the noise floor: the line's own noise, and no more
_LEFT = 0.1  # of the energy, at most, is left of what was only echo
_STEP = 2.0**-30  # the power of the least step in 16 bits
_RISE = 1.02  # of the noise floor, for each piece

_FRAME, _HOP, _VOICE = 512, 160, slice(16, 220)  # the last is in bins: 250 to 3,400 Hz
_RINGING = 0.64  # of a frame's power is left in the next
_LATEST = 75  # frames, with the wait for the utterance to be recognised
_ROOMLIKE = 0.45  # nearly every echo in simulated rooms gave more, and one real answer in twenty


def room_echo_s(heard: Floats, sent: Floats) -> float | None:
    """The delay, if what was heard is mostly what was sent. Both are the `RECENT` samples.

    Only their spectra's sizes are compared, which outlast reverberation and distortion.
    """
    frames = np.lib.stride_tricks.sliding_window_view(np.stack([heard, sent]), _FRAME, axis=1)
    came, went = np.abs(np.fft.rfft(frames[:, ::_HOP] * np.hanning(_FRAME))[..., _VOICE])
    came = np.maximum(came - 2 * np.median(came, axis=0), 0)
    for at in range(1, len(went)):
        went[at] = np.sqrt(went[at] ** 2 + _RINGING * went[at - 1] ** 2)
    shared = [np.einsum("tb,tb->", came[lag:], went[: len(went) - lag]) for lag in range(_LATEST)]
    alike = max(shared) > _ROOMLIKE * np.sqrt((came**2).sum() * (went**2).sum())
    return int(np.argmax(shared)) * _HOP / 8000 if alike else None


class EchoGuard:
    """Each piece is fitted anew, so the delay may jump. It follows a line's echo, not a room's."""

    def __init__(self) -> None:
        self._heard = np.zeros(_WINDOW, np.float32)
        self._floor = np.inf
        self._echoes = False
        self._rng = np.random.default_rng(0)

    def clean(self, piece: Floats, sent: Floats | None) -> Floats:
        """Of up to 0.1 s. `sent` is None if nothing has been sent of late."""
        self._heard = np.concatenate([self._heard, piece])[-_WINDOW:]
        left, likeness = (piece, 0.0) if sent is None else self._without_echo(piece, sent)
        # A call may begin with the echo, so the floor is judged from what is left.
        self._floor = min(self._floor * _RISE + 1e-12, _power(left))
        only_echo = _power(left) < _LEFT * _power(piece)
        self._echoes |= only_echo and likeness > 0.7
        if _power(left) < _STEP or (only_echo and self._floor < _STEP):
            return np.zeros_like(piece)
        if _power(left) <= _LINE * self._floor:
            return left
        if only_echo:  # recognition takes no notice of level, so a faint remainder would be heard
            return self._rng.standard_normal(len(piece), np.float32) * np.float32(self._floor**0.5)
        return left if self._echoes else piece

    def _without_echo(self, piece: Floats, sent: Floats) -> tuple[Floats, float]:
        """Sharpened, speech shows its delay better; but a faint vowel is then lost in the hiss."""
        heard = self._heard
        sharpened = _likest(np.diff(heard, prepend=heard[0]), np.diff(sent, prepend=0))
        likeness, lag = sharpened if sharpened[0] > _LIKE else max(sharpened, _likest(heard, sent))
        if likeness < _LIKE**2:
            return piece, likeness
        around = np.pad(sent, _TAPS)[lag + _TAPS // 3 :][: _WINDOW + _TAPS - 1]
        taps = np.lib.stride_tricks.sliding_window_view(around, _TAPS).astype(np.float64)
        gram = taps.T @ taps
        gram += np.eye(_TAPS) * (1e-6 * gram[0, 0] + 1e-12)
        echo = taps[-len(piece) :] @ np.linalg.solve(gram, taps.T @ heard)
        return (piece - echo).astype(np.float32), likeness


def _likest(heard: Floats, sent: Floats) -> tuple[float, int]:
    """The greatest squared correlation with a stretch of `sent`, and where that starts."""
    lags = SENT - _WINDOW
    products = np.fft.irfft(np.fft.rfft(sent) * np.fft.rfft(heard, SENT).conj())[:lags]
    energies = np.cumsum(sent**2, dtype=np.float64)
    energies = energies[_WINDOW:] - energies[:lags]
    likeness = products**2 / ((energies + 1e-7 * energies.max() + 1e-12) * (heard @ heard + 1e-12))
    return float(likeness.max()), int(likeness.argmax())


def _power(samples: Floats) -> float:
    return float(samples @ samples) / len(samples)
