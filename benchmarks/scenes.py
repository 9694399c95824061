"""Long streams: recordings laid one after another in unbroken noise."""

from dataclasses import dataclass

import numpy as np

import sayagain
from benchmarks.corpora import Row
from sayagain.audio.resample import RATE_HZ
from sayagain.lab.labels import Judge
from sayagain.signal.endpoints import speech_in
from sayagain.signal.noise import noise_gain


@dataclass(frozen=True)
class Placed:
    row: Row
    start_s: float
    end_s: float

    def overlap_s(self, result):
        return min(self.end_s, result.end) - max(self.start_s, result.start)


def trimmed(samples):
    start_s, end_s = speech_in(samples)
    return samples[round(start_s * RATE_HZ) : round(end_s * RATE_HZ)]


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


def matched(placed, results):
    """For each recording, the result that covers most of it, if any does."""
    own = (max(results, key=place.overlap_s, default=None) for place in placed)
    return [r if r and p.overlap_s(r) > -0.2 else None for p, r in zip(placed, own, strict=True)]


def judged(recognizer, rows, own, every):
    """For each row, whether its `own` result's first choice is right, and is accepted too.

    And how many of `every` result are false commands.
    """
    judge = Judge(recognizer.grammar)
    first = [
        bool(result and result.alternatives and judge.is_right(row, result.alternatives[0]))
        for row, result in zip(rows, own, strict=True)
    ]
    right = np.array(first) & [bool(result and result.accepted) for result in own]
    return np.array(first), right, sum(result.accepted for result in every) - right.sum()
