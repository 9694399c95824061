"""A profile's examples, ready to be compared with an utterance."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.engines.examples.frames import Framer, Frames, unit
from sayagain.engines.matching import WORST, Matching, Spot
from sayagain.profiles.takes import Takes
from sayagain.signal.warping import Bank, Chain, Costs, Warp, product

_CHANCE = 0.17  # the cosine of frames that have only speech in common; a gain is the excess
_COSTS = Costs(stay=0.1, skip=0.03)
_PEAKS_SHARE = 0.36, 0.74  # of the cosine, in quiet and in noise; the rest is the network's
_NATS = 90.0, 250.0
_COLUMN_WEIGHT = 0.7
_DIMENSIONS, _COARSE_DIMENSIONS = 128, 46  # that are kept of the network's
_SHRINKAGE = 2.0  # mean variances that are added to each, before whitening
_SAMPLED_TAKES = 200
_TRUSTED = (-7.5, -3.5), (0.0, 1.0)  # by the network's fit to a word's takes
_FEW_TAKES = 40  # more are first compared coarsely, to choose the ones worth comparing
_POOLED = 3  # frames in a coarse one
_NEAREST_WORDS, _NEAREST_TAKES = 6, 4
_FRAMES_FOR_A_WORD = 5  # in a sentence, one more word is compared for each so many frames
_WINDOW = 5  # frames; about one speech sound


class Voice:
    """The network's vectors are centred and whitened on this speaker's own takes."""

    def __init__(self, takes: Takes, framer: Framer) -> None:
        self.labels = takes.labels
        self.counts = [len(own) for own in takes.by_label.values()]
        self.owners = np.repeat(np.arange(len(self.labels)), self.counts)
        self.bounds: list[int] = np.cumsum([0, *self.counts]).tolist()
        some = list(takes)[:: 1 + len(takes) // _SAMPLED_TAKES]
        sample = np.vstack([framer.others, *(framer.example(take).frames.heard for take in some)])
        self._centre, self._whitener = _whitening(sample)
        self._chains, fits = [], []
        for frames, fit in map(framer.example, takes):
            weights = np.asarray(_COLUMN_WEIGHT * (0.3 + 0.7 * frames.weights), np.float32)
            self._chains.append(Chain(np.ascontiguousarray(self._vectors(frames).T), weights))
            fits.append(fit)
        self._peaks = frames.peaks.shape[1]
        own = np.array([sorted(f)[len(f) // 2] for f in np.split(fits, self.bounds[1:-1])])
        # Among words of another language, one that the network seems to hear is a coincidence.
        self.trust: list[float] = np.interp(
            own.clip(max=0.4 * own + 0.6 * own.mean()), *_TRUSTED
        ).tolist()
        """For each label, from 1 if it is what is spoken, to 0 if it is only a name for it."""
        self.typical = cache(self._typical)

    def compare(
        self,
        frames: Frames,
        *,
        among: Collection[int] = (),
        needed: Collection[int] = (),
        parts: bool = False,
    ) -> Comparison:
        """With the nearest words, the nearest `among` some, and the `needed` ones.

        With `parts`, also with the words that are nearest to any part of the utterance.
        """
        frames = frames.padded()
        rows = self._shared(self._vectors(frames), frames.noise)
        if len(self._chains) <= _FEW_TAKES:
            return self._compare(frames, rows, np.arange(len(self._chains)), self._all)
        bank = self._coarse
        coarse = _warp(bank, _pool(rows[:, : len(bank.vectors)]), _pool(frames.weights))
        scores = coarse.best / bank.masses if parts else coarse.scores
        whole = np.argsort(-np.maximum.reduceat(coarse.scores, self.bounds[:-1])).tolist()
        labels = {*whole[:_NEAREST_WORDS], *needed}
        labels.update([label for label in whole if label in among][:_NEAREST_WORDS])
        if parts:
            anywhere = np.argsort(-np.maximum.reduceat(scores, self.bounds[:-1]))
            labels.update(anywhere[: len(frames.weights) // _FRAMES_FOR_A_WORD].tolist())
        spans = (self.bounds[label : label + 2] for label in sorted(labels))
        nearest = [a + np.argsort(-scores[a:b])[:_NEAREST_TAKES] for a, b in spans]
        takes = np.concatenate(nearest)
        return self._compare(frames, rows, takes, self._bank(takes))

    def likeness(self, take: int, others: Indices) -> Floats:
        """The score of one take against each of some others."""
        vectors, weights = self._chains[take]
        heard = np.asarray((weights / _COLUMN_WEIGHT - 0.3) / 0.7, np.float32)
        return np.maximum(
            _warp(self._bank(others), self._shared(vectors.T, 0), heard).scores, WORST
        )

    def _vectors(self, frames: Frames) -> Floats:
        return np.hstack([frames.peaks, unit(product(frames.heard - self._centre, self._whitener))])

    def _shared(self, vectors: Floats, noise: float) -> Floats:
        """Scaled so that the dot product with a chain's column is a mean of the two cosines."""
        heard = vectors.shape[1] - self._peaks
        share = float(np.interp(noise, [0, 1], _PEAKS_SHARE)) if heard else 1.0
        return vectors * np.repeat(np.array([share, 1 - share], np.float32), [self._peaks, heard])

    def _bank(self, takes: Indices) -> Bank:
        return Bank([self._chains[take] for take in takes.tolist()])

    def _compare(self, frames: Frames, rows: Floats, takes: Indices, bank: Bank) -> Comparison:
        warp = _warp(bank, rows, frames.weights)
        return Comparison(self, frames, takes, Matching(warp, self.owners[takes], len(self.labels)))

    def _typical(self, label: int) -> float:
        """The score that a word's newest takes get from each other; 0 if there is only one."""
        own = np.arange(*self.bounds[label : label + 2])[-_NEAREST_TAKES:]
        scores = [self.likeness(take, own[own != take]).max() for take in own[1:].tolist()]
        return float(np.median(scores)) if scores else 0.0

    @cached_property
    def _all(self) -> Bank:
        return Bank(self._chains)

    @cached_property
    def _coarse(self) -> Bank:
        kept = self._peaks + _COARSE_DIMENSIONS
        return Bank([Chain(_pool(v[:kept].T).T, _pool(weights)) for v, weights in self._chains])


