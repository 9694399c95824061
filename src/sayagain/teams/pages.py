"""Writes pages and sheets in which users' words stay text."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from sayagain.lab.pages import templates
from sayagain.tables import as_cell
from sayagain.teams import plots
from sayagain.teams.evaluation import Evaluation, described
from sayagain.teams.files import write
from sayagain.teams.missions import Mission, clock
from sayagain.transcription.outputs import saved
from sayagain.writing import File

_MOST_DOTS = 2000
_TEMPLATES = templates(
    "sayagain.teams",
    "templates",
    clock=clock,
    described=described,
    share="{:.0%}".format,
    score="{:,.10g}".format,
)


def write_page(template: str, path: File, **facts: Any) -> None:
    page = _TEMPLATES.get_template(template).render(today=date.today(), **facts)
    write(path, page.encode(errors="replace"))


def write_sheet(path: File, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(headings)
    writer.writerows([as_cell(own) if isinstance(own, str) else own for own in row] for row in rows)
    write(path, text.getvalue().encode("utf-8-sig", errors="replace"))


def write_evaluation(evaluation: Evaluation, path: File) -> None:
    scores = evaluation.corpus.scores
    pairs = list(zip(scores, evaluation.predicted, strict=True))[:: len(scores) // _MOST_DOTS + 1]
    ends = [float(scores.min()), float(scores.max())]
    series = {"": [(x, y, y, y) for x, y in pairs]}
    dots = plots.plot(plots.Axis(ends, "Score"), "Predicted, with the team held out", series, ends)
    write_page("evaluation.html", path, run=evaluation.summary, dots=dots)


def write_turns(mission: Mission, path: Path) -> None:
    """In the format that the name tells."""
    with saved(path) as writer:
        for turn in mission.turns:
            writer.write(turn, mission.name, mission.team)
