"""Gathers a run into the one object that `evaluate --json` prints."""

import hashlib
from collections import Counter
from typing import Any

from sayagain.lab import advice, oracles
from sayagain.lab.corpus import Corpus
from sayagain.lab.measures import Measures
from sayagain.lab.trials import Bench, Trial

FORMAT_VERSION = 1
LETTERS = {
    ("command", "correct acceptance"): "R",
    ("command", "false acceptance"): "W",
    ("command", "false rejection"): "L",
}
"""A trial, for pairing: right, wrong or lost; for other clips, `x` if false and `.` if not."""

_COUNTS = "total commands equivalents imposters unlabelled outside unreadable enrolled"
_EXAMPLES = 8
_UNREADABLE = 10_000  # that are named


class Summariser:
    def __init__(self, bench: Bench, corpus: Corpus) -> None:
        self._bench, self._corpus = bench, corpus
        self._names = [condition.name for condition in bench.setup.conditions]
        self._measures = Measures(self._names)
        self._clips: Counter[str] = Counter()
        self._outside: dict[str, None] = {}
        self._unreadable: list[dict[str, str]] = []
        self._failed = 0
        self._order = hashlib.sha256()
        self._letters = [bytearray() for _ in self._names]

    def add(self, trials: list[Trial]) -> None:
        """Those of one clip."""
        first = trials[0]
        self._order.update(ascii(first.file).encode())
        self._clips.update(["total", f"{first.kind}s", *["enrolled"] * first.enrolled])
        if first.kind == "imposter":
            label = first.text or " ".join(map(str, first.slots.values())) or first.intent
            self._clips["outside" if label else "unlabelled"] += 1
            if label and len(self._outside) < _EXAMPLES:
                self._outside[label[:60]] = None
        if failed := next((trial for trial in trials if trial.status == "error"), None):
            self._clips["unreadable"] += 1
            if len(self._unreadable) < _UNREADABLE:
                self._unreadable.append(
                    {n: getattr(failed, n) for n in ("file", "reason", "detail")}
                )
        for trial in trials:
            self._measures.add(trial)
            self._failed += trial.kind == "command" and not trial.right and trial.status != "error"
            other = "x" if trial.outcome == "false acceptance" else "."
            self._letters[trial.condition] += LETTERS.get(
                (trial.kind, trial.outcome), other
            ).encode()

    def summary(self, false_acceptance: float, retried: list[dict[str, bool]]) -> dict[str, Any]:
        setup, measures = self._bench.setup, self._measures.to_dict()
        summary = {
            "format": FORMAT_VERSION,
            "accuracy": measures["right"]["rate"],
            "grammar": setup.grammar,
            "corpus": self._corpus.name,
            "synthetic": self._corpus.synthetic,
            "engine": setup.engine,
            "model": setup.model,
            "effort": setup.effort,
            "profile": setup.profile,
            "threshold": self._bench.recognizer.threshold,
            "seed": setup.seed,
            "clips": {name: self._clips[name] for name in _COUNTS.split()},
            "outside": list(self._outside),
            "unreadable": self._unreadable,
            **measures,
        }
        summary["advice"] = {
            "false_acceptance": false_acceptance,
            "threshold": advice.threshold_for(summary, false_acceptance),
            "pairs": advice.pairs_in(summary),
            "oracles": oracles.gains(self._measures.all, self._failed, retried),
        }
        return summary | {
            "warnings": list(advice.warnings_for(summary)),
            "conclusions": list(advice.conclusions(summary)),
            "pairing": {
                "clips": self._order.hexdigest()[:32],
                "trials": [letters.decode() for letters in self._letters],
            },
        }