@dataclass(frozen=True, eq=False)
class Comparison:
    voice: Voice
    frames: Frames
    takes: Indices
    matching: Matching

    @property
    def nats(self) -> float:
        """For a whole unit of score. In noise the examples are the better witness by far."""
        return float(np.interp(self.frames.noise, [0, 1], _NATS))

    def features(self, spot: Spot, scores: Floats) -> list[float]:
        """Why to believe that a word was said, given each label's `scores` for that stretch."""
        warp, (label, path) = self.matching.warp, spot
        score, typical = float(scores[label]), self.voice.typical(label)
        rival = float(np.delete(scores, label).max(initial=0))
        weights = warp.weights[path.start : path.stop] + 0.05
        best = warp.gains[path.start : path.stop].max(axis=1)
        window = np.ones(min(_WINDOW, len(weights)))

        def worst(values: Floats) -> float:
            """The lowest weighted mean over a few frames, where silence counts as average."""
            mean = float(np.average(values, weights=weights))
            return mean + float(np.convolve((values - mean) * weights, window / _WINDOW).min())

        return [
            max(score, 0.0),
            min(max(score - rival, -0.15), 0.3),
            score - typical if typical else 0.0,
            min(score / (typical + 0.01), 1.5) if typical else 0.8,
            float(np.average(path.gains - best, weights=weights)),
            worst(path.gains),
            worst(path.gains - best),
            math.log(float(weights.sum())),
            self.frames.noise,
            math.log(min(self.voice.counts[label], 6)),
            math.log(min(len(self.voice.labels), 40)),
        ]


def _whitening(sample: Floats) -> tuple[Floats, Floats]:
    """The mean, and a projection onto the main directions, the greatest first."""
    centre = sample.mean(axis=0)
    variances, directions = np.linalg.eigh((sample - centre).T @ (sample - centre) / len(sample))
    scaled = directions / np.sqrt(variances + _SHRINKAGE * variances.sum() / max(len(variances), 1))
    return centre, np.ascontiguousarray(scaled[:, ::-1][:, :_DIMENSIONS])


def _warp(bank: Bank, vectors: Floats, weights: Floats) -> Warp:
    gains = bank.gains(vectors)
    gains -= _CHANCE
    return Warp(bank, gains, weights, _COSTS)


def _pool(frames: Floats) -> Floats:
    """Means of a few frames each."""
    sums = np.add.reduceat(frames, np.arange(0, len(frames), _POOLED), dtype=np.float32)
    return np.asarray(sums / _POOLED, np.float32)
