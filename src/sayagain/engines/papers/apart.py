"""A sentence said word by word, as Coler's pilots did, for engines that match single words."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sayagain.arrays import Floats
from sayagain.engines.snapshot import Snapshot
from sayagain.engines.sound import Sound
from sayagain.grammar.automaton import State
from sayagain.signal.spectrum import FRAMES_PER_S, HOP

_PAUSE = 20  # frames; the closure of a stop is shorter
_FAINTEST = 0.15  # in `Activity.weights`
_LEAST = 4.0  # of those weights make a word
_BEAM = 10


class Path(NamedTuple):
    score: float
    labels: tuple[int, ...]
    state: State


def words_in(sound: Sound) -> Iterator[tuple[float, Sound]]:
    """Each stretch between pauses, with the time at which it starts."""
    weights = sound.activity.weights
    sounding = np.flatnonzero(weights > _FAINTEST)
    pulses = np.split(sounding, np.flatnonzero(np.diff(sounding) > _PAUSE) + 1)
    words = [pulse for pulse in pulses if weights[pulse].sum() >= _LEAST]
    cuts = [(one[-1] + other[0]) // 2 for one, other in itertools.pairwise(words)]
    for first, stop in itertools.pairwise([0, *cuts, len(weights)]):
        yield int(first) / FRAMES_PER_S, Sound.of(sound.samples[first * HOP : stop * HOP])


def paths(scores: list[Floats], grammar: Snapshot, labels: tuple[str, ...]) -> list[Path]:
    """Whole sentences and starts of them, best first, from each word's score for every label."""
    beam = [Path(0.0, (), grammar.automaton.start)]
    for own in scores:
        longer = (
            Path(path.score + float(own[label]), (*path.labels, label), state)
            for path in beam[:_BEAM]
            for label, state in grammar.follow(path.state, labels).items()
        )
        beam = sorted(longer, key=lambda path: -path.score)
    return beam
