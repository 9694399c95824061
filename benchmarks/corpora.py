"""Labelled recordings: a folder with a `manifest.csv`, and how its speakers are split."""

import contextlib
import csv
import json
import zlib
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from sayagain.audio.clip import Clip
from sayagain.audio.files import read_audio
from sayagain.audio.resample import RATE_HZ
from sayagain.signal.endpoints import find_activity
from sayagain.signal.spectrum import mel_power

PARTS = ("all", "tuning", "held-out")


@dataclass(frozen=True, eq=False)
class Row:
    path: Path
    speaker: str
    text: str
    slots: dict | None
    tuning: bool
    """Whether the product's settings may be fitted on this row."""

    def samples(self):
        return read_audio(self.path).mono()

    def is_right(self, text, slots):
        """Exactly the labelled slots or, where there are none, the labelled text."""
        return slots == self.slots if self.slots else bool(text) and text.lower() == self.text


def read_corpus(folder, part="all"):
    """Half the speakers are for tuning. A corpus that names no speakers is split by file."""
    with (Path(folder) / "manifest.csv").open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.DictReader(file))
    speakers = sorted({line["speaker"] for line in lines if line.get("speaker")})
    rows = []
    for line in lines:
        speaker = line.get("speaker", "")
        if speaker and len(speakers) < 10:  # too few for a hash to halve them
            tuning = speakers.index(speaker) % 2 == 0
        else:
            tuning = zlib.crc32((speaker or line["path"]).encode()) % 2 == 0
        slots = json.loads(line["slots"]) if line.get("slots") else None
        text = line.get("text", "").lower()
        rows.append(Row(Path(folder) / line["path"], speaker, text, slots, tuning))
    return [row for row in rows if part == "all" or row.tuning == (part == "tuning")]


def telephone(samples):
    """300 to 3,300 Hz, 8 kHz and mu-law, then back to 16 kHz."""
    samples = np.pad(samples, (0, len(samples) % 2))
    spectrum = np.fft.rfft(samples)
    hz = np.fft.rfftfreq(len(samples), 1 / RATE_HZ)
    narrow = np.fft.irfft(spectrum * ((hz >= 300) & (hz <= 3300)))[::2]
    narrow *= 0.5 / (np.abs(narrow).max() or 1)
    codes = np.rint(127 * np.log1p(255 * np.abs(narrow)) / np.log(256))
    heard = np.sign(narrow) * (256 ** (codes / 127) - 1) / 255
    return Clip.from_array(heard, RATE_HZ // 2).samples[0]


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
