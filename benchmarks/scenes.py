"""Long streams: recordings laid one after another in unbroken noise."""

from dataclasses import dataclass

import numpy as np

import sayagain
from benchmarks.corpora import Row
from sayagain.audio.files import read_audio
from sayagain.audio.resample import RATE_HZ
from sayagain.signal.endpoints import find_activity
from sayagain.signal.noise import noise_gain
from sayagain.signal.spectrum import HOP, mel_power

_EDGE_DB = 35  # under the loudest frame, where a clean recording's speech starts and ends


@dataclass(frozen=True)
class Placed:
    row: Row
    start_s: float
    end_s: float

    def overlap_s(self, result):
        return min(self.end_s, result.end) - max(self.start_s, result.start)

    def is_first_choice(self, result):
        firsts = result.alternatives[:1]
        return any(self.row.is_right(first.text, first.slots) for first in firsts)


def noise_named(bench, name):
    return read_audio(bench.options.corpora / "noise" / f"{name}.flac").mono()


def trimmed(samples):
    power = mel_power(samples)
    levels, word = power.sum(axis=1), find_activity(power).word
    inside = np.flatnonzero(levels[word] > levels.max() * 10 ** (-_EDGE_DB / 10)) + word.start
    return samples[inside[0] * HOP : (inside[-1] + 1) * HOP] if len(inside) else samples


def scene(rows, noise, snr_db, gap_s, rng):
    """Each recording, without its silences, has the ratio against the noise around it."""
    clips = [trimmed(row.samples()) for row in rows]
    gap, margin = round(gap_s * RATE_HZ), RATE_HZ // 4
    size = sum(len(clip) + gap for clip in clips) + gap
    bed = np.resize(np.roll(noise, rng.integers(len(noise))), size)
    faintest = noise.std() / 3  # a recording of noise may have silent stretches
    mixed, placed, at = bed.copy(), [], gap
    for row, clip in zip(rows, clips, strict=True):
        if clip.any():
            around = bed[at - margin : at + len(clip) + margin]
            around = around if around.std() > faintest else np.full(margin, faintest)
            mixed[at : at + len(clip)] += clip / noise_gain(clip, around, snr_db)
        placed.append(Placed(row, at / RATE_HZ, (at + len(clip)) / RATE_HZ))
        at += len(clip) + gap
    return mixed / np.abs(mixed).max() / 2, placed


def results_of(listener, samples):
    return [event for event in listener.listen(samples) if isinstance(event, sayagain.Result)]


def judged(placed, results):
    """For each recording, the result that covers most of it; and the false commands."""
    own = [max(results, key=place.overlap_s, default=None) for place in placed]
    own = [r if r and p.overlap_s(r) > -0.2 else None for p, r in zip(placed, own, strict=True)]
    true = {id(r) for p, r in zip(placed, own, strict=True) if r and p.is_first_choice(r)}
    return own, [result for result in results if result.accepted and id(result) not in true]
