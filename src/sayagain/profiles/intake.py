"""From a clip to a take, or to the reason why it cannot be one."""

import hashlib
from typing import Literal

import numpy as np

from sayagain.audio.clip import Clip
from sayagain.errors import AudioError, ProfileError
from sayagain.profiles.takes import Take, label_of, to_pcm
from sayagain.signal.endpoints import SHORTEST_S, find_activity, obstacle_in
from sayagain.signal.spectrum import FRAMES_PER_S, HOP, mel_power

LONGEST_S = 15
MAX_TEXT = 300

Fault = Literal["silent", "too_short", "too_long"]

_MARGIN = 30  # frames of background that are kept at each end
_FAINTEST = 10 ** (-70 / 20)  # of full scale; what peaks lower is a muted microphone's last bits
_LEAST_RISE_DB = 5.0
_CLIPPED = 0.004  # of a word's samples, at the very top


def make_take(clip: Clip, text: str, *, speaker: str = "", source: str = "") -> Take:
    """Raises `AudioError`, whose code is a `Fault`, if the clip holds no usable speech."""
    text = checked_text(text)
    samples = clip.mono()
    if np.ptp(clip.samples, axis=1).max() < 2 * _FAINTEST:
        raise AudioError("silent", "it is silent")
    if clip.duration_s < SHORTEST_S:
        raise AudioError("too_short", "it is too short to be a word")
    activity = find_activity(mel_power(samples))
    obstacle = obstacle_in(activity)
    if obstacle == "no_speech" or (activity.rise_db < _LEAST_RISE_DB and clip.duration_s > 0.8):
        raise AudioError("silent", "it is silent, but for steady noise")
    if obstacle == "too_short":
        raise AudioError("too_short", "it is too short to be a word")
    first, stop = max(0, activity.kept[0] - _MARGIN), activity.kept[-1] + _MARGIN
    if activity.loud[-1] - activity.loud[0] > LONGEST_S * FRAMES_PER_S:
        raise AudioError("too_long", f"it has over {LONGEST_S} s of sound; give one word or phrase")
    pcm = to_pcm(samples[first * HOP : stop * HOP])
    digest = hashlib.sha256(pcm).hexdigest()[:32]
    return Take(text=text, speaker=speaker, source=source, digest=digest, pcm=pcm)


def checked_text(text: str) -> str:
    if len(text) > MAX_TEXT or not label_of(text):
        raise ProfileError(f"{text[:40]!r} is not a word or phrase of up to {MAX_TEXT} characters")
    return " ".join(text.split())


def is_clipped(clip: Clip, take: Take) -> bool:
    """Whether the tops of the waves are flat, or press against full scale."""
    levels = np.abs(clip.samples)
    peak = float(levels.max())
    top = 0.97 if peak > 0.99 else 0.999 * peak
    count = np.count_nonzero(levels >= top) / len(levels)
    return bool(count > max(16, _CLIPPED * len(take.pcm) / 2))
