"""From trials to figures. Only counts are kept, so memory does not grow with the trials."""

import difflib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from sayagain.engines.ranking import ALTERNATIVES
from sayagain.lab.labels import plain_slots
from sayagain.lab.rates import Rate, calibration_error, overhead
from sayagain.lab.trials import Trial
from sayagain.profiles.takes import label_of

OUTCOMES = ("correct acceptance", "false acceptance", "false rejection", "correct rejection")
THRESHOLDS = (*(n / 100 for n in range(100)), 0.993, 0.995, 0.997, 0.999)
NOTHING = "(nothing)"

_GROUPS = ("speakers", "intents", "states", "words", "values")
_MOST_KEYS = 5000  # of a group, or confusions; later ones are counted together
_OTHERS = "(all others)"
_CONFUSIONS = 100
_STEPS = 50  # of latency, for each factor of e


class Tally:
    """The main rates, of all trials or of those under one condition."""

    def __init__(self, trials: Iterable[Trial] = ()) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()
        """By kind and outcome."""
        self.ranks: Counter[int] = Counter()
        self._choices: Counter[tuple[float, float, bool, bool]] = Counter()
        for trial in trials:
            self.add(trial)

    def add(self, trial: Trial) -> None:
        command = trial.kind == "command"
        if command or trial.status != "error":  # what was never heard was not well rejected
            self.counts[trial.kind, trial.outcome] += 1
        if command:
            self.ranks[trial.rank] += 1
        if trial.heard or trial.accepted:
            self._choices[trial.confidence, trial.least, trial.rank == 1, command] += 1

    def count(self, kind: str = "", outcome: str = "") -> int:
        counts = self.counts.items()
        return sum(n for (k, o), n in counts if kind in ("", k) and outcome in ("", o))

    def rate(self, outcome: str, kind: str = "") -> Rate:
        return Rate(self.count(kind, outcome), self.count(kind))

    @property
    def first_choice(self) -> Rate:
        return Rate(self.ranks[1], self.count("command"))

    @property
    def overhead(self) -> float | None:
        return overhead(self.ranks, ALTERNATIVES)

    def rates(self) -> dict[str, Any]:
        rates = {
            "right": self.rate("correct acceptance", "command"),
            "first_choice": self.first_choice,
            "wrong": self.rate("false acceptance", "command"),
            "rejected": self.rate("false rejection", "command"),
            "imposters_accepted": self.rate("false acceptance", "imposter"),
        }
        return {name: rate.to_dict() for name, rate in rates.items()}

    def curve(self, thresholds: Iterable[float] = THRESHOLDS) -> list[dict[str, Any]]:
        """What each stated threshold would have given: Coler's two figures, and Lennig's."""
        confidence, least, right, command, counts = self._table()
        right, command = right > 0, command > 0
        total, commands, points = self.count(), self.count("command"), []
        for threshold in thresholds:
            accepted = counts * (confidence >= np.maximum(threshold, least * bool(threshold)))
            kept, false = int(accepted[command].sum()), int(accepted[~right].sum())
            points.append(
                {
                    "threshold": threshold,
                    "rejected": Rate(commands - kept, commands).share,
                    "accuracy_of_accepted": Rate(int(accepted[command & right].sum()), kept).share,
                    "false_acceptances": false,
                    "false_acceptance": Rate(false, total).share,
                    "false_rejection": Rate(commands - kept, total).share,
                }
            )
        return points

    def calibration(self) -> dict[str, Any]:
        confidence, _, right, _, counts = self._table()
        index, bins = np.minimum(confidence * 10, 9).astype(int), []
        for weights in (counts * (index == number) for number in np.unique(index)):
            rate = Rate(int(weights @ right), int(weights.sum()))
            bins.append({"confidence": float(weights @ confidence / rate.total), **rate.to_dict()})
        return {
            "error": calibration_error(confidence, right, counts) if bins else None,
            "bins": bins,
        }

    def _table(self) -> np.ndarray:
        rows = [(*key, count) for key, count in sorted(self._choices.items())]
        return np.array(rows, float).reshape(-1, 5).T


