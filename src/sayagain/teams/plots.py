"""Where things go in a plot, in percent of its frame, so that it fits any width of page."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from sayagain.lab.plots import ticks_for
from sayagain.teams.missions import clock

BINS = 120

_TIME_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)

Point = tuple[float, float, float, float]
"""x, y, and the ends of y's range."""


class Axis:
    def __init__(
        self, values: Sequence[float], label: str, *, timed: bool = False, tight: bool = False
    ) -> None:
        """Unless it is `tight`, it runs from tick to tick."""
        ticks, self.label = ticks_for(list(values), ""), label
        self._low, self._high = (min(values), max(values)) if tight else (ticks[0], ticks[-1])
        if timed:
            rough = (self._high - self._low) / 5
            step = next((s for s in _TIME_STEPS_S if s >= rough), 3600 * math.ceil(rough / 3600))
            ticks = [step * (n + self._low // step) for n in range(8)]
        shown = [tick for tick in ticks if self._low <= tick <= self._high]
        self.ticks = [(self(tick), clock(tick) if timed else f"{tick:.10g}") for tick in shown]

    def __call__(self, value: float) -> float:
        return round(100 * float(value - self._low) / (self._high - self._low), 2)


def plot(
    across: Axis, label: str, series: Mapping[str, Sequence[Point]], including: Sequence[float] = ()
) -> dict[str, Any]:
    """`including` is values that the upright axis must reach."""
    values = [y for points in series.values() for _, *ys in points for y in ys]
    up = Axis([*values, *including], label)
    placed = {
        name: [(across(x), *(round(100 - up(y), 2) for y in ys)) for x, *ys in points]
        for name, points in series.items()
    }
    return {"across": across, "up": up, "series": placed}


def lanes(
    speakers: Iterable[Iterable[tuple[float, float, int]]], across: Axis
) -> list[list[float]]:
    """How much each says in each of `BINS` stretches, from 0 to 1. A turn is start, end, words."""
    rows = []
    for turns in speakers:
        rows.append(row := np.zeros(BINS))
        for *ends, count in turns:
            first, last = (min(BINS - 1, int(across(at) * BINS / 100)) for at in ends)
            row[first : last + 1] += count / (last + 1 - first)
    return list(np.sqrt(np.array(rows) / np.max(rows)).round(2).tolist())
