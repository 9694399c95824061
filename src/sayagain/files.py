"""Users' files: read within a limit, and written whole or not at all."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from sayagain.errors import GrammarError, SayAgainError
from sayagain.grammar.formats.sources import decode

MAX_BYTES = 64 * 2**20

File = str | os.PathLike[str]
Fault = Callable[[str], SayAgainError]


def read_bytes(path: Path, fault: Fault, what: str = "file", most: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            if path.stat().st_size > most or len(data := file.read(most + 1)) > most:
                raise fault(f"{path}: a {what} may have {most >> 20} MB at most")
            return data
    except OSError as error:
        raise fault(f"{path}: cannot read the {what}: {error.strerror}") from error


def read_text(path: Path, fault: Fault, what: str = "manifest", most: int = MAX_BYTES) -> str:
    data = read_bytes(path, fault, what, most)
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise fault(f"{path}: this is a workbook or a document; save it as CSV or plain text")
    try:
        return decode(data, path)
    except GrammarError as error:
        raise fault(str(error)) from error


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
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
    except BrokenPipeError:  # of standard output, and no fault of this file's
        raise
    except OSError as error:
        raise fault(f"cannot write {path}: {error.strerror}") from error
