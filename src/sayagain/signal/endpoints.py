"""Finds which frames of a whole clip may hold speech.

It errs toward keeping: a dropped "don't" changes a command, while kept noise only costs time.
"""

from dataclasses import dataclass

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.signal.spectrum import FRAMES_PER_S

_GROUPS = 8  # of mel bands; each has its own noise floor, so a hum hides nothing above it
_SMOOTHING = 5  # frames
_EDGE = 2
_FLOOR_SHARE = 0.1  # of the frames lie under the noise floor
_DEEPEST_FLOOR_DB = 50  # under the peak
_RISE_DB = 6.0  # over the floor, for a frame to count as sound
_UNDER_PEAK_DB = 12.0  # in loud noise, frames this near the peak count too
_STEADY_DB = 3.0  # a clip that never rises this far is steady noise
_LEAD, _TAIL = 10, 15  # frames kept before and after sound, for weak consonants
_PAUSE = 30  # frames beyond those margins; a longer pause is cut out


@dataclass(frozen=True)
class Activity:
    """Frame numbers: those that stand out from the background, and those worth encoding."""

    loud: Indices
    kept: Indices
    levels_db: Floats
    """How far each frame is above the background."""

    @property
    def rise_db(self) -> float:
        return float(self.levels_db.max())

    @property
    def loud_s(self) -> float:
        return len(self.loud) / FRAMES_PER_S

    @property
    def steady(self) -> bool:
        return self.rise_db < _STEADY_DB


def find_activity(power: Floats) -> Activity:
    """From (frames, bands) mel powers. The level of the clip has no effect."""
    frames = len(power)
    # The outermost frames hear the clip's own edges as clicks, so their neighbours stand in.
    inner = np.arange(-(_SMOOTHING // 2), frames + _SMOOTHING // 2).clip(_EDGE, frames - 1 - _EDGE)
    groups = power.reshape(frames, _GROUPS, -1).sum(axis=2)[inner]
    smooth = np.sum([groups[i : i + frames] for i in range(_SMOOTHING)], axis=0)
    rank = int(frames * _FLOOR_SHARE)
    floor = np.partition(smooth, rank, axis=0)[rank]
    floor = np.maximum(floor, smooth.max() * 10 ** (-_DEEPEST_FLOOR_DB / 10) + 1e-30)
    rise_db = 10 * np.log10((smooth / floor).mean(axis=1) + 1e-10)
    peak_db = float(rise_db.max())
    loud = np.flatnonzero(rise_db >= min(_RISE_DB, peak_db - _UNDER_PEAK_DB))
    breaks = np.flatnonzero(np.diff(loud) > _LEAD + _TAIL + _PAUSE)
    firsts, lasts = [loud[0], *loud[breaks + 1]], [*loud[breaks], loud[-1]]
    stretches = [
        np.arange(max(0, first - _LEAD), min(frames, last + _TAIL + 1))
        for first, last in zip(firsts, lasts, strict=True)
    ]
    return Activity(loud, np.concatenate(stretches), rise_db)
