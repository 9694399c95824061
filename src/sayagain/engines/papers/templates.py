"""Lennig's recogniser: cepstra and their differences, warped against clustered templates.

The features, the second pass over the top ten and the score ratio are the paper's. The distance,
the second pass's features, the clustering and the search for connected words are reconstructions.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ
from sayagain.engines.matching import Matching, Spot
from sayagain.engines.papers.clusters import centres
from sayagain.engines.papers.trained import Scored, TrainedEngine
from sayagain.engines.ranking import Hypothesis, Piece, Ranking, Word, best_of
from sayagain.engines.snapshot import Snapshot
from sayagain.engines.sound import Sound
from sayagain.grammar.readings import count_symbols
from sayagain.profiles.takes import Takes
from sayagain.signal.cepstra import cepstra, differences, log_bands, pre_emphasise
from sayagain.signal.spectrum import HOP, Framing, mel_power
from sayagain.signal.warping import Bank, Chain, Costs, Warp

FRAMING = Framing(window=410, hop=204, low_hz=100, high_hz=3800, hamming=True)  # 25.6 and 12.75 ms
CHANNELS, CEPSTRA = 20, 8
MOST_TEMPLATES = 40
"""For a word. More takes than this are clustered."""

_RANGE_DB = 40
_MOST_CLUSTERED = 400  # of a word's takes; the work grows with their square
_SECOND_PASS = 10
_COSTS = Costs(stay=0.03, skip=0.03)
_UNRELATED = 1.5  # mean squared difference of standardised features, where a frame gains nothing
_WORD_COST = 3.0
_STRUNG = 0.1  # the weight of columns in a string; at 1, it pays to squeeze in more words
_GAIN_NATS = 0.7
_CHANGES = slice(CEPSTRA - 1, None)  # the features that a fixed channel does not alter


def features(samples: Floats) -> Floats:
    """C1 to C7, and the differences of C0 to C7."""
    power = mel_power(pre_emphasise(samples), CHANNELS, FRAMING)
    static = cepstra(log_bands(power, _RANGE_DB), CEPSTRA)
    return np.hstack([static[:, 1:], differences(static, 2)])


class Templates:
    nats = 60.0

    def __init__(self, takes: Takes) -> None:
        words = [[features(take.word) for take in own] for own in takes.by_label.values()]
        self._spread = np.vstack([word for own in words for word in own]).std(axis=0) + 1e-3
        self._words = [_clustered([word / self._spread for word in own]) for own in words]
        self.bank, self._owners = self._bank(range(len(words)), slice(None))

    def match(self, sound: Sound, labels: Sequence[int] | None = None) -> Matching:
        """With `labels`, this is the second pass."""
        frames = features(sound.samples) / self._spread
        weights = sound.activity.weights
        weights = weights[(np.arange(len(frames)) * FRAMING.hop // HOP).clip(max=len(weights) - 1)]
        kept = self.kept(sound)
        bank, owners = (self.bank, self._owners) if labels is None else self._bank(labels, _CHANGES)
        frames = frames[kept, slice(None) if labels is None else _CHANGES]
        return Matching(_warp(bank, frames, weights[kept]), owners, len(self._words))

    def kept(self, sound: Sound) -> Indices:
        """The numbers of the frames that are matched."""
        numbers = np.unique(sound.activity.kept * HOP // FRAMING.hop)
        return numbers[numbers <= len(sound.samples) // FRAMING.hop]

    def score(self, sound: Sound, active: Sequence[int]) -> Scored:
        first = self.match(sound)
        scores = first.scores.copy()
        top = sorted(active, key=lambda label: -scores[label])[:_SECOND_PASS]
        ratio = _ratio(scores[top])
        if len(top) > 1:
            again = self.match(sound, sorted(top)).scores[top]
            if (other := top[int(again.argmax())]) != top[0] and _ratio(again) > ratio:
                scores[[other, top[0]]] = scores[[top[0], other]]
                top[0], ratio = other, 1 / ratio
        return Scored(scores, ratio, first.completeness(first.spots(top[:1])))

    def _bank(self, labels: Sequence[int], part: slice) -> tuple[Bank, Indices]:
        chains = [_chain(word[:, part]) for label in labels for word in self._words[label]]
        return Bank(chains), np.repeat(labels, [len(self._words[label]) for label in labels])


class TemplateEngine(TrainedEngine):
    """Also hears strings of enrolled words."""

    connected = True

    def __init__(self) -> None:
        super().__init__("templates", Templates)

    def locate(self, clip: Clip, takes: Takes, labels: Sequence[str]) -> list[Word]:
        sound, model = Sound.of(clip.mono()), cast(Templates, self.model(takes))
        spots = _strung(model.match(sound)).spots([takes.labels.index(label) for label in labels])
        return [Word(takes.labels[spot.label], *_span_s(model, sound, spot)) for spot in spots]

    def _rank(self, sound: Sound, grammar: Snapshot, takes: Takes) -> Ranking:
        if not grammar.joins(takes.labels):
            return super()._rank(sound, grammar, takes)
        strung = self._rank_string(sound, grammar, takes)
        apart = super()._rank(sound, grammar, takes)
        # Words that run together may be the start of a sentence, though none was heard apart.
        return replace(max(strung, apart, key=lambda r: r.confidence), so_far=apart.so_far or None)

    def _rank_string(self, sound: Sound, grammar: Snapshot, takes: Takes) -> Ranking:
        model = cast(Templates, self.model(takes))
        singly = model.match(sound)
        matching = _strung(singly)
        strings = matching.strings_in(grammar, takes.labels, _WORD_COST)
        if not strings:
            return Ranking()
        spots = matching.spots(strings[0][0].labels)
        belief, pieces, symbols = matching.completeness(spots), [], 0
        for spot in spots:
            scores = singly.scores_at(spot.path)
            start_s, end_s = _span_s(model, sound, spot)
            scored = Scored(scores, _ratio(scores))
            features = self._features(sound, takes, spot.label, scored, end_s - start_s)
            belief *= (own := self._calibration.probability(features))
            symbols += count_symbols(takes.labels[spot.label])
            pieces.append(Piece(symbols, start_s, end_s, math.log(own + 1e-9)))
        hypotheses = [Hypothesis(reading, _GAIN_NATS * string.gain) for string, reading in strings]
        return Ranking(best_of(hypotheses), sound.evidence(belief, tuple(pieces)))


def _chain(frames: Floats) -> Chain:
    """With `_warp`'s rows, the dot product is a constant less the squared distance."""
    squares = (frames**2).sum(axis=1, keepdims=True)
    vectors = np.hstack([2 * frames, -squares, -np.ones_like(squares)])
    return Chain(vectors.T / (_UNRELATED * frames.shape[1]), np.ones(len(frames), np.float32))


