"""`sayagain listen`."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sayagain.cli.options import (
    array_options,
    device_option,
    engine_options,
    learn_option,
    limit_options,
    recognition_options,
    selection_options,
)

if TYPE_CHECKING:
    from sayagain.listening.listener import Listener
    from sayagain.signal.microphones import Array

_FORMATS = {"s16le": "<i2", "s32le": "<i4", "f32le": "<f4", "u8": "u1"}


def _stations(
    ctx: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> list[tuple[int, str, str]]:
    stations = []
    for value in values:
        channel, _, files = value.partition("=")
        if not channel.isdecimal():
            raise click.BadParameter(f"write it as {option.metavar}, as in 2=radio.yaml")
        stations.append((int(channel), *files.partition(",")[::2]))
    return stations


@click.command()
@click.argument("grammar")
@click.option("--input", "file", metavar="FILE", help="A recording; or - for standard input.")
@device_option
@click.option("--rate", default=16_000, metavar="HZ", show_default=True, help="Of raw input.")
@click.option(
    "--format",
    "kind",
    type=click.Choice(list(_FORMATS), case_sensitive=False),
    default="s16le",
    show_default=True,
    help="Of raw input.",
)
@click.option(
    "--channels", type=click.IntRange(1, 64), metavar="N", help="Of raw input or the microphone."
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each utterance.")
@click.option(
    "--push-to-talk", "switch", metavar="KEY", help="A key such as f9, or a joystick's button:3."
)
@click.option("--no-wake", is_flag=True, help="Do without the grammar's wake phrase.")
@limit_options
@click.option(
    "--endpoints",
    type=click.Choice(["neural", "lamel"], case_sensitive=False),
    help="The speech detector.  [default: neural]",
)
@click.option("--actions", type=Path, metavar="FILE", help="What to do for each intent.")
@click.option("--dry-run", is_flag=True, help="Show the actions, and do none.")
@click.option(
    "--sounds/--no-sounds",
    default=None,
    help="A tone for each result.  [default: with --actions, at a microphone]",
)
@click.option("--keep-rejected", type=Path, metavar="FOLDER", help="Save their audio here.")
@click.option(
    "--station",
    "stations",
    multiple=True,
    metavar="CHANNEL[=GRAMMAR[,PROFILE]]",
    callback=_stations,
    help="Another user, on another channel. Repeatable.",
)
@click.option("--threads", type=click.IntRange(1), default=1, metavar="N", show_default=True)
@recognition_options
@learn_option
@engine_options
@array_options
@selection_options
def listen(
    grammar: str,
    file: str | None,
    device: str | None,
    rate: int,
    kind: str,
    channels: int | None,
    as_json: bool,
    switch: str | None,
    actions: Path | None,
    dry_run: bool,
    sounds: bool | None,
    keep_rejected: Path | None,
    array: "Array",
    **options: Any,
) -> None:
    """Recognise commands from a microphone until Ctrl-C, or from a recording of any length.

    The exit status is 0 if the input was read to its end or to Ctrl-C, and 1 if not.
    """
    if file and device:
        raise click.UsageError("give --input or --device, not both")
    if switch and file not in (None, "-"):
        raise click.UsageError("--push-to-talk needs live sound, and a file is read at once")
    if dry_run and not actions:
        raise click.UsageError("--dry-run needs --actions")
    from sayagain.cli.monitor import Monitor, Source

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        partials = sys.stderr.isatty() and file in (None, "-")
        listeners = _listeners(grammar, array, bool(switch), partials, **options)
        wanted = max(len(array.microphones or ()), *(own.channel or 1 for own in listeners))
        source = Source(file, device, rate, channels or wanted, _FORMATS[kind])
        sounds = bool(actions and not file) if sounds is None else sounds
        monitor = Monitor(listeners, source, as_json=as_json, sounds=sounds, keep=keep_rejected)
        monitor.run(switch, actions, dry_run=dry_run)
    except KeyboardInterrupt:
        pass


def _listeners(
    grammar: str,
    array: "Array",
    push_to_talk: bool,
    partials: bool,
    *,
    stations: list[tuple[int, str, str]],
    model: str | None,
    threads: int,
    engine: str,
    effort: Any,
    profile: str | None,
    no_wake: bool,
    endpoints: str | None,
    **choices: Any,
) -> "list[Listener]":
    from dataclasses import replace

    from sayagain.listening.listener import Listener
    from sayagain.recognizer import Recognizer

    first = array.channel or (1 if stations else None)
    if len({first, *(station[0] for station in stations)}) <= len(stations):
        raise click.UsageError(f"each station needs its own channel, and GRAMMAR has {first}")
    recognizer = Recognizer(
        grammar,
        model=model,
        threads=threads,
        engine=engine,
        effort=effort,
        array=replace(array, channel=None),
    )
    choices |= {"push_to_talk": push_to_talk, "partials": partials}
    choices |= {"endpoints": endpoints} if endpoints else {}
    choices |= {"wake": False} if no_wake else {}
    listeners = []
    for channel, own_grammar, own_profile in [(first, "", profile), *stations]:
        own: dict[str, Any] = choices | {"channel": channel, "profile": own_profile or None}
        if own_grammar:
            own |= dict.fromkeys(("state", "intents", "lists", "context"))
        chosen = recognizer.with_grammar(own_grammar) if own_grammar else recognizer
        listeners.append(Listener(chosen, **own))
    return listeners
