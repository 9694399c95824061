"""Finds the nearest talker in a clip, where other voices or loud noise fill the rest."""

from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.runtime import open_session
from sayagain.signal.spectrum import FRAMES_PER_S

_RANGE = 6.0  # bels
_SUREST, _LENIENCE = 5.0, 1.0  # of a frame's log odds; dropping speech is worse than keeping noise
_PHRASE = 400.0  # summed log odds that make a further stretch the talker's too
_MARGIN = 20  # frames
_LEAST_GAIN = 0.2  # of amplitude; a harder mask distorts more than it cleans


class Foreground(NamedTuple):
    frames: Indices
    masked: Floats
    """Their power, turned down in the bands where something else is louder."""
    presence: float
    """The mean probability that the talker speaks in them."""
    left_out_s: float
    """How long the talker is expected to speak in all other frames."""


def find_foreground(power: Floats) -> Foreground:
    """From (frames, 80) mel powers."""
    (outputs,) = _finder().run(None, {"levels": levels_of(power)[None]})
    odds = outputs[0].T[(np.arange(len(power)) // 2).clip(max=outputs.shape[2] - 1)]
    gains = odds[:, 0].clip(-_SUREST, _SUREST) + _LENIENCE
    kept = np.zeros(len(power), bool)
    while True:
        sums = np.append(0, gains.cumsum())
        stop = int((sums - np.minimum.accumulate(sums)).argmax())
        start = int(sums[: stop + 1].argmin())
        if sums[stop] - sums[start] <= _PHRASE * kept.any():
            break
        kept[max(0, start - _MARGIN) : stop + _MARGIN] = True
        gains[start:stop] = -_SUREST
    kept |= not kept.any()
    chances = 1 / (1 + np.exp(-odds.clip(-20, 20)))
    return Foreground(
        frames=np.flatnonzero(kept),
        masked=power[kept] * (_LEAST_GAIN + (1 - _LEAST_GAIN) * chances[kept, 1:]) ** 2,
        presence=float(chances[kept, 0].mean()),
        left_out_s=float(chances[~kept, 0].sum()) / FRAMES_PER_S,
    )


@cache
def _finder() -> Any:
    return open_session(files("sayagain.signal").joinpath("foreground.onnx").read_bytes(), 1)


def levels_of(power: Floats) -> Floats:
    """(2 x bands, frames): log power against the loudest cell, and against each band's usual."""
    logs = np.log10(power / (power.max() + np.float32(1e-30)) + np.float32(10**-_RANGE))
    return np.concatenate([logs / 2 + 1.5, logs - np.median(logs, axis=0)], axis=1).T
