"""Telephone keys as pairs of tones, to the limits of ITU-T Q.24 as AT&T sets them."""

from collections import deque

import numpy as np

from sayagain.arrays import Floats

LINE_HZ = 8000
KEYS = "123A456B789C*0#D"
ROWS_HZ, COLUMNS_HZ = (697, 770, 852, 941), (1209, 1336, 1477, 1633)

_WINDOW, _HOP = 160, 40
_SIZE = 1024
_HZ = np.fft.rfftfreq(_SIZE, 1 / LINE_HZ)
_TAPER = np.kaiser(_WINDOW, 2.5).astype(np.float32)
_GROUPS = slice(*np.searchsorted(_HZ, [640, 1010])), slice(*np.searchsorted(_HZ, [1130, 1730]))
_BAND = slice(*np.searchsorted(_HZ, [200, 3400]))
_ONE_TONE = _SIZE * (_TAPER**2).sum() / _TAPER.sum() ** 2  # its whole power, over that of its peak
_OFF_TUNE = 0.025  # 1.5% must be accepted, and 3.5% refused
_TWIST_DB = -5.5, 9.5  # the low tone over the high; -4 to 8 must be accepted
_FAINTEST = (10 ** (-46 / 20) * _TAPER.sum() / 2) ** 2
_PURE = 0.8  # of the band's power is in the two tones
_HITS, _MISSES = 4, 7  # frames that start a key, and that end it
_SILENCE = 0.004  # root mean square
_LONG = 280  # the window for keys under talk
_LONG_TAPER = np.kaiser(_LONG, 2.5).astype(np.float32)
_NOMINAL = np.rint(np.array([*ROWS_HZ, *COLUMNS_HZ]) * _SIZE / LINE_HZ).astype(int)
_STANDING = 0.3  # of the power between the lowest tone and the highest
_SAME_DB = 3.0
_EARLIER, _TRUSTED = 50, 200  # frames before a clear key, and after any


def bong(rate_hz: int) -> Floats:
    """The calling-card tone: the # key, and then a dying dial tone."""
    key, rest = (np.arange(round(seconds * rate_hz)) / rate_hz for seconds in (0.06, 0.94))
    parts = _chord(key, 941, 1477), _chord(rest, 350, 440) * np.exp(-rest / 0.2)
    return np.concatenate(parts, dtype=np.float32)


def _chord(times: np.ndarray, *tones_hz: float) -> np.ndarray:
    return np.asarray(0.2 * np.sin(2 * np.pi * np.outer(tones_hz, times)).sum(axis=0))


class KeyTones:
    """Give it a stream at 8 kHz in pieces of any size.

    A telephone's tones keep their level. So just before and after a key that was clear, tones of
    that very level count too, even under louder talk.
    """

    def __init__(self) -> None:
        self._rest = np.zeros(_LONG - _HOP, np.float32)
        self._down = self._last = ""
        self._hits = self._misses = 0
        self._level_db, self._trusted = np.zeros(2, np.float32), 0
        self._unjudged = np.zeros((0, _LONG), np.float32)
        self._earlier: deque[tuple[str, Floats]] = deque(maxlen=_EARLIER)

    def hear(self, samples: Floats) -> str:
        """The keys that began in them."""
        joined, keys = np.concatenate([self._rest, samples]), ""
        count = max(0, (len(joined) - _LONG) // _HOP + 1)
        self._rest = joined[count * _HOP :]
        if not count or joined @ joined < _SILENCE**2 * _LONG:
            self._trusted -= count
            self._earlier.clear()
            self._unjudged = self._unjudged[:0]
            return "".join(self._step("") for _ in range(min(count, _MISSES)))
        frames = joined[_HOP * np.arange(count)[:, None] + np.arange(_LONG)]
        clear = _clear_keys(frames)
        if self._trusted <= 0 and not (any(clear) or self._down):
            self._last = ""
            self._unjudged = np.concatenate([self._unjudged, frames])[-_EARLIER:]
            return ""
        self._earlier.extend(zip(*_masked_keys(self._unjudged), strict=True))
        self._unjudged, (masked, levels_db) = frames[:0], _masked_keys(frames)
        for sure, key, level_db in zip(clear, masked, levels_db, strict=True):
            self._trusted -= not self._down
            self._earlier.append((key, level_db))
            if not sure or (sure == self._down and self._trusted > 0):
                keys += self._step(sure or key * (self._trusted > 0 and self._fits(level_db)))
            elif self._step(sure):
                keys += self._before(sure, level_db) + sure
        return keys

    def _before(self, sure: str, level_db: Floats) -> str:
        """The keys that a first clear one shows to have been keys too."""
        first, self._level_db, self._trusted = self._trusted <= 0, level_db, _TRUSTED
        if not first:
            return ""
        again = KeyTones()
        found = "".join(again._step(key * self._fits(own_db)) for key, own_db in self._earlier)
        return found[:-1] if again._down == sure else found

    def _fits(self, level_db: Floats) -> bool:
        return bool(np.abs(level_db - self._level_db).max() < _SAME_DB)

    def _step(self, key: str) -> str:
        self._hits, self._last = self._hits + 1 if key == self._last else 1, key
        self._misses = 0 if key == self._down else self._misses + 1
        if self._misses >= _MISSES:
            self._down = ""
        if not key or key == self._down or self._hits < _HITS:
            return ""
        self._down, self._misses = key, 0
        self._trusted = _TRUSTED * (self._trusted > 0)
        return key


def _masked_keys(frames: Floats) -> tuple[list[str], Floats]:
    """For each frame, the strongest pair if it stands out at all; and the two tones' levels."""
    spectra = np.fft.rfft(frames * _LONG_TAPER, _SIZE)
    power = spectra.real**2 + spectra.imag**2
    pairs = power[:, _NOMINAL].reshape(-1, 2, 4)
    peaks = pairs.max(axis=2)
    good = peaks.sum(axis=1) * _SIZE / _LONG > _STANDING * power[
        :, _GROUPS[0].start : _GROUPS[1].stop
    ].sum(axis=1)
    places = (pairs.argmax(axis=2) @ [4, 1]).tolist()
    return [KEYS[at] * ok for at, ok in zip(places, good.tolist(), strict=True)], 10 * np.log10(
        peaks + 1e-20
    )


def _clear_keys(frames: Floats) -> list[str]:
    """For each frame, the key that fills its middle, or nothing."""
    count, frames = len(frames), frames[:, (_LONG - _WINDOW) // 2 :][:, :_WINDOW]
    spectra = np.fft.rfft(frames * _TAPER, _SIZE)
    power = spectra.real**2 + spectra.imag**2
    good, places, peaks = np.ones(count, bool), [], []
    for group, tones_hz in zip(_GROUPS, (ROWS_HZ, COLUMNS_HZ), strict=True):
        errors = np.abs(_HZ[group][power[:, group].argmax(axis=1), None] / tones_hz - 1)
        good &= errors.min(axis=1) < _OFF_TUNE
        places.append(errors.argmin(axis=1))
        peaks.append(power[:, group].max(axis=1) + 1e-20)
    low, high = peaks
    twist_db = 10 * np.log10(low / high)
    good &= (
        (twist_db > _TWIST_DB[0]) & (twist_db < _TWIST_DB[1]) & (np.minimum(low, high) > _FAINTEST)
    )
    good &= (low + high) * _ONE_TONE > _PURE * power[:, _BAND].sum(axis=1)
    return [
        KEYS[4 * row + column] * ok for row, column, ok in zip(*places, good.tolist(), strict=True)
    ]
