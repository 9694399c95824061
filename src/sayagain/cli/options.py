"""Options that several commands share."""

import runpy
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from sayagain.engines.effort import DEFAULT_EFFORT, EFFORTS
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
    from sayagain.errors import GrammarError
    from sayagain.files import read_text
    from sayagain.grammar.formats.phrases import lines_of

    paths = {name: Path(file) for name, file in _pairs(ctx, option, values).items()}
    return {n: lines_of(p, read_text(p, GrammarError, "list")) for n, p in paths.items()}


def _functions(ctx: click.Context, option: click.Parameter, file: str | None) -> dict[str, Any]:
    try:
        names = runpy.run_path(file) if file else {}
    except Exception as error:  # the user's own code
        raise click.BadParameter(f"{type(error).__name__}: {error}") from error
    return {name: own for name, own in names.items() if callable(own) and name[0] != "_"}


functions_option = click.option(
    "--functions",
    metavar="FILE.py",
    callback=_functions,
    help="Run this Python file, for the functions that the dialog's `do` steps name.",
)
learn_option = click.option(
    "--learn", is_flag=True, help="Let the profile learn from sure results, unconfirmed."
)
effort_option = click.option(
    "--effort",
    type=click.Choice(EFFORTS, case_sensitive=False),
    default=DEFAULT_EFFORT,
    show_default=True,
    help="What a doubtful utterance in noise may cost.",
)
model_option = click.option(
    "--model",
    metavar="NAME_OR_FOLDER",
    help="A Whisper, such as base.en or small.  [default: tiny.en; tiny for other languages]",
)
device_option = click.option(
    "--device", metavar="NAME_OR_NUMBER", help="A sound device; `sayagain devices` lists them."
)


def engine_options(command: _Command) -> _Command:
    """Adds `engine` and `model`."""
    command = model_option(command)
    return click.option(
        "--engine",
        default=DEFAULT_ENGINE,
        metavar="NAME",
        help=f"{', '.join(ENGINES)}. All but the first need a profile, and no network. "
        "Several, with commas between, vote.",
    )(command)


def recognition_options(command: _Command) -> _Command:
    """Adds `effort`, `threshold` and `profile`."""
    return add_options(
        command,
        effort_option,
        click.option(
            "--threshold",
            type=click.FloatRange(0, 1),
            metavar="P",
            help="The confidence that a command needs. 0 accepts the first choice for any speech.",
        ),
        click.option("--profile", metavar="PATH", help="The speaker's, from `sayagain enroll`."),
    )


def limit_options(command: _Command) -> _Command:
    """Adds `pause_s` and `longest_s`."""
    return add_options(
        command,
        click.option(
            "--pause",
            "pause_s",
            type=float,
            metavar="SECONDS",
            help="The longest pause inside a command.  [default: 1.2]",
        ),
        click.option(
            "--longest",
            "longest_s",
            type=float,
            metavar="SECONDS",
            help="The longest command.  [default: 20]",
        ),
    )


def array_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `array`, as the library takes it."""

    @wraps(command)
    def with_array(
        *, array: Any, channel: int | None, geometry: Path | None, nbest: int | None, **rest: Any
    ) -> None:
        from sayagain.cli.geometry import read_geometry
        from sayagain.signal.microphones import Array

        microphones, talker = read_geometry(geometry) if geometry else (None, None)
        method: Any = array or ("delay" if geometry else Array.method)
        command(array=Array(method, channel, microphones, talker, nbest), **rest)

    return add_options(
        with_array,
        click.option("--channel", type=click.IntRange(1), metavar="N", help="Hear only this one."),
        click.option(
            "--array",
            metavar="METHOD",
            type=str.lower,
            help="For several channels: adaptive, sum, delay, ica or vote.  [default: adaptive]",
        ),
        click.option("--geometry", type=Path, metavar="FILE", help="The microphones' places."),
        click.option(
            "--nbest",
            type=click.IntRange(1),
            metavar="N",
            help="Later voters only choose among the first one's N best.",
        ),
    )


def add_options(command: _Command, *options: Callable[[_Command], _Command]) -> _Command:
    for option in reversed(options):
        command = option(command)
    return command


def selection_options(command: _Command) -> _Command:
    """Adds `state`, `intents`, `lists` and `context`, as the library takes them."""
    return add_options(
        command,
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
    )
