"""Where things go in the report's line plots. The template draws them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

WIDTH, HEIGHT = 440, 290
LEFT, RIGHT, TOP, BOTTOM = 70, 422, 12, 244

Points = Sequence[tuple[float | None, float | None]]


def plot(
    lines: Mapping[str, Points], labels: tuple[str, str], *, x_unit: str = "%", mark: Points = ()
) -> dict[str, Any] | None:
    """Shares are shown as percentages. `mark` is the point at which the run worked."""
    kept = {name: _known(points) for name, points in lines.items()}
    every = [point for points in kept.values() for point in points] + _known(mark)
    if len(set(every)) < 2:
        return None
    xs, ys = ticks_for([x for x, _ in every], x_unit), ticks_for([y for _, y in every], "%")

    def across(x: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (x - xs[0]) / (xs[-1] - xs[0]), 1)

    def up(y: float) -> float:
        return round(BOTTOM + (TOP - BOTTOM) * (y - ys[0]) / (ys[-1] - ys[0]), 1)

    return {
        "labels": labels,
        "x_ticks": [(across(x), f"{100 * x:.4g}%" if x_unit == "%" else f"{x:g}") for x in xs],
        "y_ticks": [(up(y), f"{100 * y:.4g}%") for y in ys],
        "lines": {name: [(across(x), up(y)) for x, y in own] for name, own in kept.items()},
        "mark": [(across(x), up(y)) for x, y in _known(mark)],
    }


def _known(points: Points) -> list[tuple[float, float]]:
    return [(x, y) for x, y in points if x is not None and y is not None]


def ticks_for(values: list[float], unit: str) -> list[float]:
    low, high = min(values), max(values)
    if low == high:
        low, high = (low - 0.01, high) if unit == "%" and low > 0.5 else (low, high + 0.01)
    rough = (high - low) / 5
    step = next(
        s for n in (1, 2, 5, 10) if (s := n * 10 ** math.floor(math.log10(rough))) >= rough * 0.999
    )
    return [
        n * step for n in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    ]
