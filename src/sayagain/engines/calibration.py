"""From features of a first choice to the probability that it was said.

Each fit is a network of one hidden layer, made by a script in `training`.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Calibration:
    """Features are clipped to the range that the fit saw, so nothing is extrapolated."""

    lowest: NDArray[np.float64]
    highest: NDArray[np.float64]
    hidden: NDArray[np.float64]
    hidden_bias: NDArray[np.float64]
    output: NDArray[np.float64]
    output_bias: NDArray[np.float64]

    def probability(self, features: Sequence[float]) -> float:
        clipped = np.minimum(np.maximum(features, self.lowest), self.highest)
        hidden = np.tanh(clipped @ self.hidden + self.hidden_bias)
        return 1 / (1 + math.exp(-float(hidden @ self.output + self.output_bias)))


@cache
def calibration(name: str) -> Calibration:
    stored = json.loads(files("sayagain").joinpath(f"calibration/{name}.json").read_bytes())
    return Calibration(**{key: np.array(value) for key, value in stored.items()})


def fitted_kind(kind: str) -> str:
    """The kind of Whisper whose fits serve a kind: those larger than `small` borrow from it."""
    size, dot, language = kind.partition(".")
    return (size if size in ("tiny", "base") else "small") + dot + language
