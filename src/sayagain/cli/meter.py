"""A line at the foot of the terminal that shows the level of the sound."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import numpy as np
from rich.console import Console
from rich.live import Live
from rich.text import Text

from sayagain.arrays import Floats
from sayagain.cli.table import plain_text

_WIDTH = 24
_RANGE_DB = 60
_REDRAW_S = 0.12


class Meter:
    """Shows nothing unless the `console` is a terminal."""

    def __init__(self, console: Console) -> None:
        self._live = Live(
            console=console, auto_refresh=False, transient=True, redirect_stdout=False
        )
        self._shown = False
        self._peak = self._drawn = 0.0
        self.caption = ""

    def __enter__(self) -> Self:
        if self._live.console.is_terminal:
            self._live.start()
            self._shown = True
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """While another stream writes to the same terminal."""
        if self._shown:
            self._live.update("", refresh=True)
        yield
        self._drawn = 0.0

    def hear(self, samples: Floats) -> None:
        if not self._shown:
            return
        self._peak = max(self._peak, float(np.abs(samples).max(initial=0)))
        if time.monotonic() - self._drawn < _REDRAW_S:
            return
        level_db = max(20 * math.log10(self._peak + 1e-9), -99)
        lit = min(max(round(_WIDTH * (1 + level_db / _RANGE_DB)), 0), _WIDTH)
        bar = ("█" * lit, "red" if self._peak > 0.97 else "green"), ("·" * (_WIDTH - lit), "dim")
        line = Text.assemble(*bar, f" {level_db:3.0f} dB  ", plain_text(self.caption), no_wrap=True)
        self._live.update(line, refresh=True)
        self._peak, self._drawn = 0.0, time.monotonic()
