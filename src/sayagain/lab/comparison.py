"""Two runs on the same clips, side by side, with a paired test."""

import json
import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sayagain.errors import LabError
from sayagain.files import read_text
from sayagain.lab.rates import Rate, paired_p
from sayagain.lab.summary import FORMAT_VERSION

Run = str | os.PathLike[str] | Mapping[str, Any]
"""A summary, or the file that `evaluate --json` or `--save` wrote."""

_SIGNIFICANT = 0.05


def compare(first: Run, second: Run) -> dict[str, Any]:
    """Conditions are paired by name; or, if the runs share no name, in their order."""
    (clips, one), (other_clips, other) = _pairing(first), _pairing(second)
    if clips != other_clips:
        raise LabError("the runs are not of the same clips in the same order, so cannot be paired")
    names = [(name, name) for name in one if name in other]
    if not names and len(one) != len(other):
        raise LabError("the runs share no condition, and have different numbers of them")
    counts = {
        a if a == b else f"{a} / {b}": Counter(zip(one[a], other[b], strict=False))
        for a, b in names or zip(one, other, strict=True)
    }
    whole = _tested(sum(counts.values(), Counter()))
    return whole | {"conditions": [{"name": name, **_tested(own)} for name, own in counts.items()]}


def _tested(pairs: Counter[tuple[str, str]]) -> dict[str, Any]:
    def test(among: str, hits: str, good: bool) -> dict[str, Any]:
        cells: Counter[tuple[bool, bool]] = Counter()
        for (a, b), count in pairs.items():
            if a in among and b in among:
                cells[a in hits, b in hits] += count
        both, only_first, only_second = cells[True, True], cells[True, False], cells[False, True]
        p = paired_p(only_first, only_second)
        better = "second" if (only_second > only_first) == good else "first"
        return {
            "first": Rate(both + only_first, cells.total()).to_dict(),
            "second": Rate(both + only_second, cells.total()).to_dict(),
            "only_first": only_first,
            "only_second": only_second,
            "p": p,
            "better": better if p < _SIGNIFICANT else None,
        }

    return {"right": test("RWL", "R", True), "false_acceptance": test("RWLx.", "Wx", False)}


def _pairing(run: Run) -> tuple[str, dict[str, str]]:
    name = "a run" if isinstance(run, Mapping) else os.fspath(run)
    text = "" if isinstance(run, Mapping) else read_text(Path(run), LabError, "run")
    try:
        summary = run if isinstance(run, Mapping) else json.loads(text)
        newer = summary["format"] > FORMAT_VERSION
        if not newer:
            names = [str(condition["name"]) for condition in summary["conditions"]]
            trials = map(str, summary["pairing"]["trials"])
            return summary["pairing"]["clips"], dict(zip(names, trials, strict=True))
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise LabError(f"{name}: this is not what `sayagain evaluate --json` writes") from error
    raise LabError(f"{name}: it is from a newer sayagain than this one; upgrade")
