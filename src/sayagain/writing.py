"""Files are written whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from sayagain.errors import SayAgainError

File = str | os.PathLike[str]
Fault = Callable[[str], SayAgainError]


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
