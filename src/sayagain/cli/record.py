"""`sayagain record`."""

import random
from pathlib import Path
from typing import Any

import click

from sayagain.cli.options import device_option, effort_option, engine_options, selection_options


@click.command()
@click.argument("grammar")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--speaker", metavar="NAME", required=True, help="Who is speaking.")
@click.option(
    "--sentences",
    type=click.IntRange(1, 10_000),
    default=30,
    show_default=True,
    help="Drawn from the grammar.",
)
@click.option("--prompts", type=Path, metavar="FILE", help="Or these, one on each line.")
@click.option("--takes", type=click.IntRange(1, 100), default=1, help="Of each sentence.")
@device_option
@click.option("--channels", type=click.IntRange(1, 64), default=1, metavar="N", help="To record.")
@click.option("--profile", metavar="PATH", help="The speaker's, for judging each utterance.")
@engine_options
@effort_option
@selection_options
def record(
    grammar: str,
    folder: Path,
    speaker: str,
    sentences: int,
    prompts: Path | None,
    takes: int,
    device: str | None,
    channels: int,
    profile: str | None,
    engine: str,
    effort: Any,
    model: str | None,
    **selection: Any,
) -> None:
    """Prompt for sentences of GRAMMAR, and add the recordings to FOLDER's manifest.

    Ctrl-C stops, and the same command carries on where it stopped.
    """
    from sayagain.cli.booth import collect
    from sayagain.errors import LabError
    from sayagain.files import read_text
    from sayagain.grammar.formats.phrases import lines_of
    from sayagain.lab.collection import Collection
    from sayagain.lab.synthetic import prompts as drawn
    from sayagain.recognizer import Recognizer

    recognizer = Recognizer(grammar, model=model, profile=profile, engine=engine, effort=effort)
    if prompts:
        lines = lines_of(prompts, read_text(prompts, LabError, "list of prompts"), repeats=True)
        if not lines:
            raise LabError(f"{prompts}: it has no prompts; write one on each line")
        said = [(line, selection["state"] or "") for line in lines]
    else:
        said = drawn(recognizer.grammar, selection, sentences)
    rng = random.Random(speaker)
    order = [prompt for _ in range(takes) for prompt in rng.sample(said, len(said))]
    collection = Collection(folder, recognizer, order, speaker.strip(), selection)
    if collection.waiting:
        collect(collection, device, channels)
    done = collection.total - len(collection.waiting)
    click.echo(f"{done} of {collection.total} prompts are in {collection.manifest}")
