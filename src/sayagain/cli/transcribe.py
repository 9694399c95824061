"""`sayagain transcribe`."""

import io
import json
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sayagain.errors import AudioError

if TYPE_CHECKING:
    from sayagain.transcription.formats import Writer
    from sayagain.transcription.transcriber import Transcriber

_EACH = "{name}"


@click.command()
@click.argument("audio", nargs=-1, required=True, type=Path)
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    metavar="FILE",
    help=f"Save as .txt, .csv, .json, .jsonl, .srt or .vtt. {_EACH} is the mission's. Repeatable.",
)
@click.option(
    "--format",
    "shown",
    type=click.Choice(["text", "csv", "json", "jsonl", "srt", "vtt"], case_sensitive=False),
    help="What to print.  [default: text, unless there is an --output]",
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each turn.")
@click.option(
    "--speaker",
    "speakers",
    multiple=True,
    metavar="NAME",
    help="Once for each channel or file, in order.",
)
@click.option("--terms", type=Path, metavar="FILE", help="Words and phrases to favour.")
@click.option("--separate", is_flag=True, help="Each file is a recording of its own.")
@click.option("--mission", metavar="NAME", help="For CSV and JSON.  [default: the first file's]")
@click.option("--team", default="", metavar="NAME", help="For CSV and JSON.")
@click.option("--language", default="en", metavar="CODE", show_default=True)
@click.option(
    "--model",
    metavar="NAME_OR_FOLDER",
    help="A Whisper, such as tiny.en or small.  [default: base.en; base for other languages]",
)
@click.option("--threads", type=click.IntRange(1), default=1, metavar="N", show_default=True)
def transcribe(
    audio: tuple[Path, ...],
    outputs: tuple[str, ...],
    shown: str | None,
    as_json: bool,
    speakers: tuple[str, ...],
    terms: Path | None,
    separate: bool,
    mission: str | None,
    team: str,
    **settings: Any,
) -> None:
    """Write down free speech of any length, as turns with speakers and times.

    Several files are microphones that recorded at the same time, unless they are --separate.
    A run that was stopped carries on when the command is given again.
    The exit status is 0 if every file was read, and 1 if not.
    """
    if as_json and shown not in (None, "jsonl"):
        raise click.UsageError("give --json or --format, not both")
    from sayagain.transcription.formats import WRITERS
    from sayagain.transcription.outputs import check_transcripts, saved, writer_for
    from sayagain.transcription.terms import read_terms
    from sayagain.transcription.transcriber import Transcriber

    shown = "jsonl" if as_json else shown or (None if outputs else "text")
    missions = _missions(audio, mission, separate)
    common = [Path(output) for output in outputs if _EACH not in output]
    own = {m: [Path(o.replace(_EACH, m)) for o in outputs if _EACH in o] for m in missions}
    check_transcripts(
        [*common, *(path for paths in own.values() for path in paths)], [*audio, terms]
    )
    kinds = [*map(writer_for, common), *([WRITERS[shown]] if shown else [])]
    if len(missions) > 1 and any(kind.one_mission for kind in kinds):
        raise click.UsageError(f"each recording needs its own subtitles, as in -o '{_EACH}.srt'")
    favoured = read_terms(terms) if terms else []

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    failed = 0
    try:
        with ExitStack() as stack:
            writers = [stack.enter_context(saved(path)) for path in common]
            transcriber = Transcriber(terms=favoured, **settings)
            printers = [WRITERS[shown](sys.stdout)] if shown else []
            for printer in printers:
                stack.callback(printer.end)
            for name, paths in missions.items():
                for writer in (*writers, *printers) if len(missions) > 1 else ():
                    writer.heading(name)
                try:
                    with ExitStack() as inner:
                        files = [inner.enter_context(saved(path)) for path in own[name]]
                        every = [*writers, *printers, *files]
                        _write(transcriber, paths, speakers, every, name, team, bool(shown))
                except AudioError as error:
                    if shown == "jsonl":
                        fault = {"status": "error", "reason": error.code, "detail": str(error)}
                        click.echo(json.dumps({"mission": name} | fault))
                    if (failed := failed + 1) == len(missions):
                        raise
                    click.ClickException(str(error)).show()
    except KeyboardInterrupt:
        raise click.ClickException("stopped; give the same command again to carry on") from None
    if failed:
        sys.exit(1)


def _missions(audio: tuple[Path, ...], name: str | None, separate: bool) -> dict[str, list[Path]]:
    """Each recording's files, by its name."""
    from sayagain.transcription.tracks import MAX_TRACKS, plain_name

    if not separate or len(audio) == 1:
        if len(audio) > MAX_TRACKS:
            raise click.UsageError(
                f"one recording may have {MAX_TRACKS} files; if each is its own, add --separate"
            )
        return {plain_name(name or audio[0].stem): list(audio)}
    if name:
        raise click.UsageError("with --separate each mission has its file's name; drop --mission")
    names = [plain_name(path.stem) for path in audio]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise click.UsageError(f"two recordings are named '{twice[0]}'; rename one")
    return {name: [path] for name, path in zip(names, audio, strict=True)}


def _write(
    transcriber: "Transcriber",
    paths: list[Path],
    speakers: tuple[str, ...],
    writers: "list[Writer]",
    mission: str,
    team: str,
    printing: bool,
) -> None:
    silent = True
    with _progress(mission, hidden=printing and sys.stdout.isatty()) as progress:
        for turn in transcriber.turns(paths, speakers=speakers or None, progress=progress):
            silent = False
            for writer in writers:
                writer.write(turn, mission, team)
    if silent:
        click.echo(f"No speech was found in {mission}.", err=True)


@contextmanager
def _progress(mission: str, *, hidden: bool) -> Iterator[Callable[[float], None] | None]:
    if hidden or not sys.stderr.isatty():
        yield None
        return
    from datetime import timedelta

    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    with Live(console=Console(stderr=True), transient=True, redirect_stdout=False) as live:
        yield lambda done_s: live.update(Text(f"{mission}: {timedelta(seconds=int(done_s))} heard"))
