"""`sayagain profile`: look into a profile, and change it."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sayagain.cli.options import device_option, engine_options, limit_options

if TYPE_CHECKING:
    from sayagain.profiles.takes import Take

_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
_words = click.argument("words", nargs=-1)
_takes = click.option("--take", "ids", type=int, multiple=True, metavar="ID", help="Repeatable.")


@click.group()
def profile() -> None:
    """List, play, test and change the takes in a profile."""


@profile.command("list")
@click.argument("path", metavar="PROFILE")
@_words
@click.option("--takes", "each", is_flag=True, help="Show each take, with its id.")
@_json
def list_(path: str, words: tuple[str, ...], each: bool, as_json: bool) -> None:
    """Show the words in PROFILE, or the takes of some WORDS."""
    from sayagain.cli.profile_tables import print_takes, print_words
    from sayagain.profiles.profile import Profile
    from sayagain.profiles.takes import Takes

    opened = Profile(path)
    takes = Takes(opened.select(*words)) if words else opened.takes
    if as_json:
        counts = {label: len(own) for label, own in takes.by_label.items()}
        click.echo(json.dumps({"words": counts, "takes": [take.facts() for take in takes]}))
    else:
        (print_takes if each or words else print_words)(takes)


@profile.command()
@click.argument("path", metavar="PROFILE")
@_words
@_takes
@device_option
def play(path: str, words: tuple[str, ...], ids: tuple[int, ...], device: str | None) -> None:
    """Play the takes of some WORDS, or some takes; by default, all."""
    from sayagain.audio.devices import play as play_samples
    from sayagain.cli.table import show
    from sayagain.profiles.profile import Profile

    opened = Profile(path)
    for take in opened.select(*words, *ids) if words or ids else opened.takes:
        show(f"{take.id}: {take.text}")
        play_samples(take.samples, device)


@profile.command()
@click.argument("path", metavar="PROFILE")
@_words
@_takes
def remove(path: str, words: tuple[str, ...], ids: tuple[int, ...]) -> None:
    """Erase every take of some WORDS, or some takes. This cannot be undone."""
    from sayagain.profiles.profile import Profile

    if not words and not ids:
        raise click.UsageError("name the words to remove, or give --take ID")
    _report("Removed", Profile(path).remove(*words, *ids))


@profile.command()
@click.argument("path", metavar="PROFILE")
@engine_options
@_json
def test(path: str, engine: str, model: str | None, as_json: bool) -> None:
    """Recognise each take in PROFILE with that take left out."""
    from sayagain.cli.profile_tables import print_test
    from sayagain.review import leave_one_out

    outcome = leave_one_out(path, engine=engine, model=model)
    if as_json:
        click.echo(json.dumps(outcome.to_dict()))
    else:
        print_test(outcome)


@profile.command()
@click.argument("path", metavar="PROFILE")
@click.argument("audio")
@click.argument("text", nargs=-1, required=True)
@engine_options
def confirm(path: str, audio: str, text: tuple[str, ...], engine: str, model: str | None) -> None:
    """Adapt PROFILE to a recording from real use, in which TEXT was said."""
    from sayagain.audio.files import read_audio
    from sayagain.engines.choice import make_engine
    from sayagain.learning import Lesson
    from sayagain.profiles.profile import Profile

    opened = Profile(path)
    lesson = Lesson(read_audio(audio), opened, make_engine(engine, model))
    _report("Learnt", lesson(" ".join(text), "confirmed"))


@profile.command()
@click.argument("path", metavar="PROFILE")
@click.option("--steps", type=click.IntRange(1), default=1, metavar="N", help="Utterances.")
@click.option("--all", "everything", is_flag=True, help="Go back to the enrolled takes alone.")
def undo(path: str, steps: int, everything: bool) -> None:
    """Forget what PROFILE last learnt in use. Enrolled takes stay."""
    from sayagain.profiles.profile import Profile

    _report("Forgot", Profile(path).undo(None if everything else steps))


@profile.command()
@click.argument("path", metavar="PROFILE")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def export(path: str, folder: Path) -> None:
    """Write the takes in PROFILE into a new FOLDER, as WAV files with a manifest."""
    from sayagain.profiles.export import export as write
    from sayagain.profiles.profile import Profile

    click.echo(write(Profile(path).takes, folder))


@profile.command("set")
@click.argument("path", metavar="PROFILE")
@limit_options
@click.option("--reset", is_flag=True, help="Go back to the default for those not given.")
def set_(path: str, reset: bool, **settings: float | None) -> None:
    """Keep a slow speaker's limits in PROFILE, which is made if need be; or show them."""
    from sayagain.listening.utterance import Patience
    from sayagain.profiles.profile import Profile
    from sayagain.profiles.settings import checked_settings

    given = checked_settings(settings)
    opened = Profile(path, create=bool(given))
    if given or reset:
        opened.set(**(settings if reset else given))
    pause_s, longest_s = Patience(**opened.settings)
    click.echo(f"A command may pause for {pause_s:g} s, and last {longest_s:g} s.")


def _report(verb: str, takes: "list[Take]") -> None:
    from sayagain.cli.table import counted, show

    words = ", ".join(dict.fromkeys(take.text for take in takes))
    show(f"{verb} {counted(len(takes), 'take')}{f' of {words}' * bool(takes)}.")
