"""The talk switch and the mute. A change holds from the moment in the audio when it was made."""

import time
from collections import deque
from typing import Literal

Switch = Literal["pressed", "muted"]

_MOST_WAITING = 1000


class Switches:
    """Any thread may `set` one. Live audio lags, so there the clock says when that was."""

    def __init__(self) -> None:
        self.pressed = self.muted = False
        self._waiting: deque[tuple[Switch, bool, float, float]] = deque(maxlen=_MOST_WAITING)

    def set(self, switch: Switch, on: bool, fed_s: float) -> None:
        self._waiting.append((switch, on, fed_s, time.monotonic()))

    def advance(self, at_s: float, clock: float | None) -> None:
        """Up to a moment in the stream, which was heard at `clock` if it is live."""
        while self._waiting:
            switch, on, fed_s, set_at = self._waiting[0]
            if fed_s >= at_s if clock is None else set_at > clock:
                return
            self._waiting.popleft()
            setattr(self, switch, on)

    def restart(self) -> None:
        self.advance(float("inf"), None)
