"""Collects a corpus as Obuchi and Hataoka did: every utterance is kept, failed ones too."""

import csv
import json
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ
from sayagain.errors import LabError
from sayagain.files import read_text
from sayagain.grammar.active import Selection, activate
from sayagain.lab.corpus import Item, Span
from sayagain.lab.labels import Judge
from sayagain.lab.trials import Trial, scored
from sayagain.recognizer import Recognizer
from sayagain.tables import as_cell, manifest_rows

COLUMNS = (
    "path",
    "speaker",
    "text",
    "state",
    "attempt",
    "outcome",
    "onset_s",
    "snr_db",
    "band_snr_db",
)

_BAND_HZ = 400, 5500  # Obuchi's
_GUARD_S = 0.15  # around the speech, that is not taken for noise


def snr_db(clip: Clip, speech: Span, band_hz: Span = (0, RATE_HZ)) -> list[float | None]:
    """For each channel: the power of the speech, less the noise's, over that of the noise."""
    hz = np.fft.rfftfreq(clip.samples.shape[1], 1 / RATE_HZ)
    passed = np.fft.rfft(clip.samples) * ((hz > band_hz[0]) & (hz <= band_hz[1]))
    power = np.fft.irfft(passed) ** 2
    away = (
        np.abs(np.arange(power.shape[1]) / RATE_HZ - sum(speech) / 2) - (speech[1] - speech[0]) / 2
    )
    if not ((away <= 0).any() and (away > _GUARD_S).any()):
        return [None] * len(power)
    pairs = zip(
        power[:, away <= 0].mean(axis=1), power[:, away > _GUARD_S].mean(axis=1), strict=True
    )
    return [
        round(10 * math.log10((both - noise) / noise), 1) if both > noise > 0 else None
        for both, noise in pairs
    ]


class Collection:
    """Each utterance is stored at once, so a new `Collection` carries on where one stopped.

    A prompt that fails is asked for once more, as in the paper.
    """

    def __init__(
        self,
        folder: Path,
        recognizer: Recognizer,
        prompts: Sequence[tuple[str, str]],
        speaker: str,
        selection: Mapping[str, Any],
    ) -> None:
        self.manifest = folder / "manifest.csv"
        self._recognizer, self._speaker, self._selection = recognizer, speaker, selection
        self._attempt = 1
        done = Counter(self._done())
        self.total, self.waiting = len(prompts), []
        for prompt in prompts:
            done[prompt] -= 1
            if done[prompt] < 0:
                self.waiting.append(prompt)

    def add(self, clip: Clip, speech: Span | None, beep_s: float) -> Trial:
        """An answer to the first prompt that is `waiting`. Times are within the clip."""
        text, state = self.waiting[0]
        choices = {**self._selection, "state": state or None}
        judge = Judge(activate(self._recognizer.grammar, Selection.of(**choices)))
        item = Item(Path(), text if speech else "")
        trial = scored(item, judge.label(item), judge, self._recognizer.recognize(clip, **choices))
        cells: list[Any] = [
            as_cell(self._speaker),
            as_cell(item.text),
            as_cell(state),
            self._attempt,
        ]
        cells += [trial.outcome if speech else "no speech"]
        if speech:
            ratios = snr_db(clip, speech), snr_db(clip, speech, _BAND_HZ)
            cells += [f"{speech[0] - beep_s:.2f}", *map(json.dumps, ratios)]
        self._store(clip, cells)
        if (speech and trial.outcome.startswith("correct")) or self._attempt == 2:
            self.waiting, self._attempt = self.waiting[1:], 1
        else:
            self._attempt = 2
        return trial

    def _store(self, clip: Clip, cells: list[Any]) -> None:
        folder = self.manifest.parent / "audio"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            taken = (re.fullmatch(r"(\d+)\.wav", path.name) for path in folder.iterdir())
            name = f"{1 + max((int(found[1]) for found in taken if found), default=0):05}.wav"
            with (folder / name).open("xb") as sound:
                sound.write(clip.wav())
            with self.manifest.open("a", encoding="utf-8-sig", newline="") as file:
                csv.writer(file).writerows(
                    [COLUMNS] * (not file.tell()) + [(f"audio/{name}", *cells)]
                )
        except OSError as error:
            raise LabError(f"cannot write to {folder.parent}: {error.strerror}") from error

    def _done(self) -> list[tuple[str, str]]:
        if not self.manifest.exists():
            return []
        text = read_text(self.manifest, LabError)
        if not (text.startswith(",".join(COLUMNS) + "\n") and text.endswith("\n")):
            raise LabError(
                f"{self.manifest}: rows cannot be added to it as it is; name a new folder"
            )
        rows = manifest_rows(
            text, self.manifest, {name: (name,) for name in COLUMNS}, ["text"], LabError
        )
        return [
            (cells.get("text", ""), cells.get("state", ""))
            for _, cells in rows
            if cells.get("speaker") == self._speaker
            and (cells.get("attempt") == "2" or cells.get("outcome", "").startswith("correct"))
        ]
