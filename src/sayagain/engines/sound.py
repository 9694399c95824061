"""A clip as every engine first hears it: one channel, its spectrum, and where the speech is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ
from sayagain.engines.ranking import Evidence, Piece
from sayagain.signal.endpoints import SHORTEST_S, Activity, Obstacle, find_activity, obstacle_in
from sayagain.signal.spectrum import FRAMES_PER_S, mel_power


@dataclass(frozen=True, eq=False)
class Sound:
    samples: Floats
    """Empty, if the sound was put together from spectra."""
    power: Floats
    """(frames, bands), of the whole clip."""
    activity: Activity

    @classmethod
    def of(cls, samples: Floats, bands: int = 80) -> "Sound":
        power = mel_power(samples, bands)
        return cls(samples, power, find_activity(power))

    @classmethod
    def of_power(cls, power: Floats) -> "Sound":
        return cls(np.empty(0, np.float32), power, find_activity(power))

    @property
    def duration_s(self) -> float:
        return len(self.samples) / RATE_HZ or len(self.power) / FRAMES_PER_S

    @cached_property
    def speech(self) -> Floats:
        """The power of the frames that are worth hearing."""
        return np.asarray(self.power[self.activity.kept])

    @property
    def word(self) -> Floats:
        """The samples between the tight endpoints."""
        return self.samples[self.activity.word_samples]

    def evidence(
        self, belief: float, pieces: tuple[Piece, ...], features: tuple[float, ...] = ()
    ) -> Evidence:
        return Evidence(
            belief=belief,
            features=features,
            pieces=pieces,
            rise_db=self.activity.rise_db,
            sound_s=len(self.activity.kept) / FRAMES_PER_S,
        )


def hear(clip: Clip, bands: int = 80) -> Sound | Obstacle:
    samples = clip.mono()
    if not samples.any():
        return "no_speech"
    if clip.duration_s < SHORTEST_S:
        return "too_short"
    sound = Sound.of(samples, bands)
    return obstacle_in(sound.activity) or sound
