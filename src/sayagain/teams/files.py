"""Reads files within a limit, and writes them whole or not at all."""

import os
import tempfile
from pathlib import Path

from sayagain.errors import GrammarError
from sayagain.grammar.formats.sources import decode
from sayagain.teams.errors import TeamsError

MAX_BYTES = 256 * 2**20

File = str | os.PathLike[str]


def read_bytes(path: Path, most: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            if path.stat().st_size > most or len(data := file.read(most + 1)) > most:
                raise TeamsError(f"{path}: the file may have {most >> 20} MB at most")
            return data
    except OSError as error:
        raise TeamsError(f"{path}: cannot read the file: {error.strerror}") from error


def read_text(path: Path) -> str:
    data = read_bytes(path)
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise TeamsError(f"{path}: this is a workbook or a document; save it as CSV or plain text")
    try:
        text = decode(data, path)
    except GrammarError as error:
        raise TeamsError(str(error)) from error
    if "\0" in text:
        raise TeamsError(f"{path}: this is not text; save it as UTF-8")
    return text


def files_in(path: File, suffixes: tuple[str, ...]) -> list[Path]:
    """A file; or those of a folder, at any depth, that have one of the suffixes."""
    if not os.path.isdir(path):
        return [Path(path)]
    found = sorted(
        own
        for own in Path(path).rglob("[!.]*")
        if own.suffix.lower() in suffixes and not own.is_dir()
    )
    if not found:
        raise TeamsError(f"{path}: the folder has no file that ends in {', '.join(suffixes)}")
    return found


def write(path: File, content: bytes) -> None:
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a pipe or a device is not to be replaced
            target.write_bytes(content)
            return
        target = target.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
            with (partial := Path(folder, "partial")).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
    except OSError as error:
        raise TeamsError(f"cannot write {path}: {error.strerror}") from error
