"""What commands write besides their results."""

from collections.abc import Iterable
from pathlib import Path

import click

OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


def warn(warnings: Iterable[str], *, err: bool = True) -> None:
    from sayagain.cli.table import plain_text

    for warning in warnings:
        click.echo(f"Warning: {plain_text(warning).plain}", err=err)
