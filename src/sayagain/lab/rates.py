"""Shares with their uncertainty, and the arithmetic of the papers' measures."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_Z = 1.959964  # for 95%


class Rate(NamedTuple):
    hits: int
    total: int

    @property
    def share(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        hits, total = self
        if not total:
            return 0.0, 1.0
        middle = hits + _Z**2 / 2
        half = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4)
        return max(0.0, (middle - half) / (total + _Z**2)), min(
            1.0, (middle + half) / (total + _Z**2)
        )

    def to_dict(self) -> dict[str, Any]:
        low, high = (round(end, 5) for end in self.interval)
        return {
            "count": self.hits,
            "total": self.total,
            "rate": self.share,
            "low": low,
            "high": high,
        }


def percent(share: float | None) -> str:
    """Never 100% or 0% unless it is."""
    if share is None:
        return "-"
    places = next((n for n in (1, 2, 3) if round(100 * share, n) not in (0, 100)), 0)
    return f"{share:.{places}%}"


def described(rate: Mapping[str, Any]) -> str:
    """From `Rate.to_dict`."""
    if not rate["total"]:
        return "-"
    interval = f"{percent(rate['low'])} to {percent(rate['high'])}"
    return f"{percent(rate['rate'])} ({rate['count']:,} of {rate['total']:,}; {interval})"


def overhead(ranks: Mapping[int, int], listed: int) -> float | None:
    """Power's extra turns for each command. Rank 0 is none of the `listed`, and costs them all."""
    extra = sum((rank - 1 if rank else listed) * count for rank, count in ranks.items())
    return extra / sum(ranks.values()) if sum(ranks.values()) else None


def calibration_error(
    confidences: ArrayLike, right: ArrayLike, counts: ArrayLike = 1, bins: int = 10
) -> float:
    """The expected gap between confidence and accuracy, over bins of equal width."""
    shares = np.asarray(confidences, float)
    weights = np.broadcast_to(np.asarray(counts, float), shares.shape)
    index = np.minimum((shares * bins).astype(int), bins - 1)
    gaps = np.bincount(index, (shares - np.asarray(right, float)) * weights)
    return float(np.abs(gaps).sum() / (weights.sum() or 1))


def paired_p(gained: int, lost: int) -> float:
    """McNemar's exact test: the chance of a split so uneven, were the two runs equally good."""
    total = gained + lost
    whole = math.lgamma(total + 1) - total * math.log(2)
    tail = (
        whole - math.lgamma(k + 1) - math.lgamma(total - k + 1)
        for k in range(min(gained, lost) + 1)
    )
    return min(1.0, 2 * sum(map(math.exp, tail)))
