"""The second pass: larger networks search together, over the nearest talker's part of the clip.

This joins Lennig's second pass and Obuchi's vote. The vote is taken on each token inside one
search, since the right sentence is often missing from a single network's list.
"""

import math
import threading
from dataclasses import replace
from functools import cache

from sayagain.engines.calibration import calibration
from sayagain.engines.effort import Effort
from sayagain.engines.ranking import Ranking
from sayagain.engines.sound import Sound
from sayagain.engines.whisper.engine import Decoder
from sayagain.engines.whisper.primed import Primed
from sayagain.model.cache import HARDENED, fetch_network, load_network, source_of
from sayagain.model.features import log_mel
from sayagain.model.network import Network
from sayagain.signal.foreground import find_foreground

TINY, SMALL = "openai/whisper-tiny.en", "openai/whisper-small.en"

_LOADING = threading.Lock()


def jurors(model: str, effort: Effort) -> tuple[str, ...]:
    """The models of a second pass. Only the public English ones up to `small.en` are given one."""
    source = source_of(model)
    if effort == "fast" or source not in (TINY, HARDENED, SMALL):
        return ()
    return (HARDENED, SMALL) if effort == "max" or source == SMALL else (HARDENED,)


class Jury:
    """Its networks are fetched at once, and loaded when the first utterance needs them."""

    def __init__(self, first: Network, models: tuple[str, ...]) -> None:
        self._first, self._models = first, models
        self._seated: tuple[Decoder, dict[str, Network]] | None = None
        for model in models:
            fetch_network(model)

    def rank(self, first: Ranking, sound: Sound, grammar: Primed) -> Ranking:
        """`first` is the first pass's ranking."""
        leader, networks = self._seat()
        near, whole = find_foreground(sound.power), sound.speech
        sound = replace(sound, activity=replace(sound.activity, kept=near.frames))
        # The hardened network is joined by two with other weights, or another view.
        if small := networks.get(SMALL):
            others = (small, whole), (small, near.masked)
        else:
            others = (networks[HARDENED], sound.speech), (self._first, near.masked)
        trees = [grammar.on(own).tree(own.encode(log_mel(power))) for own, power in others]
        encoding = leader.network.encode(log_mel(sound.speech))
        heard = leader.rank(sound, encoding, grammar.on(leader.network), trees)
        if heard.evidence is None:
            return heard
        shares = zip(first.hypotheses, first.probabilities, strict=True)
        meaning = heard.hypotheses[0].reading.meaning
        support = sum(share for own, share in shares if own.reading.meaning == meaning)
        features = (
            *heard.evidence.features,
            math.log(support + 0.01),
            first.confidence - support,
            near.presence,
            math.log1p(5 * near.left_out_s),
        )
        belief = calibration("jury").probability(features)
        return replace(heard, evidence=replace(heard.evidence, belief=belief, features=features))

    def _seat(self) -> tuple[Decoder, dict[str, Network]]:
        with _LOADING:
            if self._seated is None:
                first = self._first
                networks = {
                    model: first
                    if model == source_of(first.name)
                    else _shared(model, first.threads)
                    for model in self._models
                }
                self._seated = Decoder(networks[HARDENED].hardened), networks
            return self._seated


@cache
def _shared(model: str, threads: int) -> Network:
    return load_network(model, threads=threads)
