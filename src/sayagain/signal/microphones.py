"""What to do with audio that has several channels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ
from sayagain.errors import AudioError, OptionError
from sayagain.extras import extra
from sayagain.signal import beams

Method = Literal["adaptive", "sum", "delay", "ica", "vote"]

MAX_MICROPHONES = 16
MAX_SECONDS = 480
"""Of all channels together. Past either limit, the channels are summed."""

_SOUND_M_PER_S = 343.0
_WIDEST_M = 2.0  # delays must be short beside a frame


@dataclass(frozen=True)
class Array:
    """Several microphones, and how to use them.

    Args:
        method: `adaptive` cancels other talkers; `sum` adds the channels; `delay` is delay-and-sum;
            `ica` separates two sources; `vote` recognises each channel and counts.
        channel: Use only this one, counted from 1.
        microphones, talker: Places in metres, for `delay`. Without them, delays are estimated.
        nbest: In a vote, later voters only choose among so many of the first one's alternatives.
    """

    method: Method = "adaptive"
    channel: int | None = None
    microphones: Sequence[Sequence[float]] | None = None
    talker: Sequence[float] | None = None
    nbest: int | None = None

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise OptionError(f"the array's method must be one of {', '.join(get_args(Method))}")
        if any(number is not None and number < 1 for number in (self.channel, self.nbest)):
            raise OptionError("channel and nbest are counted from 1")
        if self.method == "ica":
            extra("pyroomacoustics", "arrays")
        if self._delays_s() is not None and self.method != "delay":
            raise OptionError("only the method 'delay' uses the places of microphones and talker")

    def combine(self, clip: Clip) -> Clip:
        """Channels that are left are summed by the engine, unless it is a vote."""
        if self.channel:
            return clip.channel(self.channel)
        samples, delays_s = clip.samples, self._delays_s()
        if delays_s is not None and len(delays_s) != len(samples):
            counts = f"{len(samples)} channels, but the array has {len(delays_s)} microphones"
            raise AudioError("unsupported", f"the audio has {counts}")
        if (
            self.method in ("sum", "vote")
            or not 1 < len(samples) <= MAX_MICROPHONES
            or samples.size > MAX_SECONDS * RATE_HZ
            or _is_one_signal(samples)
        ):
            return clip
        if self.method == "delay":
            return Clip(beams.delay_and_sum(samples, delays_s)[None])
        return Clip((beams.separate if self.method == "ica" else beams.adaptive)(samples)[None])

    def _delays_s(self) -> Floats | None:
        if self.microphones is None and self.talker is None:
            return None
        try:
            places = np.array(
                [self.talker, *(() if self.microphones is None else self.microphones)]
            )
            distances_m = np.linalg.norm(places[1:] - places[0], axis=1)
            if np.ptp(distances_m) < _WIDEST_M:
                return np.asarray((distances_m - distances_m.mean()) / _SOUND_M_PER_S)
        except (TypeError, ValueError):
            pass
        raise OptionError(
            "give the talker's place and each microphone's, all with the same coordinates, in "
            f"metres; the microphones must be within {_WIDEST_M:g} m of each other"
        )


def _is_one_signal(samples: Floats) -> bool:
    """Whether the channels are copies, but for their gains and offsets."""
    some = samples[:, :: 1 + samples.shape[1] // 2000].astype(np.float64)
    some -= some.mean(axis=1, keepdims=True)
    *others, main = np.linalg.eigvalsh(np.einsum("an,bn->ab", some, some))
    return bool(sum(others) <= 1e-5 * main)
