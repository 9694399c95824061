"""Enrolled words in a string of them, and inside sentences whose other words the network hears."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sayagain.arrays import Floats
from sayagain.engines.calibration import Calibration
from sayagain.engines.examples.gaps import Gapped
from sayagain.engines.examples.voice import Comparison
from sayagain.engines.matching import Spot
from sayagain.engines.ranking import Hypothesis, Piece, Ranking, best_of
from sayagain.engines.sound import Sound
from sayagain.engines.whisper.engine import Decoder
from sayagain.engines.whisper.primed import Primed
from sayagain.grammar.readings import count_symbols
from sayagain.model.features import FRAMES_PER_POSITION, log_mel
from sayagain.profiles.takes import label_of
from sayagain.signal.spectrum import FRAMES_PER_S

_WORD_COST = 1.2  # in gain; what keeps a stray sound from being a word
_GAIN_NATS = 1.5
_SURE = 0.9  # a ranking that is so sure needs no further hearing
_SPOTTED = 0.25  # the least belief in a word that is cut out
_MOST_CUTS = 16
_PAUSE = 8  # frames left where a word is cut out


@dataclass(frozen=True, eq=False)
class Found:
    """An enrolled word in an utterance."""

    spot: Spot
    scores: Floats
    """Of every label, for the same stretch."""
    features: tuple[float, ...]
    belief: float


class Sentences:
    def __init__(self, comparison: Comparison, sound: Sound, calibration: Calibration) -> None:
        self._comparison, self._sound, self._calibration = comparison, sound, calibration
        self._labels = comparison.voice.labels

    def rank(self, heard: Ranking, grammar: Primed, decoder: Decoder) -> Ranking:
        """`heard` is the ranking so far."""
        best = self._connected(grammar)
        if best.confidence < _SURE:
            words = [word for word in self.spotted() if word.belief > _SPOTTED]
            said = f" {label_of(heard.hypotheses[0].reading.text)} " if heard.hypotheses else ""
            has_all = all(f" {self._labels[word.spot.label]} " in said for word in words)
            if 0 < len(words) <= _MOST_CUTS and not (has_all and heard.confidence > _SURE):
                best = max(best, self._mixed(words, grammar, decoder), key=lambda r: r.confidence)
        return _merge(heard, best)

    def spotted(self) -> list[Found]:
        """The string of enrolled words that explains most, whatever the grammar."""
        anything = dict.fromkeys(range(len(self._labels)), 0)
        strings = self._comparison.matching.strings(
            0, lambda _: anything, lambda _: True, _WORD_COST
        )
        return self.find(strings[0].labels) if strings else []

    def find(self, labels: Sequence[int]) -> list[Found]:
        words = []
        for spot in self._comparison.matching.spots(labels):
            scores = self._comparison.matching.scores_at(spot.path)
            rise_db = min(self._sound.activity.clarity_db, 40.0)
            features = (*self._comparison.features(spot, scores), rise_db)
            words.append(Found(spot, scores, features, self._calibration.probability(features)))
        return words

    def _connected(self, grammar: Primed) -> Ranking:
        """Nothing but enrolled words."""
        matching = self._comparison.matching
        read = matching.strings_in(grammar, self._labels, _WORD_COST)
        if not read:
            return Ranking()
        words = self.find(read[0][0].labels)
        belief = matching.completeness([word.spot for word in words]) * _together(words)
        pieces = _in_order([self._piece(word) for word in words])
        hypotheses = best_of([Hypothesis(reading, _GAIN_NATS * s.gain) for s, reading in read])
        # One word alone has been judged already, with the network's help.
        return Ranking(hypotheses, self._sound.evidence(belief, pieces)) if words[1:] else Ranking()

    def _mixed(self, words: list[Found], grammar: Primed, decoder: Decoder) -> Ranking:
        """Cut the words out, and let the network hear the rest."""
        sound, numbers = self._sound, self._comparison.frames.numbers
        if self._comparison.matching.completeness([word.spot for word in words]) > _SURE:
            return Ranking()
        spans = [numbers[[w.spot.path.start, w.spot.path.stop - 1]] + [0, 2] for w in words]
        kept = np.ones(len(sound.power), bool)
        power = sound.power.copy()
        quietest = sound.power[sound.activity.levels_db.argmin()]
        for first, stop in spans:
            kept[first + _PAUSE : stop] = False
            power[first:stop] = quietest
        frames = np.flatnonzero(kept)
        rest = Sound.of_power(power[frames])
        cuts = np.searchsorted(
            frames[rest.activity.kept], [first + _PAUSE // 2 for first, _ in spans]
        )
        labels = [self._labels[word.spot.label] for word in words]
        gapped = Gapped(grammar, labels, (cuts // FRAMES_PER_POSITION).tolist())
        heard = decoder.rank(rest, decoder.network.encode(log_mel(rest.speech)), gapped)
        if not (evidence := heard.evidence):
            return heard

        def restored(piece: Piece, before: int) -> Piece:
            at = np.rint(np.array([piece.start_s, piece.end_s]) * FRAMES_PER_S).astype(int)
            start_s, end_s = (frames[at.clip(0, len(frames) - 1)] / FRAMES_PER_S).tolist()
            return piece._replace(symbols=piece.symbols - before, start_s=start_s, end_s=end_s)

        bounds = [0, *(piece.symbols for piece in evidence.pieces)]
        pieces = [*map(restored, evidence.pieces, bounds), *map(self._piece, words)]
        joint = sound.evidence(evidence.belief * _together(words), _in_order(pieces))
        rivals = self._rivals(heard.hypotheses[0], words, grammar)
        return Ranking(best_of([*heard.hypotheses, *rivals]), joint)

    def _rivals(self, first: Hypothesis, words: list[Found], grammar: Primed) -> list[Hypothesis]:
        """The same sentence with another enrolled word in one place."""
        text, at, rivals = f" {label_of(first.reading.text)} ", 0, []
        for word in words:
            label = self._labels[word.spot.label]
            if (at := text.find(f" {label} ", at)) < 0:
                break
            head, at = text[:at], at + len(label) + 1
            for other in np.argsort(-word.scores)[:3].tolist():
                behind = self._comparison.nats * max(
                    1e-3, float(word.scores[word.spot.label] - word.scores[other])
                )
                readings = grammar.read(f"{head} {self._labels[other]}{text[at:]}".strip())
                rivals += [Hypothesis(reading, first.score - behind) for reading in readings]
        return rivals

    def _piece(self, word: Found) -> Piece:
        label, path = word.spot
        span_s = self._comparison.frames.span_s(path.start, path.stop)
        return Piece(count_symbols(self._labels[label]), *span_s, math.log(word.belief + 1e-9))


def _together(words: list[Found]) -> float:
    return math.prod(word.belief for word in words)


def _in_order(pieces: list[Piece]) -> tuple[Piece, ...]:
    """From pieces that each count only their own symbols."""
    pieces = sorted(pieces, key=lambda piece: piece.start_s + piece.end_s)
    totals = itertools.accumulate(piece.symbols for piece in pieces)
    return tuple(p._replace(symbols=total) for p, total in zip(pieces, totals, strict=True))


def _merge(one: Ranking, other: Ranking) -> Ranking:
    """Two witnesses. Both choose between meanings, but agreeing does not rule out a third thing."""
    if not (one.evidence and other.evidence):
        return one if one.evidence else other
    odds: dict[str, list[float]] = {}
    for ranking in (one, other):
        shares = ranking.probabilities
        for hypothesis, share in zip(ranking.hypotheses, shares, strict=True):
            odds.setdefault(hypothesis.reading.meaning, []).append(share / (1.001 - sum(shares)))
    joint = {key: math.expm1(sum(map(math.log1p, own))) + 1e-30 for key, own in odds.items()}
    hypotheses = best_of(
        [
            Hypothesis(hypothesis.reading, math.log(joint[hypothesis.reading.meaning]))
            for hypothesis in one.hypotheses + other.hypotheses
        ]
    )
    meaning, commands = hypotheses[0].reading.meaning, sum(map(max, odds.values()))
    belief = joint[meaning] / sum(joint.values()) * commands / (1 + commands)
    own = [r for r in (one, other) if r.hypotheses[0].reading.meaning == meaning] or [other]
    witness = max(own, key=lambda r: r.confidence)
    if witness.hypotheses[0].reading.meaning == meaning:  # its spans are those of its pieces
        hypotheses = (
            replace(hypotheses[0], reading=witness.hypotheses[0].reading),
            *hypotheses[1:],
        )
    return Ranking(hypotheses, replace(witness.evidence or one.evidence, belief=belief))
