"""`sayagain enroll`."""

import json
import sys
from functools import partial
from pathlib import Path

import click

from sayagain.cli.options import device_option, engine_options


@click.command()
@click.argument("profile")
@click.argument("words", nargs=-1)
@click.option("--manifest", metavar="CSV", help="A table with the columns path and text.")
@click.option("--folder", metavar="FOLDER", help="It holds a folder of recordings for each word.")
@click.option("--speaker", metavar="NAME", help="Take only this speaker's rows of the manifest.")
@click.option("--grammar", metavar="FILE", help="Record its words and names from the microphone.")
@click.option(
    "--takes", type=click.IntRange(1, 100), default=3, show_default=True, help="To record of each."
)
@device_option
@engine_options
@click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
def enroll(
    profile: str,
    words: tuple[str, ...],
    manifest: str | None,
    folder: str | None,
    speaker: str | None,
    grammar: str | None,
    takes: int,
    device: str | None,
    engine: str,
    model: str | None,
    as_json: bool,
) -> None:
    """Create or extend PROFILE: from files, or by saying WORDS into the microphone.

    At the microphone, Ctrl-C stops, and the same command carries on where it stopped. The exit
    status is 1 if a file could not be read, or the profile has no takes.
    """
    if [bool(manifest), bool(folder), bool(words or grammar)].count(True) != 1:
        raise click.UsageError("give one of --manifest, --folder, or words to say (or --grammar)")
    from sayagain.cli.profile_tables import print_enrolment

    if files := manifest or folder:
        from sayagain.cli.table import with_progress
        from sayagain.enrolment import enroll as enroll_files

        shown = partial(with_progress, title="Enrolling")
        enrolment = enroll_files(
            profile, Path(files), speaker=speaker, engine=engine, model=model, progress=shown
        )
    else:
        from sayagain.cli.prompts import record
        from sayagain.prompting import Prompter

        prompter = Prompter(
            profile, words, grammar=grammar, takes=takes, engine=engine, model=model
        )
        enrolment = record(prompter, device)
    if as_json:
        click.echo(json.dumps(enrolment.to_dict()))
    else:
        print_enrolment(enrolment)
    sys.exit(int(not (enrolment.all_read and enrolment.profile.takes)))
