"""How a corpus's speakers are split, and how its words are run together."""

import contextlib
import zlib
from pathlib import Path

import av
import numpy as np

from sayagain.audio.resample import RATE_HZ
from sayagain.lab import corpus
from sayagain.signal.endpoints import find_activity
from sayagain.signal.spectrum import mel_power

PARTS = ("all", "tuning", "held-out")


class Row(corpus.Item):
    def samples(self):
        return self.clip().mono()


def read_corpus(folder, part="all"):
    """Half the speakers are for tuning. A corpus that names no speakers is split by file."""
    items = list(corpus.read_corpus(Path(folder)))
    speakers = sorted({item.speaker for item in items if item.speaker})

    def tuning(item):
        if item.speaker and len(speakers) < 10:  # too few for a hash to halve them
            return speakers.index(item.speaker) % 2 == 0
        return zlib.crc32((item.speaker or item.name).encode()) % 2 == 0

    return [
        Row(**vars(item) | {"text": item.text.lower()})
        for item in items
        if part == "all" or tuning(item) == (part == "tuning")
    ]


def join(recordings, pause_s=0.0, tempo=1.0):
    """Run words together, without their silences; a negative pause makes them overlap.

    Returns the samples, and the times between the words, with the first start and the last end.
    """
    margin, pause = RATE_HZ // 5, round(pause_s * RATE_HZ)
    words = [samples[find_activity(mel_power(samples)).word_samples] for samples in recordings]
    joined, ends = np.zeros(sum(len(w) + abs(pause) for w in words) + 2 * margin, "f"), [margin]
    for word in words:
        joined[ends[-1] : ends[-1] + len(word)] += word / np.abs(word).max()
        ends.append(ends[-1] + len(word) + pause)
    if tempo != 1:
        graph = av.filter.Graph()
        source = graph.add_abuffer(format="flt", sample_rate=RATE_HZ, layout="mono")
        graph.link_nodes(source, graph.add("atempo", str(tempo)), graph.add("abuffersink"))
        graph.configure()
        frame = av.AudioFrame.from_ndarray(joined[None], "flt", "mono")
        frame.sample_rate = RATE_HZ
        graph.push(frame)
        graph.push(None)
        pieces = []
        with contextlib.suppress(av.EOFError):
            while True:
                pieces.append(graph.pull().to_ndarray()[0])
        joined = np.concatenate(pieces)
    return joined / np.abs(joined).max() / 2, [end / RATE_HZ / tempo for end in ends]
