"""Recordings of words, and an unchanging set of them for engines to learn from."""

import threading
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar, cast

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import as_floats
from sayagain.audio.resample import RATE_HZ
from sayagain.grammar.words import plain
from sayagain.signal.endpoints import find_activity
from sayagain.signal.spectrum import mel_power

Origin = Literal["enrolled", "confirmed", "corrected", "unconfirmed"]

_PEAK = 30_000
_T = TypeVar("_T")


def label_of(text: str) -> str:
    """Texts that differ only in capitals and punctuation are one word."""
    return plain(text).strip()


def to_pcm(samples: Floats) -> bytes:
    """From samples with a peak of 1."""
    return bytes(np.rint(samples * _PEAK).astype("<i2").tobytes())


@dataclass(frozen=True, eq=False, kw_only=True)
class Take:
    """One recording of a word or phrase."""

    id: int = 0
    """Given by the profile, and never given again."""
    text: str
    speaker: str = ""
    source: str = ""
    """The file that it came from, without its folder."""
    origin: Origin = "enrolled"
    serial: int = 0
    """How many takes of the word had been learnt in use, with this one; 0 if it was enrolled."""
    added: str = ""
    """In UTC, as ISO 8601."""
    digest: str = ""
    """Of the utterance. The words cut from one sentence share it."""
    pcm: bytes = field(repr=False)
    """One channel of 16-bit samples at 16 kHz."""
    notes: dict[str, bytes] = field(default_factory=dict, repr=False)
    """What networks made of it, by their keys. A note can always be made again."""

    @cached_property
    def label(self) -> str:
        return label_of(self.text)

    @property
    def learnt(self) -> bool:
        return self.origin != "enrolled"

    @property
    def samples(self) -> Floats:
        return as_floats(np.frombuffer(self.pcm, "<i2"))

    @property
    def word(self) -> Floats:
        """The samples between its endpoints."""
        return self.samples[self.endpoints]

    @cached_property
    def endpoints(self) -> slice:
        return find_activity(mel_power(self.samples)).word_samples

    def facts(self) -> dict[str, Any]:
        names = ("id", "text", "speaker", "source", "origin", "added", "duration_s")
        return {name: getattr(self, name) for name in names}

    @property
    def duration_s(self) -> float:
        return len(self.pcm) / 2 / RATE_HZ


class Takes:
    """Sorted by word, and oldest first within one."""

    def __init__(self, takes: Iterable[Take] = ()) -> None:
        self.by_label: dict[str, list[Take]] = {}
        for take in sorted(takes, key=lambda take: (take.label, take.id)):
            self.by_label.setdefault(take.label, []).append(take)
        self.labels = tuple(self.by_label)
        self._derived: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    def __iter__(self) -> Iterator[Take]:
        return (take for takes in self.by_label.values() for take in takes)

    def __len__(self) -> int:
        return sum(map(len, self.by_label.values()))

    def __bool__(self) -> bool:
        return bool(self.labels)

    def without(self, takes: Collection[Take]) -> "Takes":
        return Takes(take for take in self if take not in takes)

    def derived(self, key: Hashable, make: Callable[["Takes"], _T]) -> _T:
        """Whatever an engine learns from these takes is made once, and lives as long as they do."""
        with self._lock:
            if key not in self._derived:
                self._derived[key] = make(self)
            return cast(_T, self._derived[key])
