"""`sayagain evaluate` and `compare`."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from sayagain.cli.options import (
    array_options,
    engine_options,
    recognition_options,
    selection_options,
)
from sayagain.cli.output import OUTPUT, warn
from sayagain.errors import LabError
from sayagain.writing import check_outputs


def _ratios(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[Any]:
    parts = [part.strip().lower() for value in values for part in value.split(",")]
    try:
        return [None if part == "clean" else float(part) for part in parts]
    except ValueError as error:
        raise click.BadParameter("give decibels, as in 0,6,12,clean") from error


def _share(ctx: click.Context, option: click.Parameter, value: str | None) -> float | None:
    try:
        if value is None:
            return None
        if 0 <= (share := float(value.rstrip("%")) / (100 if "%" in value else 1)) <= 1:
            return share
    except ValueError:
        pass
    raise click.BadParameter("give a share from 0 to 1, or a percentage such as 95%")


@click.command()
@click.argument("grammar")
@click.argument("manifest", required=False)
@click.option("--report", type=OUTPUT, metavar="HTML", help="Write a report with plots and sound.")
@click.option("--csv", "sheet", type=OUTPUT, metavar="FILE", help="Write a row for each trial.")
@click.option("--save", type=OUTPUT, metavar="JSON", help="Write the figures, for `compare`.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
@click.option(
    "--noise",
    "noises",
    multiple=True,
    metavar="NAME_OR_FILE",
    help="white, pink, rotor or a recording. Repeatable.",
)
@click.option(
    "--snr",
    "ratios",
    multiple=True,
    metavar="DB,...",
    callback=_ratios,
    help="Ratios for each noise; `clean` is none.  [default: 10]",
)
@click.option("--telephone", is_flag=True, help="Through a telephone line.")
@click.option("--reverb", type=float, default=0, metavar="SECONDS", help="Reverberation time.")
@click.option("--vibration", metavar="KIND", help="Simulated: smooth, rough or helicopter.")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="For the noise.")
@click.option(
    "--false-acceptance",
    default="1%",
    metavar="SHARE",
    callback=_share,
    show_default=True,
    help="The rate for which to advise a threshold.",
)
@click.option("--save-threshold", is_flag=True, help="Make that the grammar's threshold.")
@click.option("--fail-under", metavar="SHARE", callback=_share, help="Exit 1 at a lower accuracy.")
@click.option(
    "--oracles",
    "retried",
    type=click.IntRange(0),
    metavar="N",
    help="Failures that the oracles hear again.  [default: 20, or 2% of the trials]",
)
@click.option("--voice", "voices", multiple=True, metavar="NAME", help="Piper's. Repeatable.")
@click.option(
    "--sentences", type=click.IntRange(1, 10_000), default=60, metavar="N", help="To synthesise."
)
@click.option(
    "--workers",
    "--threads",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Processes.  [default: one for each core]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@recognition_options
@engine_options
@array_options
@selection_options
def evaluate(
    grammar: str,
    manifest: str | None,
    report: Path | None,
    sheet: Path | None,
    save: Path | None,
    as_json: bool,
    noises: tuple[str, ...],
    ratios: list[float | None],
    telephone: bool,
    reverb: float,
    vibration: str | None,
    save_threshold: bool,
    fail_under: float | None,
    **options: Any,
) -> None:
    """Measure GRAMMAR on the clips of MANIFEST, and advise; with none, on synthesised voices.

    MANIFEST is a CSV file, NeMo JSON lines, a Kaldi directory, or folders named by word. The exit
    status is 1 if a clip could not be read, or the accuracy is under --fail-under.
    """
    if ratios and not noises:
        raise click.UsageError("--snr needs --noise")
    if save_threshold and not manifest:
        raise click.UsageError("--save-threshold needs real recordings")
    check_outputs([report, sheet, save], [grammar, manifest, options["profile"], *noises])

    from sayagain.cli.table import with_progress
    from sayagain.lab.conditions import conditions
    from sayagain.lab.evaluation import evaluate as run

    if noises or telephone or reverb or vibration:
        others = {"telephone": telephone, "reverb_s": reverb, "vibration": vibration}
        options["conditions"] = conditions(noises, ratios, **others)
    try:
        evaluation = run(grammar, manifest, progress=with_progress, **options)
    except KeyboardInterrupt:
        raise LabError("interrupted; the same command carries on from here") from None
    summary = evaluation.summary
    if as_json:
        click.echo(json.dumps(summary))
        warn(summary["warnings"])
    else:
        from sayagain.cli.lab_tables import print_evaluation

        print_evaluation(summary)
    for path, write in [
        (save, evaluation.write_json),
        (sheet, evaluation.write_csv),
        (report, evaluation.write_report),
    ]:
        if path:
            write(path)
            click.echo(f"Wrote {path}", err=True)
    if save_threshold:
        click.echo(f"Wrote {evaluation.save_threshold()}", err=True)
    if fail_under is not None and (evaluation.accuracy or 0) < fail_under:
        raise LabError(f"the accuracy, {evaluation.accuracy or 0:.4f}, is under {fail_under:g}")
    sys.exit(int(bool(summary["clips"]["unreadable"])))


@click.command()
@click.argument("first")
@click.argument("second")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def compare(first: str, second: str, as_json: bool) -> None:
    """Set two runs on the same clips side by side. Each is a file from `evaluate --save`."""
    from sayagain.cli.lab_tables import print_comparison
    from sayagain.lab.comparison import compare as compare_runs

    comparison = compare_runs(first, second)
    if as_json:
        click.echo(json.dumps(comparison))
    else:
        print_comparison(comparison, first, second)
