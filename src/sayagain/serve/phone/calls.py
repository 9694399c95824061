"""Finished calls in an SQLite file. Each is written whole before its caller is let go."""

import json
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from sayagain.errors import DialogError
from sayagain.writing import create_private

FORMAT_VERSION = 1
NOT_AUTOMATED = ("operator", "hung_up", "cancelled", "failed", "stopped")

_APPLICATION = int.from_bytes(b"SAYC")
_SCHEMA = f"""
CREATE TABLE calls (number INTEGER PRIMARY KEY, id TEXT NOT NULL, dialog TEXT NOT NULL,
    outcome TEXT NOT NULL, unsent INTEGER NOT NULL, record TEXT NOT NULL);
CREATE INDEX by_id ON calls (id);
CREATE INDEX outbox ON calls (number) WHERE unsent;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT_VERSION};
"""


def default_file() -> Path:
    return user_data_path("sayagain") / "calls.sqlite"


class Calls:
    """Threads and processes may share the file."""

    def __init__(self, path: Path, *, create: bool = True) -> None:
        self.path, self._lock = path, threading.Lock()
        with self._faults():
            if create:
                create_private(path)
            path.stat()
            self._database = sqlite3.connect(
                path, timeout=30, isolation_level=None, check_same_thread=False
            )
            run = self._database.execute
            if not run("SELECT 1 FROM sqlite_master").fetchone():
                self._database.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {_SCHEMA} COMMIT;")
            if run("PRAGMA application_id").fetchone() != (_APPLICATION,):
                raise DialogError(f"{path}: this is not a file of calls; it was left as it is")
            if run("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise DialogError(f"{path}: it is from a newer sayagain than this one; upgrade")

    def add(self, record: Mapping[str, Any], *, unsent: bool) -> None:
        row = [record["id"], record["dialog"], record["outcome"], unsent, json.dumps(record)]
        self._run("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?)", row)

    def get(self, call_id: str) -> dict[str, Any] | None:
        """The latest with that id."""
        rows = self._run(
            "SELECT record FROM calls WHERE id = ? ORDER BY number DESC LIMIT 1", [call_id]
        )
        return json.loads(rows[0][0]) if rows else None

    def unsent(self, after: int, most: int = 100) -> list[tuple[int, str]]:
        """For the webhook: each one's number and JSON."""
        query = (
            "SELECT number, record FROM calls WHERE unsent AND number > ? ORDER BY number LIMIT ?"
        )
        return self._run(query, [after, most])

    def sent(self, number: int) -> None:
        self._run("UPDATE calls SET unsent = 0 WHERE number = ?", [number])

    def summary(self, dialog: str | None = None) -> dict[str, Any]:
        outcomes: Counter[str] = Counter()
        steps: dict[str, Counter[str]] = {}
        entries = extra_turns = last = 0
        query = (
            "SELECT number, record FROM calls WHERE number > ? AND dialog = coalesce(?, dialog) "
            "ORDER BY number LIMIT 500"
        )
        while rows := self._run(query, [last, dialog]):
            last = rows[-1][0]
            for record in (json.loads(text) for _, text in rows):
                outcomes[record["outcome"]] += 1
                entries, extra_turns = (
                    entries + record["entries"],
                    extra_turns + record["extra_turns"],
                )
                faults = [(own["step"], own["reason"]) for own in record["failures"]]
                if record["outcome"] in NOT_AUTOMATED and record["path"]:
                    faults.append((record["path"][-1], f"ended {record['outcome']}"))
                for step, reason in faults:
                    steps.setdefault(step, Counter())[reason] += 1
        total, lost = outcomes.total(), sum(outcomes[name] for name in NOT_AUTOMATED)
        worst = sorted(steps.items(), key=lambda pair: -pair[1].total())
        return {
            "calls": total,
            "automated": 1 - lost / total if total else None,
            "overhead": extra_turns / entries if entries else None,
            "outcomes": dict(outcomes.most_common()),
            "failures": {step: dict(counts.most_common()) for step, counts in worst},
        }

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _run(self, query: str, values: list[Any]) -> list[Any]:
        with self._lock, self._faults():
            return self._database.execute(query, values).fetchall()

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise DialogError(f"{self.path}: cannot use the file of calls: {cause}") from error
