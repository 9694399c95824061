"""The default engine: the network, joined by a profile's examples where there are any."""

import copy
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from sayagain.audio.clip import Clip
from sayagain.engines.effort import Effort, is_hurried
from sayagain.engines.protocol import Engine
from sayagain.engines.ranking import Ranking, Word, scores_in
from sayagain.engines.sound import Sound, hear
from sayagain.engines.whisper.engine import Decoder
from sayagain.engines.whisper.jury import Jury, jurors
from sayagain.engines.whisper.primed import Primed
from sayagain.grammar import Grammar, Reading
from sayagain.model.features import log_mel
from sayagain.model.network import Network
from sayagain.profiles.takes import Take, Takes

if TYPE_CHECKING:
    from sayagain.engines.examples.witness import Witness

_SURE = {"fast": 0.0, "balanced": 0.97, "max": 0.99}  # enough to go without a second pass in noise


class DefaultEngine(Engine[Primed]):
    def __init__(self, network: Network, language: str = "en") -> None:
        self.network = network
        self.decoder = Decoder(network)
        self._language = language
        self._jury: Jury | None = None
        self._sure = 0.0

    def at(self, effort: Effort) -> "DefaultEngine":
        engine, models = copy.copy(self), jurors(self.network.name, effort)
        engine._jury = Jury(self.network, models) if models else None
        engine._sure = _SURE[effort]
        return engine

    @cached_property
    def witness(self) -> "Witness":
        """Imported only for a profile, since Numba takes as long to start as all the rest."""
        from sayagain.engines.examples.witness import Witness

        return Witness(self.decoder, self._language)

    def prepare(self, grammar: Grammar) -> Primed:
        return Primed(grammar, self.network)

    def check(self, grammar: Primed, takes: Takes, pausing: bool) -> None:
        if takes:
            self.witness.voice(takes)

    def rank(self, clip: Clip, grammar: Primed, takes: Takes) -> Ranking:
        if not isinstance(sound := hear(clip, self.network.bands), Sound):
            return Ranking(obstacle=sound)
        if not grammar.automaton.grammar.commands:
            return Ranking()
        encoding = self.network.encode(log_mel(sound.speech))

        def witnessed(heard: Ranking) -> Ranking:
            return self.witness.rank(heard, sound, encoding, grammar, takes) if takes else heard

        ranking = witnessed(heard := self.decoder.rank(sound, encoding, grammar))
        if self._jury is None or ranking.confidence >= self._sure or not sound.activity.noisy:
            return ranking
        if is_hurried():
            return replace(ranking, shed=True)
        again = self._jury.rank(heard, sound, grammar)
        return _surer(witnessed(again), again)

    def score(
        self, clip: Clip, grammar: Primed, takes: Takes, readings: Sequence[Reading]
    ) -> list[float]:
        if takes or grammar.automaton.grammar.asleep:
            return scores_in(self.rank(clip, grammar, takes), readings)
        if not isinstance(sound := hear(clip, self.network.bands), Sound):
            return [-math.inf] * len(readings)
        return self.decoder.score(self.network.encode(log_mel(sound.speech)), grammar, readings)

    def locate(self, clip: Clip, takes: Takes, labels: Sequence[str]) -> list[Word]:
        return self.witness.locate(Sound.of(clip.mono(), self.network.bands), takes, labels)

    def annotate(self, takes: Iterable[Take]) -> str | None:
        for take in takes:
            self.witness.framer.note(take)
        return self.witness.framer.key


def _surer(witnessed: Ranking, alone: Ranking) -> Ranking:
    """A profile's fits know only the first pass, and undervalue a second that they agree with."""
    firsts = {own.hypotheses[0].reading.meaning for own in (witnessed, alone) if own.hypotheses}
    if len(firsts) == 1 and alone.confidence > witnessed.confidence and witnessed.evidence:
        return replace(alone, so_far=witnessed.so_far)
    return witnessed
