"""A converted Whisper, loaded and ready to run. Threads may share it."""

from __future__ import annotations

import copy
import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.errors import ModelError
from sayagain.model.features import SILENCE, log_mel
from sayagain.model.vocabulary import Vocabulary
from sayagain.runtime import open_session
from sayagain.signal.spectrum import HOP, mel_power

Encoding = Mapping[str, Floats]
"""What the decoder needs to know of one clip."""

Past = Mapping[str, Floats]
"""The decoder's keys and values for the tokens so far."""

_WORD_FRAMES = 60
_BURSTS = 3
_STRIDE = 1009  # bytes of the encoder, of which one goes into its fingerprint
_MOST_RARE = 3000  # beyond this many, projecting onto the whole vocabulary is quicker
_LANGUAGE_ALIASES = {"nb": "no", "iw": "he", "jv": "jw", "fil": "tl"}


class Prediction(NamedTuple):
    """Log probabilities of the next token: the wanted ones, the end, and the likeliest of all."""

    wanted: Floats
    end: float
    best: float


class Network:
    """Made by `load_network` from a function that reads a converted model's files by name."""

    def __init__(self, name: str, read: Callable[[str], bytes], *, threads: int = 1) -> None:
        self.name, self.threads, self._read = name, threads, read
        self._projection = cache(lambda: open_session(read("projection.onnx"), threads))
        facts = json.loads(read("network.json"))
        self.silence_entries: int = facts["silence_entries"]
        self.bands: int = facts["bands"]
        self.max_tokens: int = facts["max_tokens"]
        self.kind: str = facts["kind"]
        """Its size and languages, such as `tiny.en`, whatever it is called."""
        self._multilingual: bool = facts["multilingual"]
        self._special: dict[str, int] = facts["special"]
        self.end = self._special["<|endoftext|>"]
        self.before_prompt = self._special["<|startofprev|>"]
        self.no_speech = self._special["<|notimestamps|>"] - 1  # its name differs between models
        common = np.frombuffer(read("common.bin"), "<i4")
        self._common = len(common)
        self._columns = np.full(facts["vocabulary_size"], -1)
        self._columns[common] = np.arange(len(common))
        self._decoder = open_session(read("decoder.onnx"), threads)
        encoder = read("encoder.onnx")
        self.fingerprint = zlib.crc32(encoder[::_STRIDE])
        """Tells networks apart, for what is computed from one and kept."""
        self._encoder = open_session(encoder, threads)
        del encoder
        self.vocabulary = Vocabulary(read("vocabulary.bin"))
        self._encoded = [output.name for output in self._encoder.get_outputs()]
        self._decoded = [output.name for output in self._decoder.get_outputs()]
        self.no_past = {
            past.name: np.zeros((past.shape[0], 0, past.shape[2]), np.float32)
            for past in self._decoder.get_inputs()
            if past.name.startswith("past")
        }
        self.silence = self.encode(np.full((_WORD_FRAMES, self.bands), SILENCE, np.float32))

    @cached_property
    def hardened(self) -> Network:
        """The same decoder behind an encoder that was trained in noise. Only `base.en` has one."""
        twin = copy.copy(self)
        twin._encoder = open_session(self._read("hardened.onnx"), self.threads)
        return twin

    @cached_property
    def bursts(self) -> list[Encoding]:
        """Swells of noise with the length and slope of a word, but none of its content."""
        rng = np.random.default_rng(0)
        shape = np.outer(np.hanning(_WORD_FRAMES) ** 4 + 1e-3, np.logspace(0, -3, self.bands))
        noises = rng.standard_normal((_BURSTS, (_WORD_FRAMES - 1) * HOP), np.float32)
        return [self.encode(log_mel(mel_power(n, self.bands) * shape.astype("f"))) for n in noises]

    def opening(self, language: str) -> list[int]:
        """The tokens that ask for a transcript in a language, such as `en`."""
        code = _LANGUAGE_ALIASES.get(language, language)
        asked = [f"<|{code}|>", "<|transcribe|>"] if self._multilingual else []
        if not self._multilingual and code != "en":
            raise ModelError(
                f"{self.name} speaks only English, and the grammar's language is '{language}'; "
                "choose a multilingual model, such as tiny, base or small"
            )
        if asked and (len(code) > 3 or asked[0] not in self._special):
            raise ModelError(
                f"{self.name} does not speak '{language}'; "
                "give the grammar's language as a code that Whisper knows, such as en, de or fr"
            )
        return [self._special[t] for t in ("<|startoftranscript|>", *asked, "<|notimestamps|>")]

    def encode(self, mel: Floats) -> Encoding:
        """From the output of `log_mel`."""
        return dict(zip(self._encoded, self._encoder.run(self._encoded, {"mel": mel}), strict=True))

    def frames(self, encoding: Encoding) -> Floats:
        """(positions, width): what the decoder's last layer reads from each 20 ms of audio."""
        values = encoding[self._encoded[-2]][:, self.silence_entries :]
        return values.transpose(1, 0, 2).reshape(values.shape[1], -1)

    def decode(
        self, feed: dict[str, np.ndarray], wanted: Sequence[Indices]
    ) -> tuple[list[Prediction], Floats, Past]:
        """One call of the decoder graph, for the `wanted` tokens of each of the feed's `rows`."""
        ids = np.concatenate(wanted)
        columns = self._columns[ids]
        uncommon = columns < 0
        whole = np.count_nonzero(uncommon) > _MOST_RARE
        rare, places = np.unique(ids[:0] if whole else ids[uncommon], return_inverse=True)
        outputs = self._decoder.run(self._decoded, feed | {"rare": rare})
        log_probs, hidden, attention, *present = outputs
        if whole:
            (log_probs,) = self._projection().run(None, {"hidden": hidden})
            columns, end_column = ids, self.end
        else:
            columns[uncommon] = places + self._common
            end_column = self._columns[self.end]
        ends = log_probs[:, end_column].tolist()
        predictions, at = [], 0
        for row, asked, end, best in zip(
            log_probs, wanted, ends, log_probs.max(axis=1).tolist(), strict=True
        ):
            predictions.append(Prediction(row[columns[at : at + len(asked)]], end, best))
            at += len(asked)
        return predictions, attention, dict(zip(self.no_past, present, strict=True))

    def decode_freely(self, feed: dict[str, np.ndarray]) -> tuple[Floats, Floats, Past]:
        """`decode` for the whole vocabulary: the log probabilities are (rows, tokens)."""
        outputs = self._decoder.run(self._decoded, feed | {"rare": np.empty(0, np.int64)})
        log_probs, hidden, attention, *present = outputs
        if self._common < len(self._columns):
            (log_probs,) = self._projection().run(None, {"hidden": hidden})
        return log_probs, attention, dict(zip(self.no_past, present, strict=True))
