"""`sayagain dialog`."""

import json
import sys
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from sayagain.cli.options import device_option, effort_option, functions_option, model_option

if TYPE_CHECKING:
    from sayagain.dialog.conversation import Conversation
    from sayagain.dialog.dialog import Dialog, Function
    from sayagain.dialog.requests import Request


@click.command()
@click.argument("file")
@click.option("--text", is_flag=True, help="Type the answers.")
@click.option("--check", is_flag=True, help="Only look for faults and dead ends.")
@click.option("--draw", type=click.File("w", "utf-8"), metavar="SVG", help="Draw its steps.")
@click.option("--test", type=Path, metavar="SCRIPTS", help="Run scripted conversations.")
@click.option("--caller", default="", metavar="NUMBER", help="What {caller} stands for.")
@click.option("--called", default="", metavar="NUMBER", help="What {called} stands for.")
@click.option("--json", "as_json", is_flag=True, help="Print the call's record as JSON.")
@model_option
@effort_option
@device_option
@functions_option
def dialog(
    file: str,
    text: bool,
    check: bool,
    draw: IO[str] | None,
    test: Path | None,
    caller: str,
    called: str,
    as_json: bool,
    model: str | None,
    effort: Any,
    device: str | None,
    functions: "dict[str, Function]",
) -> None:
    """Talk to the dialog in FILE through the microphone; or type to it, check, draw or test it.

    The exit status is 1 if it has a fault, or a script fails.
    """
    from sayagain.cli.table import counted, show
    from sayagain.dialog.check import unreachable
    from sayagain.dialog.dialog import Dialog
    from sayagain.dialog.drawing import drawing

    loaded = Dialog(file, functions)
    if check:
        show(f"No faults or dead ends in {counted(len(loaded.steps), 'step')}.", "green")
        for name in unreachable(loaded.steps):
            show(f"Warning: nothing leads to the step '{name}'", "yellow")
    if draw:
        draw.write(drawing(loaded))
    if (check or draw) and not test:
        return
    loaded.needs_functions()
    if test:
        sys.exit(int(not _test(loaded, test)))
    talk = loaded.start(caller=caller, called=called)
    try:
        _type(talk, as_json) if text else _speak(talk, model, effort, device, as_json)
    except KeyboardInterrupt:
        talk.end("hung_up")
    record = talk.log.to_dict()
    if as_json:
        click.echo(json.dumps(record))
    else:
        show(f"\nOutcome: {record['outcome']} {json.dumps(record['slots'], ensure_ascii=False)}")


def _test(loaded: "Dialog", scripts: Path) -> bool:
    from sayagain.cli.table import show
    from sayagain.dialog.scripts import run_scripts

    outcomes = list(run_scripts(loaded, scripts))
    for name, fault in outcomes:
        show(f"FAILED  {name}\n  {fault}" if fault else f"passed  {name}", "red" if fault else "")
    return not any(fault for _, fault in outcomes)


def _echo(line: str, to_errors: bool) -> None:
    from sayagain.cli.table import plain_text

    click.echo(plain_text(line).plain, err=to_errors)


def _type(talk: "Conversation", as_json: bool) -> None:
    from sayagain.dialog.typed import HELP, carry

    def read() -> str:
        click.echo("> ", nl=False, err=True)
        return sys.stdin.readline() or "/hang up"

    click.secho(HELP, dim=True, err=True)
    carry(talk, lambda line: _echo(line, as_json), read)


def _speak(
    talk: "Conversation", model: str | None, effort: Any, device: str | None, as_json: bool
) -> None:
    import asyncio

    from sayagain.audio.devices import Microphone
    from sayagain.audio.resample import RATE_HZ
    from sayagain.dialog.requests import Ask, Say, transcript
    from sayagain.serve.phone.local import converse
    from sayagain.serve.phone.service import Service

    service, shown = Service(talk.dialog, RATE_HZ, model, 1, effort), 0

    def show(request: "Request") -> None:
        nonlocal shown
        for turn in talk.log.turns[shown:]:
            _echo(f"> {turn['heard'] or '(' + turn['status'].replace('_', ' ') + ')'}", as_json)
        shown = len(talk.log.turns)
        if isinstance(request, Say | Ask):
            _echo(transcript(request.prompt), as_json)

    asyncio.run(converse(service, talk, Microphone(device), show))
