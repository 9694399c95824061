"""The files that hold transcripts and scores."""

import os
from pathlib import Path

from sayagain import files, writing
from sayagain.teams.errors import TeamsError
from sayagain.writing import File

MAX_BYTES = 256 * 2**20


def read_text(path: Path) -> str:
    if "\0" in (text := files.read_text(path, TeamsError, "file", MAX_BYTES)):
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
    with writing.written(path, TeamsError) as file:
        file.write(content)
