"""`sayagain doctor`."""

import json
from collections.abc import Iterator

import click

from sayagain.cli.options import device_option, model_option


@click.command()
@model_option
@device_option
@click.option(
    "--seconds",
    type=click.FloatRange(0, 60),
    default=4,
    show_default=True,
    help="How long to listen. 0 leaves the microphone out.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each check.")
def doctor(model: str | None, device: str | None, seconds: float, as_json: bool) -> None:
    """Check the model, the microphone and its level. Exits 1 if any needs mending."""
    from sayagain.checkup import Finding, check_extras, check_microphone, check_model
    from sayagain.cli.table import show

    def findings() -> Iterator[Finding]:
        yield check_model(model)
        yield check_extras()
        if seconds:
            click.echo(f"Say a few words in the next {seconds:g} seconds...", err=True)
            yield from check_microphone(device, max(seconds, 0.5))

    healthy = True
    for finding in findings():
        healthy &= finding.ok
        if as_json:
            click.echo(json.dumps(finding._asdict()))
        else:
            verdict, style = ("ok", "green") if finding.ok else ("FAULT", "red")
            show(f"{verdict:6}{finding.check:11}{finding.detail}", style)
    raise SystemExit(0 if healthy else 1)
