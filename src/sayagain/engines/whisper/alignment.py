"""When each token was said, from where the decoder's alignment heads looked."""

from collections.abc import Sequence

import numpy as np

from sayagain.arrays import Floats
from sayagain.model.features import FRAMES_PER_POSITION
from sayagain.signal.endpoints import Activity
from sayagain.signal.spectrum import FRAMES_PER_S

_HEEDED = 0.3  # of a token's strongest attention; what is weaker is background
_REACH = 25  # frames by which the ends may move out to where the sound begins and ends
_NEARLY_AS_LOUD_DB = 12.0


def locate(heeded: Sequence[Floats], activity: Activity, end_s: float) -> list[tuple[float, float]]:
    """Start and end of each token in seconds. The spans are in order and do not overlap."""
    attention = np.array(heeded)
    strong = np.where(attention > _HEEDED * attention.max(axis=1, keepdims=True), attention, 0)
    mass = strong.cumsum(axis=1)
    quantiles = [(mass >= share * mass[:, -1:]).argmax(axis=1) for share in (0.1, 0.9)]
    starts, ends = activity.kept[np.array(quantiles) * FRAMES_PER_POSITION]
    starts = np.maximum.accumulate(starts)
    ends = np.maximum(np.minimum(ends, np.append(starts[1:], ends[-1])), starts)
    before, after = activity.loud - starts[0], activity.loud - ends[-1]
    starts[0] += before[before >= -_REACH].min(initial=0)
    ends[-1] += after[after <= _REACH].max(initial=0) + 1
    return [
        (min(start / FRAMES_PER_S, end_s), min(end / FRAMES_PER_S, end_s))
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
    ]


def unexplained_s(activity: Activity, start_s: float, end_s: float) -> float:
    """How much sound outside a span is nearly as loud as the loudest inside it."""
    first, stop = int(start_s * FRAMES_PER_S), int(end_s * FRAMES_PER_S) + 1
    levels = activity.levels_db
    rivals = levels > levels[first:stop].max(initial=0) - _NEARLY_AS_LOUD_DB
    return int(rivals[:first].sum() + rivals[stop:].sum()) / FRAMES_PER_S
