"""The network and the examples together, where one enrolled word or phrase is the command."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sayagain.engines.calibration import Calibration
from sayagain.engines.examples.voice import Comparison
from sayagain.engines.ranking import ALTERNATIVES, Hypothesis, Piece, Ranking, best_of
from sayagain.engines.snapshot import Snapshot
from sayagain.engines.sound import Sound
from sayagain.grammar import Reading
from sayagain.grammar.readings import count_symbols
from sayagain.profiles.takes import label_of

_ODDS = -7.0, 6.0  # the network's log odds for its first choice count within these
_UNLISTED = 10.0, -8.0  # what it did not list lies so far under its first choice, but no lower
_TAUGHT = 1 / 3  # of a grammar's sentences; if more are enrolled, the rest may be foreign too
_SHORT = 2  # words; the examples have nothing to say of a longer command that was not enrolled


@dataclass(frozen=True)
class Candidate:
    """The best command that has examples, or the best that has none, and its like rivals."""

    hypotheses: tuple[Hypothesis, ...]
    pieces: tuple[Piece, ...]
    features: tuple[float, ...]
    belief: float


class Whole:
    """`heard` is the network's own ranking."""

    def __init__(
        self, heard: Ranking, comparison: Comparison, sound: Sound, calibration: Calibration
    ) -> None:
        self._heard, self._comparison = heard, comparison
        self._sound, self._calibration = sound, calibration
        shares = heard.probabilities
        self._top = math.log((shares[0] + 1e-9) / (1 - sum(shares) + 1e-9)) if shares else -math.inf
        self._top = min(max(self._top, _ODDS[0]), _ODDS[1])
        self._unlisted = max(self._top - _UNLISTED[0], _UNLISTED[1])
        self._odds = {
            h.reading.meaning: max(self._top + h.score - heard.hypotheses[0].score, self._unlisted)
            for h in heard.hypotheses
        }

    def candidates(self, grammar: Snapshot) -> list[Candidate]:
        voice = self._comparison.voice
        scores = self._comparison.nats * self._comparison.matching.scores
        compared = set(self._comparison.matching.owners.tolist())
        commands = sorted(compared.intersection(grammar.commands(voice.labels)))
        enrolled = [
            (label, Hypothesis(r, float(scores[label]) + voice.trust[label] * self._of(r)))
            for label in commands
            for r in grammar.read(voice.labels[label])
        ]
        texts = {label_of(h.reading.text) for _, h in enrolled}.union(voice.labels)
        others = [h for h in self._heard.hypotheses if label_of(h.reading.text) not in texts]
        # How strong the commands with no examples are: in this utterance, and in the grammar.
        unenrolled = (
            self._of(others[0].reading) if others else _UNLISTED[1],
            max(0.0, 1 - len(grammar.commands(voice.labels)) / grammar.choices),
        )
        own = self._enrolled(enrolled, unenrolled) if enrolled else None
        other = self._other(others, unenrolled)
        if other and other.features:
            # Labels that are not what is spoken cast doubt only on commands of their own kind,
            # and only if they are many: "hang up" loses nothing to a list of foreign names.
            kinds = {frozenset(h.reading.spans) for _, h in enrolled}
            if frozenset(others[0].reading.spans) not in kinds or unenrolled[1] > 1 - _TAUGHT:
                alone = self._unaided(others[0]) * (1 - own.belief if own else 1)
                other = replace(other, belief=max(other.belief, alone))
        return [candidate for candidate in (own, other) if candidate]

    def rank(self, grammar: Snapshot) -> Ranking:
        candidates = sorted(self.candidates(grammar), key=lambda candidate: -candidate.belief)
        if not candidates:
            return self._heard
        first = candidates[0]
        # A rival kind's belief is a probability, and so is turned into odds against the first.
        hypotheses = [
            replace(h, score=h.score - own.hypotheses[0].score + math.log(own.belief + 1e-12))
            for own in candidates
            for h in own.hypotheses
        ]
        evidence = self._sound.evidence(first.belief, first.pieces, first.features)
        if self._heard.evidence and first.pieces is self._heard.evidence.pieces:
            evidence = replace(self._heard.evidence, belief=first.belief, features=first.features)
        return Ranking(best_of(hypotheses), evidence)

    def _of(self, reading: Reading) -> float:
        return self._odds.get(reading.meaning, self._unlisted)

    def _unaided(self, hypothesis: Hypothesis) -> float:
        return self._heard.probabilities[self._heard.hypotheses.index(hypothesis)]

    def _enrolled(
        self, enrolled: list[tuple[int, Hypothesis]], unenrolled: tuple[float, ...]
    ) -> Candidate | None:
        comparison = self._comparison
        enrolled.sort(key=lambda pair: -pair[1].score)
        label, first = enrolled[0]
        if not (spots := comparison.matching.spots([label])):
            return None
        hypotheses = best_of([hypothesis for _, hypothesis in enrolled[: 2 * ALTERNATIVES]])
        trust = comparison.voice.trust[label]
        features = (
            1.0,
            trust * self._of(first.reading),
            trust,
            *self._common(first.reading, hypotheses),
            comparison.matching.completeness(spots),
            *comparison.features(spots[0], comparison.matching.scores),
            *unenrolled,
        )
        path = spots[0].path
        span_s = comparison.frames.span_s(path.start, path.stop)
        piece = Piece(count_symbols(comparison.voice.labels[label]), *span_s)
        pieces = self._pieces(first.reading) or (piece,)
        return Candidate(hypotheses, pieces, features, self._calibration.probability(features))

    def _other(self, others: list[Hypothesis], unenrolled: tuple[float, ...]) -> Candidate | None:
        """A command with no examples is the likelier, the less the utterance is like any."""
        if not others or not self._heard.evidence:
            return None
        comparison, reading = self._comparison, others[0].reading
        heard = self._heard.evidence.pieces
        whole = (Piece(count_symbols(reading.text), heard[0].start_s, heard[-1].end_s),)
        pieces = self._pieces(reading) or whole
        scores = comparison.matching.scores
        spots = comparison.matching.spots([comparison.matching.nearest])
        if not spots or len(reading.text.split()) > _SHORT:
            return Candidate(tuple(others), pieces, (), self._unaided(others[0]))
        features = (
            0.0,
            self._of(reading),
            comparison.voice.trust[spots[0].label],
            *self._common(reading, others),
            comparison.matching.completeness(spots),
            *comparison.features(spots[0], scores),
            *unenrolled,
        )
        return Candidate(tuple(others), pieces, features, self._calibration.probability(features))

    def _common(self, reading: Reading, hypotheses: Sequence[Hypothesis]) -> list[float]:
        rivals = (odds for meaning, odds in self._odds.items() if meaning != reading.meaning)
        return [
            max(rivals, default=self._unlisted),
            min(hypotheses[0].score - hypotheses[1].score, 15.0) if hypotheses[1:] else 15.0,
            float(np.mean(self._comparison.voice.trust)),
            min(self._sound.activity.clarity_db, 40.0),
        ]

    def _pieces(self, reading: Reading) -> tuple[Piece, ...]:
        """The network's, if this is its first choice."""
        heard = self._heard
        same = heard.evidence and heard.hypotheses[0].reading.meaning == reading.meaning
        return heard.evidence.pieces if same and heard.evidence else ()
