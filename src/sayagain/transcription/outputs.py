"""Transcripts on disk. Each appears whole or not at all, and never in place of an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sayagain.errors import OptionError, SayAgainError
from sayagain.transcription.formats import WRITERS, Writer
from sayagain.writing import written


def writer_for(path: Path) -> type[Writer]:
    by_suffix = {writer.suffix: writer for writer in WRITERS.values()}
    if path.suffix.lower() not in by_suffix:
        raise OptionError(f"{path}: a transcript's name must end in {', '.join(by_suffix)}")
    return by_suffix[path.suffix.lower()]


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse, before any work, what would be lost or could not be written."""
    given = {_identity(path) for path in inputs}
    seen = set()
    for path in outputs:
        writer_for(path)
        if (identity := _identity(path)) in given:
            raise OptionError(f"{path} is an input; give the transcript another name")
        if identity in seen:
            raise OptionError(f"{path} would be written twice; give each transcript its own name")
        if os.path.exists(path) and not os.path.isfile(path):
            raise OptionError(f"{path} is not a plain file; give the transcript another name")
        seen.add(identity)


@contextmanager
def saved(path: Path) -> Iterator[Writer]:
    """The format is told from the name. An error leaves an older file as it was."""
    kind = writer_for(path)
    with written(path, SayAgainError, kind.encoding) as file:
        yield (writer := kind(file))  # type: ignore[arg-type]
        writer.end()


def _identity(path: Path) -> object:
    try:
        facts = path.stat()
    except OSError:
        return os.path.realpath(path)
    return facts.st_dev, facts.st_ino
