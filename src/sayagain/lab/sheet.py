"""A run's trials as CSV."""

import csv
import io
import itertools
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from sayagain.lab.trials import Trial
from sayagain.tables import as_cell

_COLUMNS = (
    "file condition speaker state kind text intent slots outcome status reason "
    "heard heard_intent heard_slots confidence rank ms"
)


def lines(trials: Iterable[Trial], summary: Mapping[str, Any]) -> Iterator[str]:
    names, columns = [own["name"] for own in summary["conditions"]], _COLUMNS.split()

    def cell(trial: Trial, column: str) -> Any:
        value = names[trial.condition] if column == "condition" else getattr(trial, column)
        if isinstance(value, dict):
            return json.dumps(value, ensure_ascii=False) if value else ""
        if column == "outcome" and trial.status == "error":
            return "unreadable"
        return as_cell(value) if isinstance(value, str) else value

    rows = ([cell(trial, column) for column in columns] for trial in trials)
    for row in itertools.chain([columns], rows):
        csv.writer(line := io.StringIO()).writerow(row)
        yield line.getvalue()
