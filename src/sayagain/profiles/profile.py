"""A speaker's recordings, in one file."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sayagain.errors import ProfileError
from sayagain.profiles.store import Store, create_if_missing, transaction
from sayagain.profiles.takes import Take, Takes, label_of

MAX_TAKES = 20_000
LEARNT_IN_USE = 12
"""Of the takes that a word has learnt, the newest so many are used."""
LEARNT_KEPT = 16
"""The older ones come back into use when newer ones are undone."""
MAX_LEARNT = 2_000


class Profile:
    """Threads and processes may share the file; each sees the others' changes at its next use.

    Args:
        path: The file.
        create: Whether to start an empty profile if there is no such file.

    Raises:
        ProfileError: If the file is missing, damaged, or from a newer sayagain.
    """

    def __init__(self, path: str | os.PathLike[str], *, create: bool = False) -> None:
        self.path = Path(path).absolute()
        self._lock = threading.RLock()
        self._stored: dict[int, Take] = {}
        self._in_use = Takes()
        self._settings: dict[str, float] = {}
        self._stamp: tuple[int, ...] = ()
        if create:
            create_if_missing(self.path)
        self._refresh()

    def __repr__(self) -> str:
        return f"Profile({os.fspath(self.path)!r})"

    @property
    def takes(self) -> Takes:
        """Those that recognition uses."""
        self._refresh()
        return self._in_use

    @property
    def words(self) -> dict[str, int]:
        """How many takes each word has."""
        return {label: len(takes) for label, takes in self.takes.by_label.items()}

    @property
    def settings(self) -> dict[str, float]:
        self._refresh()
        return dict(self._settings)

    def set(self, **settings: float | None) -> None:
        """Keep a listener's `pause_s` or `longest_s` for this speaker. None is the default."""
        with self._writing() as (store, _):
            store.set(settings)

    def select(self, *words_or_ids: str | int) -> list[Take]:
        """Every take of the words, and those with the ids."""
        self._refresh()
        found: dict[int, Take] = {}
        for key in words_or_ids:
            name = label_of(key) if isinstance(key, str) else key
            if not (takes := {i: t for i, t in self._stored.items() if name in (i, t.label)}):
                kind = "word" if isinstance(key, str) else "take"
                raise ProfileError(f"{self.path}: the profile has no {kind} {key!r}")
            found |= takes
        return list(found.values())

    def add(self, takes: Sequence[Take]) -> list[Take]:
        """Store all the takes or, on an error, none. One that is here already is left out."""
        with self._writing() as (store, stored):
            seen = {take.digest for take in stored.values()}
            new = [take for take in takes if take.digest not in seen]
            if sum(not take.learnt for take in stored.values()) + len(new) > MAX_TAKES:
                raise ProfileError(f"{self.path}: a profile holds {MAX_TAKES:,} takes at most")
            added = [store.add(take) for take in new]
            stored |= {take.id: take for take in added}
        return added

    def learn(self, digest: str, takes: Sequence[Take]) -> list[Take]:
        """Store what one utterance taught, in place of whatever it taught before."""
        with self._writing() as (store, stored):
            earlier = [take for take in stored.values() if take.digest == digest]
            if not all(take.learnt for take in earlier):
                return []
            _drop(earlier, store, stored)
            added = []
            for take in takes:
                fellows = [t for t in stored.values() if t.learnt and t.label == take.label]
                _drop(fellows[: 1 - LEARNT_KEPT], store, stored)
                serial = 1 + max((fellow.serial for fellow in fellows), default=0)
                added.append(store.add(replace(take, serial=serial)))
                stored[added[-1].id] = added[-1]
            _drop([take for take in stored.values() if take.learnt][:-MAX_LEARNT], store, stored)
        return added

    def undo(self, steps: int | None = 1) -> list[Take]:
        """Forget what the last utterances taught; with None, all. Enrolled takes stay."""

        def newest(takes: list[Take]) -> list[Take]:
            digests = list(dict.fromkeys(take.digest for take in takes[::-1] if take.learnt))
            undone = set(digests[: steps if steps is None else max(steps, 0)])
            return [take for take in takes if take.learnt and take.digest in undone]

        return self._remove(newest)

    def remove(self, *words_or_ids: str | int) -> list[Take]:
        """Erase every take of the words, and those with the ids."""
        ids = {take.id for take in self.select(*words_or_ids)}
        return self._remove(lambda takes: [take for take in takes if take.id in ids])

    def keep_notes(self, key: str) -> None:
        """Store the notes that a network has made of the takes, so it need not make them again."""
        with self._writing() as (store, stored):
            for take in stored.values():
                if key in take.notes:
                    store.keep_note(take, key)

    def _remove(self, choose: Callable[[list[Take]], list[Take]]) -> list[Take]:
        with self._writing() as (store, stored):
            chosen = choose(list(stored.values()))
            _drop(chosen, store, stored)
        return chosen

    @contextmanager
    def _writing(self) -> Iterator[tuple[Store, dict[int, Take]]]:
        """Gives the takes as they are under the file's lock, for the caller to keep in step."""
        with self._lock:
            with transaction(self.path, writing=True) as store:
                stored = store.takes(self._stored)
                yield store, stored
            self._adopt(stored)
            self._stamp = ()

    def _refresh(self) -> None:
        try:
            status = self.path.stat()
        except OSError as error:
            raise ProfileError(
                f"{self.path}: cannot open the profile: {error.strerror}; "
                "make one with `sayagain enroll`"
            ) from error
        stamp = status.st_ino, status.st_size, status.st_mtime_ns
        with self._lock:
            if stamp != self._stamp:
                with transaction(self.path) as store:
                    self._adopt(store.takes(self._stored))
                    self._settings = store.settings()
                self._stamp = stamp

    def _adopt(self, stored: dict[int, Take]) -> None:
        if stored == self._stored:
            return
        in_use = []
        for takes in Takes(stored.values()).by_label.values():
            in_use += [take for take in takes if not take.learnt]
            in_use += [take for take in takes if take.learnt][-LEARNT_IN_USE:]
        self._stored, self._in_use = stored, Takes(in_use)


ProfileSource = Profile | str | os.PathLike[str]


def open_profile(source: ProfileSource, *, create: bool = False) -> Profile:
    return source if isinstance(source, Profile) else Profile(source, create=create)


def _drop(takes: list[Take], store: Store, stored: dict[int, Take]) -> None:
    store.remove(takes)
    for take in takes:
        del stored[take.id]
