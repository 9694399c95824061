"""How far predictions can be trusted. Teams, not missions, are what is independent."""

import math
from collections import defaultdict

import numpy as np

from sayagain.arrays import Indices
from sayagain.teams.counts import Reals

COVERAGE = 0.9

_RESAMPLES = 1000
_Z = 1.959964  # for 95%


def correlation(a: Reals, b: Reals) -> Reals:
    """Pearson's r along the first axis; 0 where either side does not vary."""
    a, b = _standard(a), _standard(b)
    return np.asarray((a * b).mean(axis=0).clip(-1, 1))


def resampled(a: Reals, b: Reals, teams: Indices) -> Reals:
    """r in each draw of whole teams. The draws are always the same, so they can be paired."""
    a, b, random = _standard(a), _standard(b), np.random.default_rng(0)
    sums = np.stack([np.bincount(teams, own) for own in (a * 0 + 1, a, b, a * a, b * b, a * b)])
    count = sums.shape[1]
    draws = (
        np.bincount(random.integers(count, size=count), None, count) for _ in range(_RESAMPLES)
    )
    totals = np.array([sums @ draw for draw in draws])
    _, x, y, xx, yy, xy = (totals / totals[:, :1]).T
    return np.asarray((xy - x * y) / np.sqrt(np.maximum((xx - x * x) * (yy - y * y), 1e-12)))


def with_interval(a: Reals, b: Reals, teams: Indices) -> dict[str, float]:
    """r and its 95% interval: the bootstrap's, or Fisher's where few teams make that too narrow."""
    r = float(correlation(a, b))
    low, high = np.quantile(resampled(a, b, teams), [0.025, 0.975]).clip(-1, 1)
    middle, half = math.atanh(r * (1 - 1e-12)), _Z / math.sqrt(len(a) - 3)
    low, high = min(low, math.tanh(middle - half)), max(high, math.tanh(middle + half))
    return {"r": round(r, 4), "low": round(float(low), 4), "high": round(float(high), 4)}


def shuffled(scores: Reals, teams: Indices, count: int, seed: int = 0) -> Reals:
    """(missions, count). Teams of one size swap their scores, and each team's are shuffled.

    A team's scores are alike whatever it says. A free shuffle would lose that, and flatter r.
    """
    by_size: dict[int, list[Indices]] = defaultdict(list)
    for rows in np.split(np.argsort(teams, kind="stable"), np.cumsum(np.bincount(teams))[:-1]):
        by_size[len(rows)].append(rows)
    random, out = np.random.default_rng(seed), np.empty((len(scores), count))
    for block in map(np.array, by_size.values()):
        for own in out.T:
            own[block] = random.permuted(random.permutation(scores[block]), axis=1)
    return out


def margin(errors: Reals) -> float:
    """What `COVERAGE` of new errors stay within, going by held-out ones (a conformal bound)."""
    rank = min(len(errors), math.ceil(COVERAGE * (len(errors) + 1)))
    return float(np.sort(np.abs(errors))[rank - 1])


def _standard(values: Reals) -> Reals:
    spread = values.std(axis=0)
    varies = spread > 1e-12 * np.abs(values).max(axis=0)
    return np.asarray((values - values.mean(axis=0)) / np.where(varies, spread, np.inf))
