"""Writes down one utterance with the network, or nothing if it is not speech."""

import codecs
from collections.abc import Iterable

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.resample import RATE_HZ
from sayagain.engines.whisper.alignment import locate
from sayagain.model.features import log_mel
from sayagain.model.network import Network
from sayagain.model.tree import ROOT, TokenTree
from sayagain.signal.endpoints import find_activity
from sayagain.signal.spectrum import FRAMES_PER_S, mel_power
from sayagain.transcription.search import search
from sayagain.transcription.terms import Terms
from sayagain.transcription.turns import Word

_TOKENS_PER_S, _TOKENS_ANYWAY = 8, 10


class Scribe:
    """Holds no state of its own, so threads may share it."""

    def __init__(self, network: Network, language: str, terms: Iterable[str]) -> None:
        self._network = network
        self._opening = network.opening(language)
        self._terms = Terms(terms, network.vocabulary)
        self._banned = np.full(network.end + 1, -np.inf, np.float32)
        self._banned[[*network.vocabulary.ids, network.end]] = 0

    def words(self, samples: Floats) -> list[Word]:
        """Times count from the first sample."""
        network = self._network
        power = mel_power(samples, network.bands)
        activity = find_activity(power)
        tree = TokenTree(network, network.encode(log_mel(power[activity.kept])))
        opened = tree.grow_freely(self._opening, range(ROOT, len(self._opening) - 1))
        most = _TOKENS_ANYWAY + _TOKENS_PER_S * len(activity.kept) // FRAMES_PER_S
        path = search(
            tree, opened[-1], self._banned, self._terms, end=network.end, most_tokens=most
        )
        if not (steps := path.steps()[:-1]):
            return []
        spans = locate([tree.attention[s.node] for s in steps], activity, len(samples) / RATE_HZ)
        decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        words: list[Word] = []
        for step, (start, end) in zip(steps, spans, strict=True):
            text = decoder.decode(network.vocabulary.pieces[step.token])
            if not words or text[:1].isspace():
                words.append(Word(text, start, end))
            else:
                spoken = any(map(str.isalnum, text))
                last = words[-1]
                words[-1] = Word(last.text + text, last.start, end if spoken else last.end)
        return words
