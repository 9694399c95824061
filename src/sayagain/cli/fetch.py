"""`sayagain fetch`."""

from typing import Any

import click

from sayagain.cli.options import effort_option


@click.command()
@click.option("--model", "models", metavar="NAME", multiple=True, help="Instead of the default.")
@click.option("--language", default="en", show_default=True, help="That of your grammars.")
@effort_option
@click.option("--voices", is_flag=True, help="The voices of dialogs and the lab too.")
@click.option("--all", "everything", is_flag=True, help="All that any command uses by default.")
def fetch(
    models: tuple[str, ...], language: str, effort: Any, voices: bool, everything: bool
) -> None:
    """Fetch and convert networks now, so that nothing needs the internet later.

    For a machine that is never online, copy the folder that this names, and set SAYAGAIN_CACHE.
    """
    from sayagain.engines.whisper.jury import jurors
    from sayagain.model.cache import cache_folder, default_model, fetch_network
    from sayagain.model.voices import VOICES, speak

    wanted = [*models] or [default_model(language)]
    if everything:
        wanted += [
            default_model(own, free_speech=free) for own in ("en", "") for free in (False, True)
        ]
    wanted += [juror for own in wanted for juror in jurors(own, "max" if everything else effort)]
    for model in dict.fromkeys(wanted):
        fetch_network(model)
        click.echo(model)
    for voice in VOICES * (voices or everything):
        speak("Ready.", voice)
        click.echo(voice)
    click.echo(f"All are in {cache_folder().parent}")