def _warp(bank: Bank, frames: Floats, weights: Floats) -> Warp:
    squares = (frames**2).sum(axis=1, keepdims=True) - _UNRELATED * frames.shape[1]
    return Warp(
        bank, bank.gains(np.hstack([frames, np.ones_like(squares), squares])), weights, _COSTS
    )


def _strung(matching: Matching) -> Matching:
    return replace(matching, warp=replace(matching.warp, bank=matching.warp.bank.lighter(_STRUNG)))


def _clustered(words: list[Floats]) -> list[Floats]:
    if len(words) <= MOST_TEMPLATES:
        return words
    words = words[:: math.ceil(len(words) / _MOST_CLUSTERED)]
    bank = Bank([_chain(word) for word in words])
    scores = np.array([_warp(bank, word, np.ones(len(word), np.float32)).scores for word in words])
    distances = 1 - np.maximum(scores, scores.T).clip(-1)
    np.fill_diagonal(distances, 0)
    return [words[i] for i in centres(distances, MOST_TEMPLATES)]


def _ratio(scores: Floats) -> float:
    """Lennig's s1 / s2, where a similarity is one over a distance."""
    nearest, *others = (1.001 - np.sort(scores)[::-1][:2]).tolist()
    return min(float(others[0] / nearest), 5.0) if others else 1.0


def _span_s(model: Templates, sound: Sound, spot: Spot) -> tuple[float, float]:
    first, last = model.kept(sound)[[spot.path.start, spot.path.stop - 1]].tolist()
    return first * FRAMING.hop / RATE_HZ, min((last + 1) * FRAMING.hop / RATE_HZ, sound.duration_s)
