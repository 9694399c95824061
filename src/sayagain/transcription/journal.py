"""What a run has heard so far, on disk, so that a run that was stopped need not hear it again."""

import hashlib
import json
import sqlite3
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sayagain.arrays import Floats
from sayagain.model.cache import cache_folder, journal_folder
from sayagain.transcription.turns import Word

FORMAT_VERSION = 1


Hear = Callable[[Floats], list[Word]]


@contextmanager
def remembered(hear: Hear, *settings: object) -> Iterator[Hear]:
    """`hear`, but each answer is kept until the block ends without an error.

    `settings` name the run, and are all that decides its words besides the sound. Answers are
    found by their sound, so a recording that has changed never gets an old one.
    """
    key = hashlib.sha256(repr(settings).encode()).hexdigest()[:32]
    path = cache_folder("transcripts") / f"{key}.v{FORMAT_VERSION}.sqlite"
    store: sqlite3.Connection | None = None

    @contextmanager
    def optional() -> Iterator[None]:
        nonlocal store
        try:
            yield
        except (OSError, sqlite3.Error, ValueError, TypeError) as error:
            warnings.warn(f"this run cannot be resumed: {path}: {error}", stacklevel=1)
            store = None

    def recall(samples: Floats) -> list[Word]:
        sound = hashlib.sha256(samples.tobytes()).digest()
        with optional():
            query = "SELECT words FROM heard WHERE sound = ?"
            if store and (row := store.execute(query, [sound]).fetchone()):
                return [Word(*word) for word in json.loads(row[0])]
        words = hear(samples)
        with optional():
            if store:
                store.execute("REPLACE INTO heard VALUES (?, ?)", [sound, json.dumps(words)])
        return words

    with optional():
        journal_folder("transcripts")
        store = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        store.execute("PRAGMA synchronous = OFF")
        store.execute("CREATE TABLE IF NOT EXISTS heard (sound BLOB PRIMARY KEY, words TEXT)")
    try:
        yield recall
    finally:
        if store:
            store.close()
    with suppress(OSError):
        path.unlink()
