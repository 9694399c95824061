"""Transcripts on disk. Each appears whole or not at all, and never in place of an input."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sayagain.errors import OptionError, SayAgainError
from sayagain.transcription.formats import WRITERS, Writer
from sayagain.writing import check_outputs, written


def writer_for(path: Path) -> type[Writer]:
    by_suffix = {writer.suffix: writer for writer in WRITERS.values()}
    if path.suffix.lower() not in by_suffix:
        raise OptionError(f"{path}: a transcript's name must end in {', '.join(by_suffix)}")
    return by_suffix[path.suffix.lower()]


def check_transcripts(outputs: Sequence[Path], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, what would be lost or could not be written."""
    for path in outputs:
        writer_for(path)
        if os.path.exists(path) and not os.path.isfile(path):
            raise OptionError(f"{path} is not a plain file; give the transcript another name")
    check_outputs(outputs, inputs)


@contextmanager
def saved(path: Path) -> Iterator[Writer]:
    """The format is told from the name. An error leaves an older file as it was."""
    kind = writer_for(path)
    with written(path, SayAgainError, kind.encoding) as file:
        yield (writer := kind(file))  # type: ignore[arg-type]
        writer.end()
