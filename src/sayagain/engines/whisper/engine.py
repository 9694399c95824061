"""Ranks a grammar's meanings with the network alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sayagain.arrays import Floats
from sayagain.engines.calibration import calibration, fitted_kind
from sayagain.engines.ranking import ALTERNATIVES, Hypothesis, Piece, Ranking
from sayagain.engines.sound import Sound
from sayagain.engines.whisper.alignment import locate, unexplained_s
from sayagain.engines.whisper.features import Findings
from sayagain.engines.whisper.primed import FEW, Primed
from sayagain.engines.whisper.search import Path, Search
from sayagain.grammar.readings import Reading, count_symbols
from sayagain.model.features import log_mel
from sayagain.model.network import Encoding, Network
from sayagain.model.tree import JointTree, TokenTree
from sayagain.signal.spectrum import FRAMES_PER_S

SHARPNESS = 1.3  # turns the search's scores into log odds between commands

_HABIT = -0.65  # the weight of the decoder's liking for a first word, whatever it hears
_NEAR = 6.0  # nats under the best, within which a habit could change the order
_BEYOND_DOUBT = -0.3
_SHORT_FRAMES = 200
_UNLIKELY, _UNLIKELY_ONCE = -1.0, -3.0  # nats for each token, and for all
_SLOWEST_S = 0.8  # of speech, for a token
_IN_NOISE = {"tiny.en": "tiny.en-noisy"}  # which has a fit of its own for loud noise
# In loud noise so many results are doubtful that, at the usual threshold, one in twenty is wrong.
_NEEDED_IN_NOISE, _SHORT_PIECES = (0.85, 0.9), 3  # for a short command, and for a longer one
_READ = 16  # finished paths that are parsed


@dataclass
class _Meaning:
    """The paths that mean one thing, best first, and the best one's possible wordings."""

    wordings: list[Reading]
    paths: list[Path] = field(default_factory=list)
    mass: float = 0.0
    """The paths' summed probability, over that of the first."""
    score: float = 0.0


