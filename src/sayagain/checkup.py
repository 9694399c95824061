"""Is this machine ready? Each check gives a `Finding`, and none raises."""

import math
import time
from importlib.resources import files
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.audio.devices import Microphone
from sayagain.engines.sound import Sound
from sayagain.errors import SayAgainError
from sayagain.model.cache import cache_folder
from sayagain.recognizer import Recognizer

_EXTRAS = {
    "server": "fastapi",
    "teams": "sklearn",
    "actions": "pynput",
    "voices": "piper",
    "arrays": "pyroomacoustics",
    "cluster": "distributed",
    "homeassistant": "home_assistant_intents",
}
_CLIPPED, _MOST_CLIPPED = 0.99, 0.001  # a sample's size, and the share of samples
_FAINTEST_DB = -45.0  # of the peak, under full scale
_SPEECH_DB = 12.0  # over the background


class Finding(NamedTuple):
    check: str
    ok: bool
    detail: str


def check_model(model: str | None) -> Finding:
    examples = files("sayagain").joinpath("examples")
    try:
        recognizer = Recognizer(str(examples / "cockpit.yaml"), model=model)
        started = time.perf_counter()
        result = recognizer.recognize((examples / "heading.wav").read_bytes())
    except SayAgainError as error:
        return Finding("model", False, str(error))
    if result.slots != {"heading": 270}:
        advice = f"choose another, or delete {cache_folder()} to convert it again"
        return Finding("model", False, f"it gets the example wrong; {advice}")
    took_ms = 1000 * (time.perf_counter() - started)
    return Finding(
        "model", True, f"{recognizer.network_name} hears the example in {took_ms:.0f} ms"
    )


def check_extras() -> Finding:
    missing = ",".join(name for name, module in _EXTRAS.items() if not find_spec(module))
    advice = f'the optional rest comes with: pip install "sayagain[{missing}]"'
    return Finding("extras", True, advice if missing else "all are installed")


def check_microphone(device: str | None, seconds: float) -> list[Finding]:
    """Listens for that long, while the user speaks. Nothing is kept."""
    heard: list[Floats] = []
    try:
        with Microphone(device) as microphone:
            for chunk in microphone:
                heard.append(chunk.samples)
                if sum(map(len, heard)) >= seconds * microphone.sample_rate:
                    break
    except SayAgainError as error:
        return [Finding("microphone", False, str(error))]
    found = Finding("microphone", True, f"{microphone.name}, at {microphone.sample_rate} Hz")
    return [found, check_level(np.concatenate(heard)[:, 0], microphone.sample_rate)]


def check_level(samples: Floats, rate_hz: int) -> Finding:
    if not (peak := float(np.abs(samples - samples.mean()).max())):
        return Finding("level", False, "it gives pure silence; is it muted, or is access denied?")
    peak_db = 20 * math.log10(peak)
    activity = Sound.of(Clip.from_array(samples, rate_hz).mono()).activity
    figures = f"the peak is {peak_db:.0f} dB, and {activity.rise_db:.0f} dB over the background"
    if np.mean(np.abs(samples) > _CLIPPED) > _MOST_CLIPPED:
        return Finding("level", False, "it clips; turn the microphone down")
    if activity.rise_db < _SPEECH_DB:
        return Finding("level", False, f"{figures}; no speech stood out, so speak, or come closer")
    if peak_db < _FAINTEST_DB:
        return Finding("level", False, f"{figures}; turn the microphone up")
    return Finding("level", True, figures + "; closer would be better" * activity.noisy)
