"""The figures of `sayagain teams`, for people to read."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import click

from sayagain.cli.table import counted, print_table, show
from sayagain.teams import Flag, Prediction, Score, Turn
from sayagain.teams.evaluation import described
from sayagain.teams.missions import clock


def print_evaluation(summary: Mapping[str, Any]) -> None:
    missions, teams = counted(summary["missions"], "mission"), counted(summary["teams"], "team")
    show(f"{missions} of {teams}, held out by team in {summary['folds']} folds\n")
    methods = summary["methods"].items()
    print_table(
        ("Method", "r (95% interval)", "Mean error"),
        [(name, described(own), f"{own['mean_error']:g}") for name, own in methods],
    )
    if columns := summary["columns"]:
        show("")
        print_table(
            ("Column", "Its own r", "The speech beside it"),
            [(own["name"], described(own), described(own["left"])) for own in columns],
        )
    show("".join(f"\n- {line}" for line in summary["conclusions"]))


def print_predictions(predictions: Sequence[Prediction]) -> None:
    doubted = any(own.warnings for own in predictions)
    print_table(
        ("Mission", "Predicted score", "90% interval", *["Warnings"] * doubted),
        [
            (own.mission, f"{own.score:.10g}", _interval(own), *[" ".join(own.warnings)] * doubted)
            for own in predictions
        ],
    )


def print_study(study: Mapping[str, Any]) -> None:
    singles = {"Verbatim": study["verbatim"], "A real recogniser": study["recognised"]}
    rows = [
        (name, f"{own['error']:.0%}", *map(described, own["r"].values()), f"{own['cosine']:.2f}")
        for name, own in singles.items()
        if own
    ]
    for level in study["levels"]:
        means = (f"{own['mean']:.2f}" for own in (*level["r"].values(), level["cosine"]))
        rows.append((level["name"], f"{level['error']:.0%}", *means))
    methods = (f"r, {name}" for name in study["verbatim"]["r"])
    print_table(("Transcripts", "Word error", *methods, "Cosine"), rows)
    show("\nBrackets hold 95% intervals. Where one includes zero, no skill was found.", "dim")


def print_event(event: Turn | Score | Flag, as_json: bool) -> None:
    if as_json and isinstance(event, Turn):
        fields = {name: getattr(event, name) for name in ("speaker", "text", "start", "end")}
        click.echo(json.dumps({"event": "turn"} | fields))
    elif as_json:
        click.echo(json.dumps({"event": None} | asdict(event)))
    elif isinstance(event, Turn):
        _line(event.start, f"{event.speaker}: {event.text}", "dim")
    elif isinstance(event, Score):
        _line(event.at, f"Score so far: {event.score:.10g} ({_interval(event)})", "bold")
    else:
        _line(event.at, event.text, "bold red" if event.event == "failure" else "bold yellow")


def _line(at: float | None, text: str, style: str) -> None:
    show(f"{'' if at is None else clock(at):>7}  {' '.join(text.split())}", style)


def _interval(own: Prediction | Score) -> str:
    return f"{own.low:.10g} to {own.high:.10g}"
