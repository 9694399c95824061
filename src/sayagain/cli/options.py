"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from sayagain.engines.names import DEFAULT_ENGINE, ENGINES

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _pairs(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [value.partition("=") for value in values]
    if not all(name and equals for name, equals, _ in pairs):
        raise click.BadParameter(f"write it as {option.metavar}")
    return {name: value for name, _, value in pairs}


def _lists(
    ctx: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> dict[str, list[str]]:
    if not values:
        return {}
    from sayagain.grammar.formats.phrases import lines_of
    from sayagain.grammar.formats.sources import Sources, decode

    paths = {name: Path(file) for name, file in _pairs(ctx, option, values).items()}
    return {n: lines_of(p, decode(Sources(p.parent).read(p), p)) for n, p in paths.items()}


device_option = click.option(
    "--device", metavar="NAME_OR_NUMBER", help="A sound device; `sayagain devices` lists them."
)


def engine_options(command: _Command) -> _Command:
    """Adds `engine` and `model`."""
    command = click.option(
        "--model",
        metavar="NAME_OR_FOLDER",
        help="A Whisper, such as base.en or small.  [default: tiny.en; tiny for other languages]",
    )(command)
    return click.option(
        "--engine",
        type=click.Choice(ENGINES, case_sensitive=False),
        default=DEFAULT_ENGINE,
        metavar="NAME",
        help=f"{', '.join(ENGINES)}. All but the first need a profile, and no network.",
    )(command)


def selection_options(command: _Command) -> _Command:
    """Adds `state`, `intents`, `lists` and `context`, as the library takes them."""
    options = [
        click.option("--state", metavar="NAME", help="The grammar's state.  [default: its first]"),
        click.option(
            "--intent",
            "intents",
            multiple=True,
            metavar="NAME",
            callback=lambda ctx, option, values: values or None,
            help="Only this intent, and urgent ones. Repeatable.",
        ),
        click.option(
            "--list",
            "lists",
            multiple=True,
            metavar="NAME=FILE",
            callback=_lists,
            help="Fill a list from a file with one name on each line. Repeatable.",
        ),
        click.option(
            "--context",
            multiple=True,
            metavar="KEY=VALUE",
            callback=_pairs,
            help="What is known of the speaker, such as area=kitchen. Repeatable.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command
