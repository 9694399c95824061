"""`sayagain serve` and `calls`."""

import json
import os
import re
from pathlib import Path
from typing import Any

import click

from sayagain.cli.options import effort_option, functions_option, model_option
from sayagain.machine import cores

_PORT = click.IntRange(1, 65535)
_calls = click.option(
    "--calls",
    type=Path,
    metavar="FILE",
    help="The outcomes' database.  [default: in your data folder]",
)


def _address(ctx: click.Context, option: click.Parameter, value: str | None) -> Any:
    found = re.fullmatch(r"([\w.-]+)(?::(\d{1,5}))?", value or "", re.ASCII)
    if value and not (found and 0 < int(found[2] or 1) < 2**16):
        raise click.BadParameter("write it as HOST or HOST:PORT")
    return found and (found[1], int(found[2] or 5060))


def _url(ctx: click.Context, option: click.Parameter, value: str | None) -> str | None:
    if value and not re.fullmatch(r"https?://\S+", value):
        raise click.BadParameter("it must start with http:// or https://")
    return value


@click.command()
@click.argument("grammars", metavar="[GRAMMAR]...", nargs=-1, type=Path)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=_PORT, default=8000, show_default=True, help="For HTTP.")
@click.option("--threshold", type=click.FloatRange(0, 1), metavar="P", help="For the grammars.")
@click.option("--profiles", type=Path, metavar="FOLDER", help="[default: in your data folder]")
@click.option("--vosk-port", type=_PORT, metavar="N", help="For vosk-server's clients; often 2700.")
@click.option("--wyoming-port", type=_PORT, metavar="N", help="For Home Assistant; often 10300.")
@click.option("--zeroconf", is_flag=True, help="Announce the Wyoming port by mDNS.")
@click.option("--home-assistant", metavar="URL", callback=_url, help="Follow its exposed names.")
@click.option("--stock", metavar="LANGUAGE", help="Serve Home Assistant's own sentences too.")
@click.option("--dialog", metavar="FILE", help="What callers talk to.")
@click.option("--audiosocket-port", type=_PORT, metavar="N", help="For Asterisk.")
@click.option("--sip-port", type=_PORT, metavar="N", help="For SIP, over UDP.")
@click.option("--sip-proxy", metavar="HOST:PORT", callback=_address, help="For plain numbers.")
@click.option("--sip-user", metavar="NAME", help="Register, with SAYAGAIN_SIP_PASSWORD.")
@click.option("--public-host", metavar="ADDRESS", help="That SIP peers reach this server at.")
@click.option("--allow", multiple=True, metavar="ADDRESS[/BITS]", help="A peer that may connect.")
@_calls
@click.option("--webhook", metavar="URL", callback=_url, help="Post each finished call there.")
@click.option(
    "--max-calls", type=click.IntRange(1), default=128, show_default=True, help="At once."
)
@model_option
@click.option("--threads", type=click.IntRange(1, 256), metavar="N", help="[default: a core each]")
@effort_option
@functions_option
def serve(dialog: str | None, functions: Any, **given: Any) -> None:
    """Serve each GRAMMAR, and the workbench, until Ctrl-C or SIGTERM; or answer calls.

    With neither a grammar nor a dialog, it serves the cockpit example.
    """
    from sayagain.extras import extra

    extra("sayagain.serve.server", "server")
    from sayagain.dialog.dialog import Dialog
    from sayagain.serve.logs import start_logging
    from sayagain.serve.phone.calls import default_file
    from sayagain.serve.server import serve as run
    from sayagain.serve.settings import Settings

    start_logging()
    example = Path(__file__).parents[1] / "examples" / "cockpit.yaml"
    defaults = {
        "grammars": () if dialog or given["stock"] else (example,),
        "calls": default_file(),
        "profiles": default_file().with_name("profiles"),
        "threads": min(cores(), 4),
    }
    given |= {name: given[name] or value for name, value in defaults.items()}
    for name in ("token", "sip_password", "home_assistant_token"):
        given[name] = os.environ.get(f"SAYAGAIN_{name.upper()}")
    run(Settings(dialog=Dialog(dialog, functions) if dialog else None, **given))


@click.command()
@click.argument("call_id", metavar="[ID]", required=False)
@_calls
@click.option("--dialog", metavar="FILE", help="Only the calls to this one.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def calls(call_id: str | None, calls: Path | None, dialog: str | None, as_json: bool) -> None:
    """Sum up the finished calls: the share automated, and where callers fail. Or show one."""
    from sayagain.cli.table import counted, print_table, show
    from sayagain.lab.rates import percent
    from sayagain.serve.phone.calls import Calls, default_file

    stored = Calls(calls or default_file(), create=False)
    if not (
        found := stored.get(call_id) if call_id else stored.summary(dialog and Path(dialog).name)
    ):
        raise click.ClickException("there is no such call")
    if as_json or call_id:
        click.echo(json.dumps(found, indent=None if as_json else 2))
        return
    if not found["calls"]:
        show("No calls have finished yet.")
        return
    shares = f"{percent(found['automated'])} automated, overhead {percent(found['overhead'])}"
    show(f"{counted(found['calls'], 'call')}: {shares}\n")
    print_table(("Outcome", "Calls"), found["outcomes"].items())
    if rows := [(s, why, n) for s, own in found["failures"].items() for why, n in own.items()]:
        show("")
        print_table(("Step", "Trouble", "Times"), rows)
