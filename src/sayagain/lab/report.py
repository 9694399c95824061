"""A run as one HTML file."""

import heapq
import json
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any

from sayagain.audio.clip import Clip
from sayagain.audio.mp3 import base64_mp3
from sayagain.errors import AudioError
from sayagain.lab import plots
from sayagain.lab.advice import ORACLES
from sayagain.lab.corpus import Item
from sayagain.lab.pages import templates
from sayagain.lab.rates import percent
from sayagain.lab.trials import Bench, Trial
from sayagain.result import REASONS

MOST_ERRORS = 20_000
MOST_SOUND_S = 2400
"""That is held in the file, at 4 kB a second. Later errors play the recording where it lies."""

_FEWEST_IN_A_BIN = 5
_TEMPLATES = templates("sayagain.lab", ".", percent=percent, file=lambda path: Path(path).name)


def report(
    summary: Mapping[str, Any], clips: Iterable[tuple[Item, list[Trial]]], bench: Bench
) -> str:
    return _TEMPLATES.get_template("report.html").render(
        run=summary,
        errors=_errors(clips, bench),
        plots=_plots(summary, bench),
        frame=plots,
        oracles=ORACLES,
        reasons=REASONS,
        today=date.today(),
    )


def _errors(clips: Iterable[tuple[Item, list[Trial]]], bench: Bench) -> list[dict[str, Any]]:
    """False acceptances first, the surest at the top."""
    false = (
        (item, trial)
        for item, trials in clips
        for trial in trials
        if trial.outcome.startswith("false") and trial.status != "error"
    )
    rows, room_s = [], float(MOST_SOUND_S)
    for item, trial in heapq.nsmallest(
        MOST_ERRORS, false, lambda p: (not p[1].accepted, -p[1].confidence)
    ):
        condition = bench.setup.conditions[trial.condition]
        row = {
            "file": trial.file,
            "speaker": trial.speaker,
            "condition": condition.name,
            **_said_and_heard(trial),
            "confidence": trial.confidence,
            "outcome": _outcome(trial),
        }
        if (room_s := room_s - trial.seconds) > 0:
            try:
                row["sound"] = _mp3(bench.degraded(item, item.clip(), condition))
            except AudioError:
                row["sound"] = ""
        else:
            row["original"] = item.path.as_uri() + (
                "#t={:g},{:g}".format(*item.cut) if item.cut else ""
            )
        rows.append(row)
    return rows


def _said_and_heard(trial: Trial) -> dict[str, str]:
    """Where the label is only values, those that differ."""
    if trial.text or not trial.slots or trial.rank == 1:
        label = trial.text or (trial.heard if trial.rank == 1 else trial.intent)
        return {"said": label or "(no label)", "heard": trial.heard}
    said, heard = (
        _values({name: value for name, value in one.items() if other.get(name) != value})
        for one, other in ((trial.slots, trial.heard_slots), (trial.heard_slots, trial.slots))
    )
    return {"said": said or (f"not {heard}" if heard else trial.intent), "heard": trial.heard}


def _values(slots: Mapping[str, Any]) -> str:
    return ", ".join(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in sorted(slots.items()))


def _outcome(trial: Trial) -> str:
    if trial.accepted:
        return "imposter accepted" if trial.kind == "imposter" else "wrong command"
    return f"rejected: {trial.reason.replace('_', ' ')}"


def _mp3(clip: Clip) -> str:
    return base64_mp3([0.7 * clip.mono()[None]], 32_000)


def _plots(summary: Mapping[str, Any], bench: Bench) -> dict[str, Any]:
    def curve(x: str, y: str) -> dict[str, plots.Points]:
        # The far end, where most commands are rejected, would squeeze the useful part flat.
        most = max(0.5, 1.3 * (summary["rejected"]["rate"] or 0))
        return {"": [(p[x], p[y]) for p in summary["curve"] if (p["rejected"] or 0) <= most]}

    right, wrong, outcomes = summary["right"], summary["wrong"], summary["outcomes"]
    accepted = right["count"] + wrong["count"]
    by_noise: dict[str, list[tuple[float, float]]] = {}
    for condition, own in zip(bench.setup.conditions, summary["conditions"], strict=True):
        if condition.noise:
            point = condition.snr_db, own["right"]["rate"]
            by_noise.setdefault(Path(condition.noise).stem, []).append(point)
    full = (own for own in summary["calibration"]["bins"] if own["total"] >= _FEWEST_IN_A_BIN)
    bins = [(own["confidence"], own["rate"]) for own in full]
    return {
        "noise": plots.plot(
            {name: sorted(points) for name, points in by_noise.items() if len(points) > 1},
            ("Signal-to-noise ratio, dB", "Right"),
            x_unit="dB",
        ),
        "coler": plots.plot(
            curve("rejected", "accuracy_of_accepted"),
            ("Commands rejected", "Right, of those accepted"),
            mark=[(summary["rejected"]["rate"], right["count"] / accepted if accepted else None)],
        ),
        "lennig": plots.plot(
            curve("false_rejection", "false_acceptance"),
            ("False rejections", "False acceptances"),
            mark=[(outcomes["false_rejection"]["rate"], outcomes["false_acceptance"]["rate"])],
        ),
        "calibration": plots.plot(
            {"measured": bins, "ideal": [(0, 0), (1, 1)]}, ("Confidence", "First choice right")
        ),
    }
