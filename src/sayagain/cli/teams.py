"""`sayagain teams`, and its commands that learn from scored missions."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from pathlib import Path
from typing import Any

import click

from sayagain.cli.output import OUTPUT, warn
from sayagain.cli.teams_mission import debrief, live
from sayagain.writing import check_outputs

_METHOD = click.option(
    "--method",
    type=click.Choice(["ridge", "k-near", "lsa-plus", "word-count"], case_sensitive=False),
    default="ridge",
    show_default=True,
    help="k-near and lsa-plus are the paper's.",
)
_JSON = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
_REPORT = click.option("--report", type=OUTPUT, metavar="HTML", help="Write a page with plots.")


def _reads_corpus(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `corpus`."""

    @click.argument("turns", type=Path)
    @click.argument("scores", type=Path)
    @click.option("--score", default="score", metavar="COLUMN", help="The scores' heading.")
    @click.option(
        "--columns",
        type=Path,
        metavar="CSV",
        help="More about each mission.  [default: missions.csv beside SCORES]",
    )
    @click.option(
        "--background",
        type=Path,
        multiple=True,
        metavar="PATH",
        help="Texts about the domain, for the LSA space. Repeatable.",
    )
    @wraps(command)
    def with_corpus(
        turns: Path, scores: Path, score: str, columns: Path, background: list[Path], **rest: Any
    ) -> None:
        check_outputs(
            [rest.get(name) for name in ("report", "sheet", "output")],
            [turns, scores, columns, *background, rest.get("recognised")],
        )
        from sayagain.teams import read_corpus

        more: dict[str, Any] = {"score": score, "columns": columns, "background": background}
        command(corpus=read_corpus(turns, scores, **more), **rest)

    return with_corpus


def _print(figures: dict[str, Any], as_json: bool, readable: Callable[[Any], None]) -> None:
    if as_json:
        click.echo(json.dumps(figures))
    else:
        readable(figures)
    warn(figures["warnings"], err=as_json)


@click.group(commands=[debrief, live])
def teams() -> None:
    """Predict a team's performance from its speech, and debrief it.

    TURNS is a transcript of many missions, or a folder with one for each. SCORES is a CSV file
    with the columns mission, team and score, and perhaps notes.
    """


@teams.command()
@_reads_corpus
@_METHOD
@click.option(
    "--permutations", type=click.IntRange(19, 999), default=99, metavar="N", show_default=True
)
@_REPORT
@click.option("--csv", "sheet", type=OUTPUT, metavar="FILE", help="Write each held-out prediction.")
@_JSON
def evaluate(
    corpus: Any, method: str, permutations: int, report: Path, sheet: Path, as_json: bool
) -> None:
    """Measure how well TURNS predict SCORES.

    Whole teams are held out. A model that predicts nothing is a finding: the exit status is 0.
    """
    from sayagain import teams
    from sayagain.cli.teams_tables import print_evaluation
    from sayagain.teams.pages import write_sheet

    evaluation = teams.evaluate(corpus, method, permutations=permutations)
    _print(evaluation.summary, as_json, print_evaluation)
    if report:
        teams.write_evaluation(evaluation, report)
    if sheet:
        pairs = zip(corpus.missions, evaluation.predicted, strict=True)
        rows = ((own.name, own.team, own.score, float(f"{guess:.6g}")) for own, guess in pairs)
        write_sheet(sheet, ("mission", "team", "score", "predicted"), rows)


@teams.command()
@_reads_corpus
@click.option(
    "-o", "--output", type=OUTPUT, default="team.model", metavar="MODEL", show_default=True
)
@_METHOD
@click.option("--lower-is-better", is_flag=True, help="The score counts errors, time or the like.")
@_JSON
def train(corpus: Any, output: Path, method: str, lower_is_better: bool, as_json: bool) -> None:
    """Learn to predict SCORES from TURNS. Teams are held out first, to find the interval."""
    from sayagain import teams
    from sayagain.cli.teams_tables import print_evaluation
    from sayagain.teams.store import check_free

    check_free(output)
    model = teams.train(corpus, method, lower_is_better=lower_is_better)
    model.save(output)
    _print(model.evaluation, as_json, print_evaluation)
    click.echo(f"Wrote {output}", err=True)


@teams.command()
@click.argument("model", type=Path)
@click.argument("transcripts", type=Path, nargs=-1, required=True)
@click.option("--csv", "sheet", type=OUTPUT, metavar="FILE", help="Write a row for each mission.")
@_JSON
def predict(model: Path, transcripts: tuple[Path, ...], sheet: Path, as_json: bool) -> None:
    """Predict each mission's score, with a 90% interval. The exit status is 1 if one is empty."""
    check_outputs([sheet], [model, *transcripts])
    from sayagain.cli.teams_tables import print_predictions
    from sayagain.teams import Model, TeamsError, read_missions
    from sayagain.teams.errors import listed
    from sayagain.teams.pages import write_sheet

    trained = Model.load(model)
    warnings = trained.cautions
    missions = read_missions(transcripts, warnings)
    predictions = [trained.predict(own) for own in missions if own.turns]
    if as_json:
        for own in predictions:
            click.echo(json.dumps(asdict(own) | {"skill": trained.evaluation["skill"]}))
    elif predictions:
        print_predictions(predictions)
    warn(warnings)
    if sheet:
        rows = ((p.mission, p.score, p.low, p.high, " ".join(p.warnings)) for p in predictions)
        write_sheet(sheet, ("mission", "predicted", "low", "high", "warnings"), rows)
    if empty := [own.name for own in missions if not own.turns]:
        raise TeamsError(f"empty missions have no prediction: {listed(empty)}")


@teams.command()
@_reads_corpus
@click.option(
    "--recognised", type=Path, metavar="TURNS", help="The same missions, from a real recogniser."
)
@click.option(
    "--level",
    "names",
    multiple=True,
    metavar="NAME",
    help='Only levels with this in their name, such as 57% or "best lpc"; or none. Repeatable.',
)
@click.option("--samples", type=click.IntRange(1, 100), default=5, metavar="N", show_default=True)
@click.option("--seed", type=int, default=0, metavar="N", help="For the errors.")
@_REPORT
@_JSON
def noise(
    corpus: Any, recognised: Path, names: list[str], report: Path, as_json: bool, **options: Any
) -> None:
    """Repeat the paper's noise study. It garbles TURNS at twelve levels, and predicts SCORES."""
    from sayagain import teams
    from sayagain.cli.table import with_progress
    from sayagain.cli.teams_tables import print_study

    wanted, known = (
        [name.lower() for name in names],
        {own.name.lower(): own for own in teams.LEVELS},
    )
    if any(part != "none" and not any(part in name for name in known) for part in wanted):
        raise click.BadParameter(f"choose from {', '.join(known)}", param_hint="--level")
    levels = [own for name, own in known.items() if any(part in name for part in wanted or [""])]
    heard = teams.read_missions(recognised) if recognised else None
    study = teams.noise_study(
        corpus, levels=levels, recognised=heard, progress=with_progress, **options
    )
    _print(study, as_json, print_study)
    if report:
        teams.write_study(study, report)
