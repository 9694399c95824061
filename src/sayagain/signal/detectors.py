"""Whether someone is speaking in each 32 ms block of a stream."""

import math
from collections import deque
from collections.abc import Iterator
from typing import Literal

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.resample import RATE_HZ
from sayagain.signal.silero import Silero

BLOCK = 512
BLOCKS_PER_S = RATE_HZ / BLOCK
WARM_UP = 32
"""Blocks that `Lamel` wants at once to begin with, in case the first of them are speech."""

Endpoints = Literal["neural", "lamel"]
DEFAULT_ENDPOINTS: Endpoints = "neural"

_TAPER = np.hanning(BLOCK + 1)[:-1].astype(np.float32)
_EDGES = np.array([100, 300, 600, 1000, 1600, 2400, 3400, 5000, 7500]) * BLOCK // RATE_HZ
_HISTORY = 96  # blocks from which the background is judged
_REFRESH = 8  # blocks between judgements
_FLOOR_SHARE = 0.25
_DEEPEST_FLOOR = 10 ** (-45 / 10)  # of the recent peak
_START_DB, _END_DB = 8.0, 5.0  # Lamel's K2 and K3
_GATE_DB = 4.0  # the network is woken at this rise, and speech must keep to `_HOLD_DB`
_HOLD_DB = 2.5
_AWAKE = 16  # blocks for which the network runs on
_RUN_UP = 6  # earlier blocks that it hears on waking
_HEARD_LEVEL = 0.015
# In log odds: what speech needs in a quiet place, and where the background sounds like speech.
_ON, _SURE = -0.5, 1.8
_OVER_USUAL = 2.0
_STICKING = 0.8  # less is needed to go on
_STRIKING_DB, _BENEFIT = 12.0, 1.0  # so loud a sound gets so much benefit of the doubt
_ASLEEP = -5.0
_FAINT = (
    0.4  # of the energy of the voice that was just heard; a fainter sound must be surely speech
)
_FADING, _REMEMBERED = 0.993, 50  # of that voice is left in the next block, for so many blocks


class Lamel:
    """A reconstruction of Lamel, Rabiner, Rosenberg and Wilpon's pulses of equalised energy.

    Each of eight bands has its own background level, so that a rotor hides nothing above it.
    """

    def __init__(self) -> None:
        self._history = np.zeros((_HISTORY, len(_EDGES) - 1), np.float32)
        self._count = 0
        self._inverse_floor = np.zeros(len(_EDGES) - 1, np.float32)
        self._level = 0.0
        """The background's root mean square."""
        self._speaking = False

    def judge(self, blocks: Floats) -> Iterator[bool]:
        """For each of (blocks, samples), in turn."""
        for block, rise_db in zip(blocks, self._rises_db(blocks), strict=True):
            self._speaking = self._decide(block, rise_db)
            yield self._speaking

    def _decide(self, block: Floats, rise_db: float) -> bool:
        return rise_db > (_END_DB if self._speaking else _START_DB)

    def _rises_db(self, blocks: Floats) -> Iterator[float]:
        spectrum = np.fft.rfft(blocks * _TAPER)
        bands = np.add.reduceat(spectrum.real**2 + spectrum.imag**2, _EDGES, axis=1)[:, :-1]
        if not self._count:
            self._history[:] = np.resize(bands[:WARM_UP], self._history.shape)
        for powers in bands:
            self._history[self._count % _HISTORY] = powers
            if self._count % _REFRESH == 0:
                rank = int(_HISTORY * _FLOOR_SHARE)
                floor = np.partition(self._history, rank, axis=0)[rank]
                floor = np.maximum(floor, self._history.max() * _DEEPEST_FLOOR + 1e-9)
                self._inverse_floor = 1 / (floor * len(floor))
                self._level = math.sqrt(float(floor.sum()) * 16 / 3) / BLOCK
            self._count += 1
            yield 10 * math.log10(float(powers @ self._inverse_floor) + 1e-10)


class Neural(Lamel):
    """Silero's small network, which runs only when the energy rises."""

    def __init__(self) -> None:
        super().__init__()
        self._network = Silero()
        self._unheard: deque[Floats] = deque(maxlen=_RUN_UP + 1)
        self._awake = self._since = 0
        self._peak = self._voice = 0.0
        self._odds = deque([_ASLEEP], _HISTORY * 2)

    def _decide(self, block: Floats, rise_db: float) -> bool:
        self._unheard.append(block)
        self._since += 1
        self._voice *= _FADING * (self._since < _REMEMBERED)
        if rise_db > _GATE_DB or self._speaking:
            self._awake = _AWAKE
        if not self._awake:
            self._odds.append(_ASLEEP)
            return False
        self._awake -= 1
        while self._unheard:
            # The network minds the level, so it hears every background equally loud.
            block = self._unheard.popleft()
            self._peak = max(0.99 * self._peak, float(np.abs(block).max()), 1e-6)
            chance = self._network(block / max(self._peak, self._level / _HEARD_LEVEL))
        odds = math.log((chance + 1e-6) / (1.000001 - chance))
        self._odds.append(odds)
        usual = sorted(self._odds)[len(self._odds) // 4]
        needed = min(max(_ON, usual + _OVER_USUAL), _SURE)
        energy = float(block @ block)
        if energy < _FAINT * self._voice:
            needed = _SURE
        elif rise_db > _STRIKING_DB:
            needed -= _BENEFIT
        speaking = odds > needed - _STICKING * self._speaking and rise_db > _HOLD_DB
        if odds > _SURE:
            self._voice, self._since = max(self._voice, energy), 0
        return speaking


def make_detector(name: Endpoints) -> Lamel:
    return {"neural": Neural, "lamel": Lamel}[name]()
