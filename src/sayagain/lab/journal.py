"""A run's trials on disk: memory stays flat, and a run that was interrupted carries on."""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from typing import IO

from filelock import FileLock, Timeout

from sayagain.errors import LabError
from sayagain.lab.trials import Trial
from sayagain.model.cache import cache_folder, journal_folder


class Journal:
    """A line for each clip. `key` stands for everything that decides the trials."""

    def __init__(self, key: str) -> None:
        folder = cache_folder("runs")
        self._path, self._lock = folder / f"{key}.jsonl", FileLock(folder / f"{key}.lock")
        self._file: IO[bytes]
        try:
            journal_folder("runs")
            self._lock.acquire(blocking=False)
            self._file = self._path.open("a+b")
        except (Timeout, OSError):  # the same run is under way, or the cache is read-only
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self.done = size = 0
        """Clips."""
        self._file.seek(0)
        with contextlib.suppress(ValueError):
            for line in self._file:
                json.loads(line if line.endswith(b"\n") else b"")
                self.done, size = self.done + 1, size + len(line)
        self._file.truncate(size)

    def __iter__(self) -> Iterator[list[Trial]]:
        self._file.seek(0)
        for line in self._file:
            yield [Trial(*fields) for fields in json.loads(line)]

    def __del__(self) -> None:
        self._file.close()

    def add(self, clips: list[list[Trial]]) -> None:
        try:
            self._file.write("".join(json.dumps(trials) + "\n" for trials in clips).encode())
            self._file.flush()
        except OSError as error:
            raise LabError(f"cannot write to {self._path.parent}: {error.strerror}") from error

    def close(self, *, finished: bool) -> None:
        """A finished run leaves nothing behind, and its trials can still be read."""
        if finished and self._lock.is_locked:
            kept, self._file = self._file, tempfile.TemporaryFile()  # noqa: SIM115
            with kept:
                kept.seek(0)
                self._file.writelines(kept)
            self._path.unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                self._path.with_suffix(".lock").unlink()
        self._lock.release()
