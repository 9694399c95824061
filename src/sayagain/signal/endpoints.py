"""Finds which frames of a whole clip may hold speech.

It errs toward keeping: a dropped "don't" changes a command, while kept noise only costs time.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.signal.spectrum import FRAMES_PER_S, HOP, mel_power

Obstacle = Literal["no_speech", "too_short", "too_long"]

SHORTEST_S = 0.1
LONGEST_S = 30  # of sound, without its pauses

_CLICK_S = 0.08  # a click, spread over the frames that see it
_CLICK_RISE_DB = 30.0  # in louder surroundings, a quiet word may show no longer than that
_STEADY_S = 0.5  # a clip any shorter may be all vowel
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
_EDGE_SHARE, _FULL_SHARE = 0.25, 0.6  # of the peak's rise in decibels: a word's ends, and its body
_BACKGROUND = 20  # frames; a clip with fewer was cut so close that its floor is speech
_FAINTEST_DB = 35  # under the loudest frame
_ONE_WORD, _NOISE_SHARE = 50, 0.15  # frames that may all be speech; the background's share of more
_MASKING_DB, _DROWNING_DB, _CLOSE_DB = 22.0, 19.0, 5.0
_STRAY = 15  # frames between a word and a weaker sound that is no part of it


@dataclass(frozen=True)
class Activity:
    """Frame numbers: those that stand out from the background, and those worth encoding."""

    loud: Indices
    kept: Indices
    levels_db: Floats
    """How far each frame is above the background."""
    groups: Floats
    """(frames, groups of bands): the smoothed power."""

    @property
    def rise_db(self) -> float:
        return float(self.levels_db.max())

    @cached_property
    def over_noise_db(self) -> float:
        """Of the loudest moment over the background, all bands together."""
        power = self.groups.sum(axis=1)
        rank = int(max(0, len(power) - _ONE_WORD) * _NOISE_SHARE)
        ratio = float(power.max()) / (float(np.partition(power, rank)[rank]) + 1e-30)
        # The quietest moment of a word that was cut close is still speech.
        closeness = min(max(2 - len(power) / _ONE_WORD, 0), 1)
        return 10 * math.log10(ratio + 1e-30) + _CLOSE_DB * closeness

    @property
    def noisy(self) -> bool:
        return self.over_noise_db < _MASKING_DB

    @property
    def very_noisy(self) -> bool:
        return self.over_noise_db < _DROWNING_DB

    @property
    def loud_s(self) -> float:
        return len(self.loud) / FRAMES_PER_S

    @property
    def clarity_db(self) -> float:
        """`rise_db`; but a clip that shows no background is taken to have been quiet."""
        return float(self._clear_db.max())

    @property
    def weights(self) -> Floats:
        """For each frame, from 0 in the background to 1 where it is surely speech."""
        shares = self._clear_db / max(self.clarity_db, 1e-3)
        return np.asarray(np.interp(shares, [0.1, _FULL_SHARE], [0, 1]), np.float32)

    @cached_property
    def word(self) -> slice:
        """Tight endpoints, without the clicks and breaths that stand apart before and after."""
        levels_db, peak_db = self._clear_db, self.clarity_db
        sounding = np.flatnonzero(levels_db >= min(_EDGE_SHARE * peak_db, peak_db))
        pulses = np.split(sounding, np.flatnonzero(np.diff(sounding) > _STRAY) + 1)
        strong_db = min(_FULL_SHARE * peak_db, peak_db)
        strong = [pulse for pulse in pulses if levels_db[pulse].max() >= strong_db]
        return slice(max(0, strong[0][0] - 2), min(len(levels_db), strong[-1][-1] + 3))

    @cached_property
    def _clear_db(self) -> Floats:
        background = np.count_nonzero(self.levels_db < _RISE_DB)
        return self.levels_db if background >= _BACKGROUND else _over(self.groups, 0.0)

    @property
    def word_samples(self) -> slice:
        word = self.word
        return slice(word.start * HOP, word.stop * HOP)


def _over(groups: Floats, floor: Floats | float) -> Floats:
    floor = np.maximum(floor, groups.max() * 10 ** (-_DEEPEST_FLOOR_DB / 10) + 1e-30)
    return np.asarray(10 * np.log10((groups / floor).mean(axis=1) + 1e-10))


def speech_in(samples: Floats) -> tuple[float, float]:
    """Where the speech of a clean recording starts and ends, in seconds."""
    power = mel_power(np.pad(samples, (0, max(0, _BACKGROUND * HOP - len(samples)))))
    levels, word = power.sum(axis=1), find_activity(power).word
    inside = np.flatnonzero(levels[word] >= levels[word].max() * 10 ** (-_FAINTEST_DB / 10))
    return int(word.start + inside[0]) / FRAMES_PER_S, int(
        word.start + inside[-1] + 1
    ) / FRAMES_PER_S


def obstacle_in(activity: Activity) -> Obstacle | None:
    """Why a clip cannot hold a command, if it cannot."""
    if activity.rise_db < _STEADY_DB and len(activity.levels_db) > _STEADY_S * FRAMES_PER_S:
        return "no_speech"
    if activity.loud_s <= _CLICK_S and activity.rise_db > _CLICK_RISE_DB:
        return "too_short"
    return "too_long" if len(activity.kept) > LONGEST_S * FRAMES_PER_S else None


def find_activity(power: Floats) -> Activity:
    """From (frames, bands) mel powers. The level of the clip has no effect."""
    frames = len(power)
    # The outermost frames hear the clip's own edges as clicks, so their neighbours stand in.
    inner = np.arange(-(_SMOOTHING // 2), frames + _SMOOTHING // 2).clip(_EDGE, frames - 1 - _EDGE)
    groups = power.reshape(frames, _GROUPS, -1).sum(axis=2)[inner]
    smooth = np.sum([groups[i : i + frames] for i in range(_SMOOTHING)], axis=0)
    rank = int(frames * _FLOOR_SHARE)
    floor = np.partition(smooth, rank, axis=0)[rank]
    rise_db = _over(smooth, floor)
    peak_db = float(rise_db.max())
    loud = np.flatnonzero(rise_db >= min(_RISE_DB, peak_db - _UNDER_PEAK_DB))
    breaks = np.flatnonzero(np.diff(loud) > _LEAD + _TAIL + _PAUSE)
    firsts, lasts = [loud[0], *loud[breaks + 1]], [*loud[breaks], loud[-1]]
    stretches = [
        np.arange(max(0, first - _LEAD), min(frames, last + _TAIL + 1))
        for first, last in zip(firsts, lasts, strict=True)
    ]
    return Activity(loud, np.concatenate(stretches), rise_db, smooth)
