"""Writes down one utterance with the network, or nothing if it is not speech."""

import codecs
import re
from collections.abc import Collection

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.resample import RATE_HZ
from sayagain.engines.whisper.alignment import locate
from sayagain.errors import ModelError, OptionError
from sayagain.model.features import log_mel
from sayagain.model.network import Network
from sayagain.model.tree import ROOT, TokenTree
from sayagain.signal.endpoints import Activity, find_activity
from sayagain.signal.spectrum import FRAMES_PER_S, mel_power
from sayagain.transcription.doubt import is_speech
from sayagain.transcription.favour import Favour
from sayagain.transcription.search import Path, search
from sayagain.transcription.turns import Word

_TOKENS_PER_S, _TOKENS_ANYWAY = 16, 10  # at most; some scripts take several tokens a letter
_LEFT_OVER_S = 1.2  # after the last word, which are then heard on their own
_LEAST_HEARD_S = 0.3
# How subtitles describe sounds and mark speakers: [Music], (barks), *sighs*, notes, >>.
_DESCRIBES = re.compile(rb"[][(){}*]|\xe2\x99")
_UNSPOKEN = re.compile(rb"[\x00-\x1f\x7f<>]")


class Scribe:
    """Holds no state of its own, so threads may share it."""

    def __init__(self, network: Network, language: str, terms: Collection[str]) -> None:
        self._network = network
        try:
            self._opening = network.opening(language)
        except ModelError as error:
            raise OptionError(
                f"{network.name} does not speak '{language}'; give a code such as en, de or fr, "
                "and for any but English a multilingual model, such as base or small"
            ) from error
        self._favour = Favour(terms, network.vocabulary)
        pieces = network.vocabulary.pieces
        self._descriptions = [token for token, own in pieces.items() if _DESCRIBES.search(own)]
        self._banned = np.full(network.end + 1, -np.inf, np.float32)
        self._banned[[token for token, own in pieces.items() if not _UNSPOKEN.search(own)]] = 0
        self._banned[self._descriptions] = -np.inf
        self._banned[network.end] = 0

    def words(self, samples: Floats) -> list[Word]:
        """From samples with a peak of 1. Times count from the first."""
        words: list[Word] = []
        done_s = 0.0
        while (len(samples) / RATE_HZ - done_s) > (_LEFT_OVER_S if words else 0):
            more = self._hear(samples[round(done_s * RATE_HZ) :])
            words += [Word(text, start + done_s, end + done_s) for text, start, end in more]
            if not more or more[-1].end < _LEAST_HEARD_S:
                break
            done_s = words[-1].end
        return words

    def _hear(self, samples: Floats) -> list[Word]:
        """One pass, in which the decoder may stop at the end of any sentence."""
        network = self._network
        power = mel_power(samples, network.bands)
        activity = find_activity(power)
        tree = TokenTree(network, network.encode(log_mel(power[activity.kept])))
        opened = tree.grow_freely(self._opening, range(ROOT, len(self._opening) - 1))
        no_speech, first = np.exp(opened[0, network.no_speech]), opened[-1]
        if not is_speech(samples, no_speech, np.exp(first[self._descriptions]).sum()):
            return []
        first[network.end] = -np.inf
        most = _TOKENS_ANYWAY + _TOKENS_PER_S * len(activity.kept) // FRAMES_PER_S
        steps = search(tree, first, self._banned, self._favour, end=network.end, most_tokens=most)
        return self._timed(steps, tree, activity, len(samples) / RATE_HZ)

    def _timed(
        self, steps: list[Path], tree: TokenTree, activity: Activity, duration_s: float
    ) -> list[Word]:
        decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        texts = [decoder.decode(self._network.vocabulary.pieces[step.token]) for step in steps]
        spoken = [any(map(str.isalnum, text)) for text in texts]
        heeded = [tree.attention[s.node] for s, said in zip(steps, spoken, strict=True) if said]
        if not heeded:
            return []
        spans = iter(locate(heeded, activity, duration_s))
        words: list[Word] = []
        mark = ""  # punctuation that belongs to the next word, as an opening quote does
        for text, said in zip(texts, spoken, strict=True):
            text, mark = mark + text, ""
            opens = not words or text[:1].isspace()
            if opens and said:
                words.append(Word(text, *next(spans)))
            elif opens:
                mark = text
            else:
                last = words[-1]
                words[-1] = Word(last.text + text, last.start, next(spans)[1] if said else last.end)
        return words
