"""A dialog's prompts as sound."""

import threading
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.audio.files import read_audio
from sayagain.audio.resample import RATE_HZ, Resampler
from sayagain.dialog.dialog import Dialog
from sayagain.dialog.steps import PLACE, Part, Prompt
from sayagain.errors import AudioError, DialogError
from sayagain.extras import extra
from sayagain.grammar.model import base_language
from sayagain.grammar.words import words_of
from sayagain.model.voices import VOICES, speak, synthesised
from sayagain.profiles.takes import label_of
from sayagain.signal.keytones import bong

_GAP_S, _DIGIT_GAP_S = 0.2, 0.08
_PEAK = 0.5
_VALUES = 256  # that are kept in memory
_MOST_LETTERS = 1000  # of a value


class Speaker:
    """Fixed text is made ready at the start. Values may be private, and never reach the disk."""

    def __init__(self, dialog: Dialog, rate_hz: int) -> None:
        self._rate_hz, self._voice = rate_hz, dialog.voice or VOICES[0]
        self._recordings = {label_of(text): path for text, path in dialog.recordings.items()}
        self._lock = threading.Lock()
        self._value = lru_cache(_VALUES)(self._speak)
        parts = {part for prompt in dialog.every_prompt() for part in prompt}
        texts = [PLACE.split(part.text) for part in parts if part.kind == "text"]
        fixed = {piece for pieces in texts for piece in pieces[::2]}
        if values := any(pieces[1:] for pieces in texts):
            fixed |= {words_of(dialog.language).say(digit) for digit in range(10)}
        unrecorded = sorted(t for t in fixed if label_of(t) and label_of(t) not in self._recordings)
        if unrecorded or values:
            self._need_voice(dialog, unrecorded)
        self._ready = {
            ("text", label_of(text)): self._fixed(text) for text in fixed if label_of(text)
        }
        self._ready |= {p: self._file(Path(p.text)) for p in parts if p.kind == "file"}
        times = np.arange(round(0.2 * rate_hz)) / rate_hz
        self._ready["tone", "beep"] = np.asarray(np.sin(2 * np.pi * 1000 * times) / 4, np.float32)
        self._ready["tone", "bong"] = bong(rate_hz)
        if values:
            self._value(words_of(dialog.language).say(10))

    def is_ready(self, prompt: Prompt) -> bool:
        """Whether `render` has nothing to synthesise."""
        return all(part.kind != "value" or _key(part) in self._ready for part in prompt)

    def render(self, prompt: Prompt, recordings: Mapping[str, Clip]) -> Floats:
        pieces: list[np.ndarray] = [np.zeros(0)]
        for part in prompt:
            if part.kind == "recording":
                sound = self._tidy(recordings[part.text]) if part.text in recordings else None
            elif (sound := self._ready.get(_key(part))) is None and label_of(part.text):
                sound = self._value(part.text[:_MOST_LETTERS])
            if sound is not None:
                gap_s = _DIGIT_GAP_S if part.kind == "value" else _GAP_S
                pieces += [np.zeros(round(gap_s * self._rate_hz) * (len(pieces) > 1)), sound]
        return np.concatenate(pieces, dtype=np.float32)

    def _need_voice(self, dialog: Dialog, unrecorded: list[str]) -> None:
        what = f"'{unrecorded[0]}' has no recording" if unrecorded else "values must be spoken"
        if not dialog.voice and base_language(dialog.language) != "en":
            raise DialogError(f"{dialog.path}: {what}; name a Piper 'voice' for the language")
        try:
            extra("piper", "voices", DialogError)
        except DialogError as error:
            raise DialogError(f"{dialog.path}: {what}, and {error}") from error

    def _fixed(self, text: str) -> Floats:
        spoken = text.strip().lstrip(".,;:?! ")
        return self._file(self._recordings.get(label_of(text)) or synthesised(spoken, self._voice))

    def _speak(self, text: str) -> Floats:
        with self._lock:
            return self._tidy(speak(text, self._voice))

    def _file(self, path: Path) -> Floats:
        try:
            return self._tidy(read_audio(path))
        except AudioError as error:
            raise DialogError(f"{path}: {error}") from error

    def _tidy(self, clip: Clip) -> Floats:
        """Without silence at its ends, and as loud as the rest."""
        samples = clip.mono()
        sounding = np.flatnonzero(np.abs(samples) > 0.02)
        kept = samples[max(0, sounding[0] - 400) : sounding[-1] + 800] if len(sounding) else samples
        return np.asarray(Resampler(RATE_HZ, self._rate_hz).finish(_PEAK * kept[None])[0])


def _key(part: Part) -> tuple[str, str]:
    return ("text", label_of(part.text)) if part.kind in ("text", "value") else part
