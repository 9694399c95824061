"""Work that has had to wait for a thread gets less effort, so that the queue shortens."""

import time
from collections.abc import Callable
from typing import TypeVar

from sayagain.engines.effort import hurried

LIVE_S, REQUEST_S = 0.25, 2.0
"""How long a piece of a stream, and a whole clip, may wait and still get their full effort."""

_T = TypeVar("_T")


def sheddable(work: Callable[[], _T], patience_s: float) -> Callable[[], _T]:
    queued = time.monotonic()

    def timed() -> _T:
        with hurried(time.monotonic() - queued > patience_s):
            return work()

    return timed
