"""A few constants that stand for the rest of Whisper's 30-second window.

Whisper learnt on windows padded with silence, and its attention leans on the padding: without
it, single words are often misheard. But the padding's keys and values hardly depend on what was
said. So we run the published encoder once, on one synthesised word and 29 seconds of silence, and
cluster each head's keys over the silent part. A cluster's mean key and value, with the log of its
size added to its score, draws nearly the attention that its members would.
"""

from importlib.resources import files

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.files import read_audio
from sayagain.model.checkpoint import Checkpoint
from sayagain.model.features import MAX_FRAMES, log_mel
from sayagain.model.graphs import Memory, build_encoder
from sayagain.runtime import open_session
from sayagain.signal.spectrum import mel_power

_FIRST_SILENT = 65  # position, 1.3 s into the window
_ROUNDS = 10


def entries(checkpoint: Checkpoint) -> int:
    """For each head. Tiny gains nothing from more; with 8, base loses its place in a sentence."""
    return 8 if checkpoint.kind.startswith("tiny") else 48


def remember_silence(checkpoint: Checkpoint) -> dict[str, Memory]:
    """A memory for every attention over the audio, by the names that `build_encoder` uses."""
    word = read_audio(files(__package__).joinpath("word.flac").read_bytes())
    mel = log_mel(mel_power(word.mono(), checkpoint.bands), MAX_FRAMES)
    session = open_session(build_encoder(checkpoint, None, quantised=False), threads=1)
    names = [output.name for output in session.get_outputs()]
    states = dict(zip(names, session.run(names, {"mel": mel}), strict=True))
    memories = {}
    for layer in {name.partition(".")[0] for name in names}:
        keys, values = (states[f"{layer}.{part}"][:, _FIRST_SILENT:] for part in ("keys", "values"))
        heads = (_cluster(*head, entries(checkpoint)) for head in zip(keys, values, strict=True))
        memories[layer] = Memory(*map(np.stack, zip(*heads, strict=True)))
    return memories


def _cluster(keys: Floats, values: Floats, count: int) -> Memory:
    """K-means on one head's keys, started from the farthest points so that rare ones survive."""
    centres = keys[:1]
    while len(centres) < count:
        centres = np.vstack([centres, keys[_distances(keys, centres).min(axis=1).argmax()]])
    for _ in range(_ROUNDS):
        members = np.eye(count, dtype=np.float32)[_distances(keys, centres).argmin(axis=1)]
        counts = members.sum(axis=0).clip(1e-6)
        shares = (members / counts).T
        centres = shares @ keys
    return Memory(centres, shares @ values, np.log(counts)[None])


def _distances(points: Floats, centres: Floats) -> Floats:
    return np.asarray(((points[:, None] - centres) ** 2).sum(axis=2))
