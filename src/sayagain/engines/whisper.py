"""The default engine: Whisper, run only on what was spoken and searched only along the grammar."""

import math
from dataclasses import dataclass, field

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.engines.alignment import locate, unexplained_s
from sayagain.engines.ranking import Evidence, Hypothesis, Piece, Ranking
from sayagain.engines.search import Path, Search
from sayagain.engines.snapshot import FEW, Snapshot
from sayagain.grammar.readings import Reading, count_symbols
from sayagain.model.features import MAX_FRAMES, log_mel
from sayagain.model.network import Network
from sayagain.signal.endpoints import Activity, find_activity
from sayagain.signal.spectrum import FRAMES_PER_S, mel_power

ALTERNATIVES = 5

_HABIT = -0.65  # the weight of the decoder's liking for a first word, whatever it hears
_NEAR = 6.0  # nats under the best, within which a habit could change the order
_SHORT_FRAMES = 200
_READ = 16  # finished paths that are parsed
_SHORTEST_S = 0.1
_CLICK_S = 0.08  # a click, spread over the frames that see it
_CLICK_RISE_DB = 30.0  # in louder surroundings, a quiet word may show no longer than that
_STEADY_S = 0.5  # a clip any shorter may be all vowel


@dataclass
class _Meaning:
    """The paths that mean one thing, best first, and the best one's possible wordings."""

    wordings: list[Reading]
    paths: list[Path] = field(default_factory=list)
    mass: float = 0.0
    """The paths' summed probability, over that of the first."""
    score: float = 0.0


class WhisperEngine:
    """Holds no state of its own, so threads may share it."""

    def __init__(self, network: Network) -> None:
        self.network = network
        (self._full_stop,) = network.vocabulary.encode(".")

    def rank(self, clip: Clip, grammar: Snapshot) -> Ranking:
        samples = clip.mono()
        if not samples.any():
            return Ranking(obstacle="no_speech")
        if clip.duration_s < _SHORTEST_S:
            return Ranking(obstacle="too_short")
        power = mel_power(samples, self.network.bands)
        activity = find_activity(power)
        if activity.steady and clip.duration_s >= _STEADY_S:
            return Ranking(obstacle="no_speech")
        if activity.loud_s <= _CLICK_S and activity.rise_db > _CLICK_RISE_DB:
            return Ranking(obstacle="too_short")
        if len(activity.kept) > MAX_FRAMES:
            return Ranking(obstacle="too_long")

        if not grammar.automaton.grammar.commands:
            return Ranking()

        speech = power[activity.kept]
        encoding = self.network.encode(log_mel(speech))
        tree = grammar.tree(encoding)
        first = tree.append(grammar.opening, [grammar.moves[grammar.start].ids])[0]
        search = Search(tree, grammar.moves, end=self.network.end, full_stop=self._full_stop)
        meanings = _meanings(search.run(grammar.start, len(tree) - 1, first), grammar)
        if not meanings:
            return Ranking()
        best = meanings[0]
        if len(best.wordings) > 1:  # 270 was "two seven zero" or "two hundred seventy"
            scores = grammar.score(encoding, [grammar.spell(r.text) for r in best.wordings])
            best.wordings = [best.wordings[int(np.argmax(scores))]]
        return Ranking(
            tuple(Hypothesis(m.wordings[0], m.score) for m in meanings[:ALTERNATIVES]),
            self._evidence(best, search, grammar, activity, speech, clip.duration_s),
        )

    def _evidence(
        self,
        best: _Meaning,
        search: Search,
        grammar: Snapshot,
        activity: Activity,
        power: Floats,
        end_s: float,
    ) -> Evidence:
        path = best.paths[0]
        steps = path.steps()
        while steps[-1].heeded is None:
            steps.pop()
        heeded = [step.heeded for step in steps if step.heeded is not None]
        spans = iter(locate(heeded, activity, end_s))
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
        return Evidence(
            pieces=tuple(pieces),
            log_prob=log_prob,
            end_log_prob=min(0.0, log_prob - steps[-1].log_prob),
            choices=grammar.choices,
            fragment_lead=fragment.score - path.score if fragment else -math.inf,
            fragment_log_prob=fragment.log_prob / len(fragment.steps()) if fragment else -math.inf,
            sound_s=len(activity.kept) / FRAMES_PER_S,
            second_hearing=self._hear_again(steps, power, grammar),
            habit=grammar.prior(best.wordings[0].text.split()[0]),
            focus=path.coverage / len(pieces),
            rise_db=activity.rise_db,
            unexplained_s=unexplained_s(activity, pieces[0].start_s, pieces[-1].end_s),
        )

    def _hear_again(self, steps: list[Path], power: Floats, grammar: Snapshot) -> float:
        """How many nats likelier a short command is when the network hears it twice over.

        A second hearing tells "no" from "go" much better, and would double the cost of every
        word. So it is kept for the smallest grammars, where a near miss has no rival to lose to.
        """
        first = steps[-1].log_prob
        if grammar.choices > FEW or len(power) > _SHORT_FRAMES or first < -_NEAR:
            return 0.0
        twice = self.network.encode(log_mel(np.concatenate([power, power])))
        return grammar.score(twice, [[step.token for step in steps]], ending=False)[0] - first


def _meanings(paths: list[Path], grammar: Snapshot) -> list[_Meaning]:
    """Sum the paths that mean the same, and rank the sums."""
    found: dict[str, _Meaning] = {}
    for path in paths[:_READ]:
        readings = grammar.read(path.written.decode())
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
