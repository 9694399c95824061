"""Coler, Plummer, Huff and Hitchcock's recogniser: 120 bits for a word, and maximum likelihood.

The page that describes the front end is missing, so the 16 bands, the 8 segments and the
consistent-bit mask of VCS are reconstructions. The classifier and its updating are the paper's.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sayagain.arrays import Floats
from sayagain.engines.papers.trained import Scored
from sayagain.engines.sound import Sound
from sayagain.profiles.takes import Take, Takes
from sayagain.signal.cepstra import log_bands, pre_emphasise
from sayagain.signal.spectrum import Framing, mel_power

BANDS, SEGMENTS = 16, 8
RETENTION = 0.94  # Coler et al., typical smoothing weight

Rule = Literal["updating", "fixed", "vcs"]

_FRAMING = Framing(low_hz=100, high_hz=3800)
_RANGE_DB = 32
_SUREST = 0.99
_AGREEMENT = 0.8  # VCS keeps a bit on which four takes in five agree


def pattern(word: Floats) -> NDArray[np.bool_]:
    """Whether each band exceeds the one below, in segments that hold equal spectral change."""
    levels = log_bands(mel_power(pre_emphasise(word), BANDS, _FRAMING), _RANGE_DB)
    change = np.abs(np.diff(levels, axis=0, prepend=levels[1:2] if len(levels) > 1 else 0)).sum(
        axis=1
    )
    change += change.mean() + 1e-9  # so that steady vowels keep some weight
    edges = np.append(0, change.cumsum()) / change.sum() * SEGMENTS
    cuts = np.arange(SEGMENTS)[:, None]
    shares = (edges[1:].clip(cuts, cuts + 1) - edges[:-1].clip(cuts, cuts + 1)) / np.diff(edges)
    return np.asarray(np.diff(np.einsum("st,tb->sb", shares, levels)) > 0).ravel()


def updated(ones: Floats, heard: ArrayLike, times: int = 1) -> Floats:
    """The probabilities of a word's bits, after it was `heard` so many more times."""
    kept = RETENTION**times
    return np.asarray(np.clip(kept * ones + (1 - kept) * np.asarray(heard), 1 - _SUREST, _SUREST))


class Ames:
    """`updating` is the paper's SUBMAX, `fixed` its SW, and `vcs` the hard-wired classifier."""

    def __init__(self, takes: Takes, rule: Rule) -> None:
        self._rule = rule
        self.nats = 60.0 if rule == "vcs" else 30.0
        self.ones = np.array([self._learn(own) for own in takes.by_label.values()])
        """(words, bits): the probability of a 1, or for VCS its share of the takes."""

    def score(self, sound: Sound, active: Sequence[int]) -> Scored:
        agreeing = np.where(pattern(sound.word), self.ones, 1 - self.ones)
        if self._rule == "vcs":
            kept = np.maximum(self.ones, 1 - self.ones) >= _AGREEMENT
            return Scored(((agreeing > 0.5) & kept).sum(axis=1) / np.maximum(kept.sum(axis=1), 1))
        scores = np.log(agreeing).mean(axis=1)
        best, *others = np.sort(scores[list(active)])[::-1]
        return Scored(scores, float(best / others[0]) if others else 1.0)

    def _learn(self, takes: list[Take]) -> Floats:
        enrolled = [take for take in takes if not take.learnt] or takes
        count = np.sum([pattern(take.word) for take in enrolled], axis=0)
        if self._rule == "vcs":
            return np.asarray(count / len(enrolled))
        ones = (count + 0.5) / (len(enrolled) + 1)
        if self._rule == "updating" and (learnt := [take for take in takes if take.learnt]):
            # The sum that p = 0.94 p + 0.06 x gives, where the takes that a profile no longer
            # keeps are taken to be like those that it does.
            weights = RETENTION ** np.arange(len(learnt))[::-1]
            recent = np.average([pattern(take.word) for take in learnt], axis=0, weights=weights)
            return updated(ones, recent, learnt[-1].serial)
        return np.asarray(ones.clip(1 - _SUREST, _SUREST))
