import io
import itertools
import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

import sayagain
from benchmarks.scenes import trimmed
from sayagain.audio.clip import Clip

SHARED = Path(__file__).parents[2] / "shared"
EXAMPLES = Path(sayagain.__file__).parent / "examples"
COCKPIT = EXAMPLES / "cockpit.yaml"
HEADING = EXAMPLES / "heading.wav"
RATE = 16_000
CODES = {"anna": "tomato", "boris": "helicopter", "carla": "sunshine", "dmitri": "marmalade"}
"""Labels, and what is spoken for them: only examples can tell one from the other."""

pytest_plugins = ["tests.live"]
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real recordings are not here")


@cache
def _voice():
    name = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    config = hf_hub_download("rhasspy/piper-voices", f"{name}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", name), config)


@cache
def say(text, slowness=1.0):
    """Synthesised speech at 16 kHz with a quarter second of silence around it; always the same."""
    config = SynthesisConfig(noise_scale=0, noise_w_scale=0, length_scale=slowness)
    chunks = list(_voice().synthesize(text, config))
    samples = np.concatenate([chunk.audio_float_array for chunk in chunks]) * 0.7
    return np.pad(Clip.from_array(samples, chunks[0].sample_rate).samples[0], RATE // 4)


def hear(recognizer, text, **options):
    return recognizer.recognize(say(text), sample_rate=RATE, **options)


def stream(*parts, noise=0.001):
    """Texts without their silences, and pauses in seconds, in faint hiss."""
    pieces = [trimmed(say(p)) if isinstance(p, str) else np.zeros(round(p * RATE)) for p in parts]
    joined = np.concatenate(pieces)
    return (joined + np.random.default_rng(0).normal(0, noise, len(joined))).astype("f")


def takes_of(text):
    """Three takes, none of which is what `say` gives by default."""
    return [say(text, slowness) for slowness in (0.85, 1.1, 1.25)]


def wav(samples, rate=RATE):
    """The bytes of a file, from (samples,) or (samples, channels)."""
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format="WAV")
    return file.getvalue()


def run_cli(*arguments, **options):
    command = [sys.executable, "-m", "sayagain", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, timeout=300, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr[-1500:]
    return done


@pytest.fixture(scope="session")
def network():
    return sayagain.load_network("tiny.en")


@pytest.fixture(scope="session")
def cockpit(network):
    return sayagain.Recognizer(COCKPIT, model=network)


@pytest.fixture(scope="session")
def _enrolled(network, tmp_path_factory):
    path = tmp_path_factory.mktemp("profiles") / "codes.profile"
    recordings = {label: takes_of(spoken) for label, spoken in CODES.items()}
    sayagain.enroll(path, recordings, sample_rate=RATE, model=network)
    return path


@pytest.fixture
def profile(_enrolled, tmp_path):
    """A profile of `CODES`, for the test to change."""
    return sayagain.Profile(shutil.copy(_enrolled, tmp_path))


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes, and returns the path."""
    numbers = itertools.count()

    def write(content, name=None):
        path = tmp_path / (name or f"grammar{next(numbers)}.yaml")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def grammar_of(write):
    """A grammar file with one intent, `Do`, that has the given sentences."""

    def grammar_of(*sentences, **top):
        intents = {"Do": {"data": [{"sentences": sentences}]}}
        return write(json.dumps({"intents": intents, **top}, ensure_ascii=False))

    return grammar_of
