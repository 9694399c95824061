"""Silero's speech detector.

`silero.onnx` is `silero_vad_16k_op15.onnx` of silero-vad 6.3, unchanged, under `silero.LICENSE`.
It is kept here because that package needs PyTorch. Version 6.2, which lighter packages carry,
misses most single words in loud noise.
"""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.resample import RATE_HZ

_CONTEXT = 64  # samples of the block before


class Silero:
    def __init__(self) -> None:
        self._session = _session()
        self._inputs: dict[str, Any] = {
            "input": np.zeros((1, _CONTEXT), np.float32),
            "state": np.zeros((2, 1, 128), np.float32),
            "sr": np.array(RATE_HZ, np.int64),
        }

    def __call__(self, block: Floats) -> float:
        """The probability of speech in the next 512 samples."""
        inputs = self._inputs
        inputs["input"] = np.concatenate([inputs["input"][0, -_CONTEXT:], block])[None]
        chance, inputs["state"] = self._session.run(None, inputs)
        return float(chance[0, 0])


@cache
def _session() -> Any:
    from sayagain.runtime import open_session

    return open_session(files(__package__).joinpath("silero.onnx").read_bytes(), 1)
