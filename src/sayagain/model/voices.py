"""Speech synthesised by Piper."""

import hashlib
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from sayagain.audio.clip import Clip
from sayagain.errors import ModelError
from sayagain.extras import extra
from sayagain.model.cache import cache_folder
from sayagain.writing import written

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium")
"""Both were trained on recordings in the public domain."""

_SHELF = "rhasspy/piper-voices"


def speak(text: str, voice: str = VOICES[0], slowness: float = 1.0) -> Clip:
    """Always the same. `voice` is one of Piper's names, or its `.onnx` file."""
    config = extra("piper", "voices").SynthesisConfig(
        noise_scale=0, noise_w_scale=0, length_scale=slowness
    )
    loaded = _load(voice)
    chunks = [chunk.audio_float_array for chunk in loaded.synthesize(text, config)]
    return Clip.from_array(0.7 * np.concatenate([np.zeros(99), *chunks]), loaded.config.sample_rate)


def synthesised(text: str, voice: str = VOICES[0], slowness: float = 1.0) -> Path:
    """The same as a WAV file, which is kept in the cache."""
    name = hashlib.sha256(repr((text, voice, slowness)).encode()).hexdigest()[:32]
    path = cache_folder("speech") / f"{name}.wav"
    if not path.exists():
        clip = speak(text, voice, slowness)
        with written(path, ModelError) as file:
            file.write(clip.wav())
    return path


@cache
def _load(voice: str) -> Any:
    from huggingface_hub import hf_hub_download

    from sayagain.model.hub import reach

    files = [voice, f"{voice}.json"]
    try:
        if found := re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", voice):
            name = f"{found[2]}/{found[1]}/{found[3]}/{found[4]}/{voice}.onnx"
            files = [str(cache_folder("voices") / f"{name}{end}") for end in ("", ".json")]
            for file, end in zip(files, ("", ".json"), strict=True):
                if not os.path.exists(file):
                    reach(_SHELF)
                    hf_hub_download(_SHELF, f"{name}{end}", local_dir=cache_folder("voices"))
        return extra("piper", "voices").PiperVoice.load(*files)
    except Exception as error:  # the hub and the runtime raise their own kinds
        raise ModelError(
            f"cannot load the voice '{voice}' ({str(error).partition(chr(10))[0]}); give a name "
            f"such as {VOICES[0]}, which needs the internet once, or a Piper .onnx file"
        ) from error