class Measures:
    def __init__(self, conditions: list[str]) -> None:
        self.all = Tally()
        self._conditions = [(name, Tally()) for name in conditions]
        self._groups: dict[str, dict[str, list[int]]] = {name: {} for name in _GROUPS}
        self._confusions: dict[tuple[str, str, bool], list[int]] = {}
        self._reasons: Counter[str] = Counter()
        self._latency: Counter[int] = Counter()
        self._spent: dict[str, float] = defaultdict(float)

    def add(self, trial: Trial) -> None:
        self.all.add(trial)
        self._conditions[trial.condition][1].add(trial)
        if trial.ms:
            self._latency[round(_STEPS * math.log(trial.ms))] += 1
            self._spent["ms"] += trial.ms
            self._spent["seconds"] += trial.seconds
        if trial.rank != 1 and trial.heard and (trial.kind == "command" or trial.accepted):
            for pair in _differences(trial):
                key = (*pair, trial.kind == "imposter")
                _count(self._confusions, key, (_OTHERS, _OTHERS, False), 1, trial.accepted)
        if trial.kind != "command":
            return
        if not trial.accepted:
            self._reasons[trial.reason] += 1
        for group, name, first in _memberships(trial):
            _count(self._groups[group], name, _OTHERS, 1, first, first and trial.accepted)

    def to_dict(self) -> dict[str, Any]:
        tally = self.all
        groups = {group: _worst_first(counts) for group, counts in self._groups.items()}
        confusions = sorted(self._confusions.items(), key=lambda pair: (-pair[1][0], pair[0]))
        return {
            **tally.rates(),
            "outcomes": {name.replace(" ", "_"): tally.rate(name).to_dict() for name in OUTCOMES},
            "conditions": [
                {"name": name, **own.rates(), "overhead": own.overhead}
                for name, own in self._conditions
            ],
            "worst_speaker": _surest_worst(groups["speakers"]),
            **groups,
            "confusions": [
                {"said": said, "heard": heard, "imposter": imposter, "count": n, "accepted": taken}
                for (said, heard, imposter), (n, taken) in confusions[:_CONFUSIONS]
            ],
            "reasons": dict(self._reasons.most_common()),
            "ranking": {
                "ranks": [tally.ranks[rank] for rank in range(1, ALTERNATIVES + 1)],
                "unlisted": tally.ranks[0],
                "overhead": tally.overhead,
            },
            "curve": tally.curve(),
            "calibration": tally.calibration(),
            "latency": self._latencies(),
        }

    def _latencies(self) -> dict[str, float] | None:
        if not self._latency:
            return None
        steps, counts = np.array(sorted(self._latency.items())).T
        shares = {"median_ms": 0.5, "p95_ms": 0.95, "p99_ms": 0.99}
        at = np.searchsorted(counts.cumsum() / counts.sum(), list(shares.values()))
        figures = dict(zip(shares, np.exp(steps[at] / _STEPS).round(1).tolist(), strict=True))
        return figures | {"real_time": self._spent["ms"] / 1000 / (self._spent["seconds"] or 1)}


def _count(counts: dict[Any, list[int]], key: Any, spare: Any, *amounts: int) -> None:
    key = key if key in counts or len(counts) < _MOST_KEYS else spare
    before = counts.get(key, [0] * len(amounts))
    counts[key] = [old + new for old, new in zip(before, amounts, strict=True)]


def _memberships(trial: Trial) -> Iterator[tuple[str, str, bool]]:
    """Each group that a command is in, and whether the first choice was right for it."""
    first = trial.rank == 1
    for group, name in zip(_GROUPS, (trial.speaker, trial.intent, trial.state), strict=False):
        if name:
            yield group, name, first
    heard_words, heard = label_of(trial.heard).split(), plain_slots(trial.heard_slots)
    for word in dict.fromkeys(label_of(trial.text).split()):
        yield "words", word, first or word in heard_words
    for name, value in plain_slots(trial.slots).items():
        yield "values", f"{name} = {value}", first or heard.get(name) == value


def _differences(trial: Trial) -> set[tuple[str, str]]:
    """What was said and what was heard, without what they share."""
    said, heard = label_of(trial.text).split(), label_of(trial.heard).split()
    if trial.kind == "imposter" or not (said or trial.slots):
        return {(" ".join(said) or trial.intent or "(no label)", " ".join(heard))}
    if said:
        edits = difflib.SequenceMatcher(None, said, heard, autojunk=False).get_opcodes()
        pairs = [(said[a:b], heard[c:d]) for kind, a, b, c, d in edits if kind != "equal"]
        return {(" ".join(one) or NOTHING, " ".join(other) or NOTHING) for one, other in pairs}
    wanted, got = plain_slots(trial.slots), plain_slots(trial.heard_slots)
    values = {(wanted.get(name, NOTHING), got.get(name, NOTHING)) for name in wanted | got}
    return {pair for pair in values if pair[0] != pair[1]} or {(trial.intent, trial.heard_intent)}


def _worst_first(counts: Mapping[str, list[int]]) -> list[dict[str, Any]]:
    ordered = sorted(counts.items(), key=lambda pair: (pair[1][2] / pair[1][0], pair[0]))
    return [
        {"name": name, "right": Rate(right, n).to_dict(), "first_choice": Rate(first, n).to_dict()}
        for name, (n, first, right) in ordered
    ]


def _surest_worst(speakers: list[dict[str, Any]]) -> dict[str, Any] | None:
    """One who failed once in one try says little, so those with few clips are passed over."""
    enough = min(10, max((own["right"]["total"] for own in speakers), default=0))
    return next((own for own in speakers if own["right"]["total"] >= enough), None)
