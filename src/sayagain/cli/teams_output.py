"""What the commands of `sayagain teams` write besides their results."""

import os
from collections.abc import Iterable
from pathlib import Path

import click

OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    taken = {os.path.realpath(path) for path in inputs if path}
    for path in filter(None, outputs):
        if os.path.realpath(path) in taken:
            raise click.UsageError(f"{path} is an input or another output; it would be overwritten")
        taken.add(os.path.realpath(path))


def warn(warnings: Iterable[str], *, err: bool = True) -> None:
    from sayagain.cli.table import plain_text

    for warning in warnings:
        click.echo(f"Warning: {plain_text(warning).plain}", err=err)
