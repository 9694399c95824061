"""Obuchi and Hataoka's recogniser: 39 features, hidden Markov models, and speaker adaptation.

Theirs had triphones trained on 16 hours of speech. A profile holds a few takes of each word, so
here each word is a left-to-right model with one Gaussian in each state, trained by Viterbi.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.engines.papers import fmllr
from sayagain.engines.papers.trained import Scored
from sayagain.engines.sound import Sound
from sayagain.profiles.takes import Takes
from sayagain.signal.cepstra import cepstra, differences, log_bands, pre_emphasise
from sayagain.signal.normalisation import NORMALISATIONS
from sayagain.signal.spectrum import Framing, mel_power
from sayagain.signal.warping import Bank, Chain, Costs, Warp

CEPSTRA = 13  # with C0

_CHANNELS = 24
_FRAMING = Framing(low_hz=60, high_hz=7000, hamming=True)
_RANGE_DB = 40
_FRAMES_IN_A_STATE = 3.5
_ROUNDS = 3
_PRIOR_FRAMES = 25.0  # the weight of the pooled variance in each state's own
_BROAD_SHARE = 0.2  # of all speech's variance is in the pooled one, for the sake of single takes
_COSTS = Costs(stay=0.0, skip=2.0)
_FORCED = 200.0  # nats for each frame that a path takes in, so that it takes in all
_WORST = -30.0  # for a word too long for the utterance
_FEWEST_TO_ADAPT = 5  # words, as in the paper


def features(word: Floats, normalisation: str) -> Floats:
    """Thirteen cepstra, normalised, with their first and second differences."""
    power = mel_power(pre_emphasise(word), _CHANNELS, _FRAMING)
    static = NORMALISATIONS[normalisation](cepstra(log_bands(power, _RANGE_DB), CEPSTRA))
    change = differences(static, 2)
    return np.hstack([static, change, differences(change, 2)])


class Gaussians(NamedTuple):
    """(states, features) of one word."""

    means: Floats
    variances: Floats

    @property
    def chain(self) -> Chain:
        """With a row of x, x squared and 1, the dot product is the log likelihood."""
        means, variances = self
        constant = _FORCED - (means**2 / variances + np.log(variances)).sum(axis=1) / 2
        vectors = np.column_stack([means / variances, -0.5 / variances, constant])
        return Chain(vectors.T, np.zeros(len(means), np.float32))

    def states(self, frames: Floats) -> Indices:
        """Each frame's state. An utterance too short to align is shared out evenly."""
        path = _warp(Bank([self.chain]), frames).align(0)
        whole = len(path.columns) == len(frames)
        return path.columns if whole else _evenly(len(frames), len(self.means))


class Hmm:
    """Enrolled takes train the models. Takes learnt in use adapt the features to the speaker."""

    nats = 2.5

    def __init__(self, takes: Takes, normalisation: str) -> None:
        self._normalisation = normalisation
        heard = {take: features(take.word, normalisation) for take in takes}
        own = takes.by_label.values()
        words = [
            [heard[t] for t in each if not t.learnt] or [heard[t] for t in each] for each in own
        ]
        speech = np.vstack([frames for word in words for frames in word])
        self._speech = Gaussians(speech.mean(axis=0)[None], speech.var(axis=0)[None] + 1e-4)
        self.words = _train(words, self._speech.variances)
        self._bank = Bank([word.chain for word in [*self.words, self._speech]])
        self.transform = np.eye(speech.shape[1], speech.shape[1] + 1, dtype=np.float32)
        used = [
            (w, heard[t]) for w, each in zip(self.words, own, strict=True) for t in each if t.learnt
        ]
        if len(used) >= _FEWEST_TO_ADAPT:
            self._adapt(used)

    def score(self, sound: Sound, active: Sequence[int]) -> Scored:
        return Scored(self.scores(sound.word))

    def scores(self, word: Floats) -> Floats:
        """Nats for each frame, over one Gaussian for all speech."""
        frames = fmllr.apply(self.transform, features(word, self._normalisation))
        totals = _warp(self._bank, frames).best / len(frames)
        return np.asarray(np.maximum(totals[:-1] - totals[-1], _WORST))

    def _adapt(self, used: list[tuple[Gaussians, Floats]]) -> None:
        for _ in range(2):
            aligned = [(w, w.states(fmllr.apply(self.transform, frames))) for w, frames in used]
            self.transform = fmllr.estimate(
                np.vstack([frames for _, frames in used]),
                np.vstack([word.means[states] for word, states in aligned]),
                np.vstack([word.variances[states] for word, states in aligned]),
            )


def _train(words: list[list[Floats]], broad: Floats) -> list[Gaussians]:
    counts = [max(1, round(np.mean([len(f) for f in own]) / _FRAMES_IN_A_STATE)) for own in words]
    paths = [[_evenly(len(f), n) for f in own] for own, n in zip(words, counts, strict=True)]
    for _ in range(_ROUNDS):
        models = _estimate(words, paths, counts, broad)
        paths = [[m.states(frames) for frames in own] for m, own in zip(models, words, strict=True)]
    return _estimate(words, paths, counts, broad)


def _estimate(
    words: list[list[Floats]], paths: list[list[Indices]], counts: list[int], broad: Floats
) -> list[Gaussians]:
    statistics = []
    for own, path, count in zip(words, paths, counts, strict=True):
        frames, states = np.vstack(own), np.concatenate(path)
        # A state that every take passed over borrows from its neighbours.
        members = 1e-3 ** np.abs(np.arange(count)[:, None] - states).clip(max=8)
        occupancy = members.sum(axis=1, keepdims=True)
        means = np.einsum("st,td->sd", members, frames) / occupancy
        squares = np.einsum("st,td->sd", members, (frames - means[states]) ** 2)
        statistics.append((occupancy, means, squares))
    occupancies, _, scatter = map(np.vstack, zip(*statistics, strict=True))
    pooled = scatter.sum(axis=0) / occupancies.sum() + _BROAD_SHARE * broad
    return [
        Gaussians(means, (squares + _PRIOR_FRAMES * pooled) / (occupancy + _PRIOR_FRAMES))
        for occupancy, means, squares in statistics
    ]


def _evenly(frames: int, states: int) -> Indices:
    return np.arange(frames) * states // frames


def _warp(bank: Bank, frames: Floats) -> Warp:
    ones = np.ones(len(frames), np.float32)
    return Warp(bank, bank.gains(np.column_stack([frames, frames**2, ones])), ones, _COSTS)
