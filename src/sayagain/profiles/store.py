"""A profile's file: an SQLite database, so that a write happens whole or not at all.

Every row carries a checksum, since SQLite's own checks do not look inside values.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from sayagain.errors import OptionError, ProfileError
from sayagain.profiles.settings import checked_settings
from sayagain.profiles.takes import Take
from sayagain.writing import create_private

FORMAT_VERSION = 1

_APPLICATION = int.from_bytes(b"SAYA")
_PATIENCE_S = 60  # for another writer to finish
_TABLES = (
    "CREATE TABLE takes (id INTEGER PRIMARY KEY AUTOINCREMENT, facts TEXT NOT NULL, "
    "checksum INTEGER NOT NULL, pcm BLOB NOT NULL)",
    "CREATE TABLE notes (take INTEGER PRIMARY KEY, key TEXT NOT NULL, "
    "checksum INTEGER NOT NULL, note BLOB NOT NULL)",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value REAL NOT NULL) WITHOUT ROWID",
)
_FACTS = ("text", "speaker", "source", "origin", "serial", "added", "digest")


class _DamageError(Exception):
    pass


class Store:
    """One transaction."""

    def __init__(self, database: sqlite3.Connection, blank: bool) -> None:
        self._database, self._blank = database, blank

    def takes(self, known: Mapping[int, Take]) -> dict[int, Take]:
        """Every take by its id. Those that are `known` are not read again."""
        if self._blank:
            return {}
        run = self._database.execute
        if not known and run("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
            raise _DamageError
        takes = {}
        for number, facts, checksum in run("SELECT id, facts, checksum FROM takes").fetchall():
            take = known.get(number)
            same = take is not None and _facts(take) == facts
            takes[number] = take if take and same else self._take(number, facts, checksum)
        return takes

    def _take(self, number: int, facts: str, checksum: int) -> Take:
        run = self._database.execute
        try:
            (pcm,) = run("SELECT pcm FROM takes WHERE id = ?", [number]).fetchone()
            notes = run("SELECT key, note, checksum FROM notes WHERE take = ?", [number]).fetchall()
            if any(_checksum(*row) != wanted for *row, wanted in [(facts, pcm, checksum), *notes]):
                raise _DamageError
            stored = json.loads(facts)
            fields = {name: stored[name] for name in _FACTS}
        except (TypeError, ValueError, LookupError, AttributeError) as error:
            raise _DamageError from error
        return Take(id=number, pcm=pcm, notes={key: note for key, note, _ in notes}, **fields)

    def add(self, take: Take) -> Take:
        take = replace(take, added=datetime.now(UTC).isoformat(timespec="seconds"))
        facts = _facts(take)
        row = self._database.execute(
            "INSERT INTO takes VALUES (NULL, ?, ?, ?)",
            [facts, _checksum(facts, take.pcm), take.pcm],
        )
        take = replace(take, id=row.lastrowid or 0)
        for key in take.notes:
            self.keep_note(take, key)
        return take

    def keep_note(self, take: Take, key: str) -> None:
        """A take has room for one note."""
        note = take.notes[key]
        self._database.execute(
            "REPLACE INTO notes SELECT id, ?, ?, ? FROM takes WHERE id = ? AND NOT EXISTS "
            "(SELECT 1 FROM notes WHERE take = takes.id AND key = ?)",
            [key, _checksum(key, note), note, take.id, key],
        )

    def settings(self) -> dict[str, float]:
        rows = [] if self._blank else self._database.execute("SELECT * FROM settings").fetchall()
        try:
            return checked_settings(dict(rows))
        except (OptionError, TypeError) as error:
            raise _DamageError from error

    def set(self, settings: Mapping[str, float | None]) -> None:
        self._database.executemany("DELETE FROM settings WHERE name = ?", zip(settings))
        rows = checked_settings(settings).items()
        self._database.executemany("INSERT INTO settings VALUES (?, ?)", rows)

    def remove(self, takes: Iterable[Take]) -> None:
        ids = [[take.id] for take in takes]
        self._database.executemany("DELETE FROM takes WHERE id = ?", ids)
        self._database.executemany("DELETE FROM notes WHERE take = ?", ids)


@contextmanager
def transaction(path: Path, *, writing: bool = False) -> Iterator[Store]:
    """A file of no bytes is a profile with nothing in it yet."""
    try:
        uri = f"{path.absolute().as_uri()}?mode=rw"
        opened = sqlite3.connect(uri, timeout=_PATIENCE_S, isolation_level=None, uri=True)
        with closing(opened) as database:
            database.execute("PRAGMA secure_delete = ON")
            if writing and not path.stat().st_size:
                database.execute("PRAGMA auto_vacuum = FULL")
            database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            blank = _is_blank(database, path)
            if blank and writing:
                database.execute(f"PRAGMA application_id = {_APPLICATION}")
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                for table in _TABLES:
                    database.execute(table)
            yield Store(database, blank and not writing)
            database.execute("COMMIT")
    except (sqlite3.Error, _DamageError, UnicodeError, OSError) as error:
        raise ProfileError(f"{path}: {_explain(error)}") from error


def create_if_missing(path: Path) -> None:
    """Recordings of a voice are for their owner alone to read."""
    try:
        create_private(path)
    except OSError as error:
        raise ProfileError(f"{path}: cannot create the profile: {error.strerror}") from error


def _is_blank(database: sqlite3.Connection, path: Path) -> bool:
    ((application,),) = database.execute("PRAGMA application_id")
    ((version,),) = database.execute("PRAGMA user_version")
    tables = {sql for (sql,) in database.execute("SELECT sql FROM sqlite_master")}
    if not (application or version or tables) and path.stat().st_size % 512 == 0:
        return True
    if application != _APPLICATION:
        raise ProfileError(f"{path}: this is not a sayagain profile; it was left as it is")
    if version > FORMAT_VERSION:
        raise ProfileError(
            f"{path}: the profile has format {version}, from a newer sayagain than this one, "
            f"which reads format {FORMAT_VERSION}; upgrade sayagain. The file was left as it is"
        )
    if tables != {*_TABLES, "CREATE TABLE sqlite_sequence(name,seq)"}:
        raise _DamageError
    return False


def _explain(error: Exception) -> str:
    code = getattr(error, "sqlite_errorname", "")
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")) or isinstance(error, OSError):
        return f"cannot use the disk ({error}); is it full? What was stored before is safe"
    if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return f"another program has held the profile for {_PATIENCE_S} s; try again"
    if code.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")):
        return f"cannot open the profile ({error}); it must be a file that you may use"
    return (
        "the profile is damaged, or is not a sayagain profile; it was left as it is. "
        "Restore a copy, or enrol into a new file"
    )


def _facts(take: Take) -> str:
    return json.dumps({name: getattr(take, name) for name in _FACTS})


def _checksum(text: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(text.encode()))
