"""Files are written whole or not at all, and never in place of an input."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from sayagain.errors import OptionError, SayAgainError

File = str | os.PathLike[str]
Fault = Callable[[str], SayAgainError]


def check_outputs(outputs: Iterable[File | None], inputs: Iterable[File | None]) -> None:
    """Refuse, before any work, what would take the place of an input or of another output."""
    given, seen = set(map(_identity, filter(None, inputs))), set()
    for path in filter(None, outputs):
        if (identity := _identity(path)) in given:
            raise OptionError(f"{path} is an input, and would be overwritten; give another name")
        if identity in seen:
            raise OptionError(f"{path} would be written twice; give each output its own name")
        seen.add(identity)


def create_private(path: Path) -> None:
    """An empty file that only its owner may read, unless there is one already."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


@contextmanager
def written(path: File, fault: Fault, encoding: str | None = None) -> Iterator[IO[Any]]:
    """For bytes, or for text in an `encoding`. An error leaves an older file as it was."""

    def opened(where: File) -> IO[Any]:
        if encoding:
            return open(where, "w", encoding=encoding, errors="replace", newline="")
        return open(where, "wb")

    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device stays one
            with opened(path) as file:
                yield file
            return
        (target := Path(path).resolve()).parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
            with opened(partial := Path(folder, "partial")) as file:
                if target.exists():  # a private file stays private
                    shutil.copymode(target, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
    except BrokenPipeError:  # of standard output, and no fault of this file's
        raise
    except OSError as error:
        raise fault(f"cannot write {path}: {error.strerror}") from error


def _identity(path: File) -> object:
    try:
        facts = os.stat(path)
    except OSError:
        return os.path.realpath(path)
    return facts.st_dev, facts.st_ino