class Decoder:
    """Holds no state of its own, so threads may share it."""

    def __init__(self, network: Network) -> None:
        self.network = network
        kind = fitted_kind(network.kind)
        self._calibrations = calibration(kind), calibration(_IN_NOISE.get(kind, kind))
        (self._full_stop,) = network.vocabulary.encode(".")

    def rank(
        self, sound: Sound, encoding: Encoding, grammar: Primed, others: Sequence[TokenTree] = ()
    ) -> Ranking:
        """`encoding` is that of the sound's speech. `others` join the search on equal terms."""
        tree = JointTree([grammar.tree(encoding), *others]) if others else grammar.tree(encoding)
        first = tree.append(grammar.opening, [grammar.moves[grammar.start].ids])[0]
        search = Search(
            tree, grammar.moves, grammar.widen, end=self.network.end, full_stop=self._full_stop
        )
        meanings = _meanings(search.run(grammar.start, len(tree) - 1, first), grammar)
        so_far = _so_far([search.fragment, *(m.paths[0] for m in meanings[:1])], sound)
        if not meanings:
            return Ranking(so_far=so_far)
        best = meanings[0]
        if len(best.wordings) > 1:  # 270 was "two seven zero" or "two hundred seventy"
            scores = grammar.score(encoding, [grammar.spell(r.text) for r in best.wordings])
            best.wordings = [best.wordings[int(np.argmax(scores))]]
        found = self._findings(meanings, search, grammar, sound)
        features = found.features
        belief = self._calibrations[sound.activity.noisy].probability(features)
        evidence = sound.evidence(belief, found.pieces, features)
        if sound.activity.very_noisy and grammar.choices > FEW:
            evidence = replace(evidence, needed=_NEEDED_IN_NOISE[len(found.pieces) > _SHORT_PIECES])
        return Ranking(
            tuple(Hypothesis(m.wordings[0], SHARPNESS * m.score) for m in meanings[:ALTERNATIVES]),
            replace(evidence, end_log_prob=found.end_log_prob, cut_off=found.cut_off),
            so_far=so_far,
        )

    def score(
        self, encoding: Encoding, grammar: Primed, readings: Sequence[Reading]
    ) -> list[float]:
        """From one decoder call, with no search."""
        fits = grammar.score(encoding, [grammar.spell(reading.text) for reading in readings])
        habits = (grammar.prior(reading.text.split()[0]) for reading in readings)
        return [SHARPNESS * (fit + _HABIT * habit) for fit, habit in zip(fits, habits, strict=True)]

    def _findings(
        self, meanings: list[_Meaning], search: Search, grammar: Primed, sound: Sound
    ) -> Findings:
        best, activity = meanings[0], sound.activity
        path = best.paths[0]
        steps = path.steps()
        while steps[-1].heeded is None:
            steps.pop()
        heeded = [step.heeded for step in steps if step.heeded is not None]
        spans = iter(locate(heeded, activity, sound.duration_s))
        pieces = [
            Piece(
                count_symbols(step.written.decode(errors="ignore")),
                *next(spans),
                step.log_prob - step.parent.log_prob,
                step.best_next,
            )
            for step in steps
            if step.heeded is not None and step.parent
        ]
        log_prob = path.log_prob + math.log(best.mass)
        fragment = search.fragment
        return Findings(
            reading=best.wordings[0],
            margin=best.score - meanings[1].score if meanings[1:] else math.inf,
            pieces=tuple(pieces),
            log_prob=log_prob,
            end_log_prob=min(0.0, log_prob - steps[-1].log_prob),
            choices=grammar.choices,
            fragment_lead=fragment.score - path.score if fragment else -math.inf,
            fragment_log_prob=fragment.log_prob / len(fragment.steps()) if fragment else -math.inf,
            second_hearing=self._hear_again(steps, sound.speech, grammar),
            habit=grammar.prior(best.wordings[0].text.split()[0]),
            focus=path.coverage / len(pieces),
            rise_db=activity.rise_db,
            unexplained_s=unexplained_s(activity, pieces[0].start_s, pieces[-1].end_s),
        )

    def _hear_again(self, steps: list[Path], power: Floats, grammar: Primed) -> float:
        """How many nats likelier a short command is when the network hears it twice over.

        A second hearing tells "no" from "go" much better, and would double the cost of every
        word. So it is kept for the smallest grammars, where a near miss has no rival to lose to.
        """
        first = steps[-1].log_prob
        if grammar.choices > FEW or len(power) > _SHORT_FRAMES or first < -_NEAR:
            return 0.0
        if first > _BEYOND_DOUBT:
            return first / 10  # as a second hearing of so clear a word would
        twice = self.network.encode(log_mel(np.concatenate([power, power])))
        return grammar.score(twice, [[step.token for step in steps]], ending=False)[0] - first


def _so_far(paths: list[Path | None], sound: Sound) -> str:
    """The better of a sentence and the start of one, if it is likely and long enough."""
    if not (best := max(filter(None, paths), key=lambda path: path.score, default=None)):
        return ""
    words = [step for step in best.steps() if step.heeded is not None]
    likely = words and words[-1].log_prob > _UNLIKELY * len(words) + _UNLIKELY_ONCE
    enough = len(words) * _SLOWEST_S > sound.activity.weights.sum() / FRAMES_PER_S
    return best.written.decode(errors="ignore") if likely and enough else ""


def _meanings(paths: list[Path], grammar: Primed) -> list[_Meaning]:
    """Sum the paths that mean the same, and rank the sums."""
    found: dict[str, _Meaning] = {}
    for path in paths[:_READ]:
        readings = grammar.readings(path)
        meant = dict.fromkeys(reading.meaning for reading in readings)
        for key in meant:
            if key not in found:
                found[key] = _Meaning([r for r in readings if r.meaning == key])
            meaning = found[key]
            meaning.paths.append(path)
            meaning.mass += math.exp(min(0.0, path.score - meaning.paths[0].score)) / len(meant)
    for meaning in found.values():
        meaning.score = meaning.paths[0].score + math.log(meaning.mass) + meaning.wordings[0].weight
    ranked = sorted(found.values(), key=lambda meaning: -meaning.score)
    near = [meaning for meaning in ranked if meaning.score > ranked[0].score - _NEAR]
    first_words = [meaning.wordings[0].text.split()[0] for meaning in near]
    if len(set(first_words)) > 1:
        for meaning, word in zip(near, first_words, strict=True):
            meaning.score += _HABIT * (grammar.prior(word) - grammar.prior(first_words[0]))
    return sorted(ranked, key=lambda meaning: -meaning.score)
