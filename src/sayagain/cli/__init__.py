"""The `sayagain` command: thin commands over the library, which they import only when run."""

import io
import os
import sys
import warnings
from typing import Any

import click

from sayagain.cli.devices import devices
from sayagain.cli.dialog import dialog
from sayagain.cli.doctor import doctor
from sayagain.cli.enroll import enroll
from sayagain.cli.evaluate import compare, evaluate
from sayagain.cli.examples import examples
from sayagain.cli.fetch import fetch
from sayagain.cli.grammar import check, parse, schema
from sayagain.cli.listen import listen
from sayagain.cli.papers import papers
from sayagain.cli.profile import profile
from sayagain.cli.recognize import recognize
from sayagain.cli.record import record
from sayagain.cli.serve import calls, serve
from sayagain.cli.teams import teams
from sayagain.cli.transcribe import transcribe
from sayagain.errors import OptionError, SayAgainError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # NumPy's BLAS starts a spinning thread for each core on import, and we give it no work.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
        if isinstance(sys.stdout, io.TextIOWrapper):  # a user's words may not fit its encoding
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except OptionError as error:
            if isinstance(error.__cause__, ImportError):  # a missing extra is not wrong usage
                raise click.ClickException(str(error)) from error
            raise click.UsageError(str(error)) from error
        except SayAgainError as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_Commands,
    commands=[
        recognize,
        listen,
        enroll,
        profile,
        evaluate,
        compare,
        record,
        papers,
        dialog,
        serve,
        calls,
        transcribe,
        teams,
        fetch,
        doctor,
        devices,
        check,
        parse,
        schema,
        examples,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="sayagain")
def main() -> None:
    """Offline voice commands: a grammar and audio in, intent and values out."""
