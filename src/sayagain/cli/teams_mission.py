"""`sayagain teams debrief` and `live`: the commands for one mission."""

import io
import math
import signal
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from sayagain.cli.options import add_options, device_option
from sayagain.cli.output import OUTPUT, warn
from sayagain.writing import check_outputs

if TYPE_CHECKING:
    from sayagain.transcription.transcriber import Transcriber
    from sayagain.transcription.turns import Turn


def _transcript(ctx: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    if path:
        from sayagain.transcription.outputs import writer_for

        writer_for(path)
    return path


def _mission_options(command: Callable[..., None]) -> Callable[..., None]:
    return add_options(
        command,
        click.option("--model", type=Path, metavar="FILE", help="From `teams train`."),
        click.option(
            "--mission", metavar="NAME", help="Which of a transcript's; or a recording's name."
        ),
        click.option(
            "--speaker",
            "speakers",
            multiple=True,
            metavar="NAME",
            callback=lambda ctx, option, values: values or None,
            help="Once for each channel or recording, in order.",
        ),
        click.option("--terms", type=Path, metavar="FILE", help="Words and phrases to favour."),
        click.option("--speech-model", metavar="NAME_OR_FOLDER", help="As `transcribe --model`."),
        click.option("--language", default="en", metavar="CODE", show_default=True),
        click.option("--threads", type=click.IntRange(1), metavar="N", help="For recognition."),
        click.option(
            "--transcript",
            "sheet",
            type=OUTPUT,
            callback=_transcript,
            metavar="FILE",
            help="Keep the turns, as `transcribe -o` does.",
        ),
    )


def _transcriber(terms: Path | None, speech_model: str | None, **rest: Any) -> "Transcriber":
    from sayagain.transcription.terms import read_terms
    from sayagain.transcription.transcriber import Transcriber

    return Transcriber(speech_model, terms=read_terms(terms) if terms else (), **rest)


def _sorted_out(
    files: Iterable[Path], speakers: object, name: str | None
) -> tuple[list[Path], list[Path], str]:
    """The recordings, the transcripts, and a name for the mission."""
    from sayagain.teams.sources import is_recording

    recordings = [path for path in files if is_recording(path)]
    transcripts = [path for path in files if not is_recording(path)]
    if transcripts and speakers:
        raise click.UsageError("--speaker is for recordings; a transcript names its own speakers")
    return recordings, transcripts, name or ", ".join(path.stem for path in files) or "live"


@click.command()
@click.argument("files", type=Path, nargs=-1, required=True)
@_mission_options
@click.option(
    "-o", "--output", type=OUTPUT, default="briefing.html", metavar="HTML", show_default=True
)
@click.option("--no-audio", is_flag=True, help="Leave the voices out of the page.")
def debrief(
    files: tuple[Path, ...],
    model: Path | None,
    mission: str | None,
    speakers: tuple[str, ...] | None,
    output: Path,
    sheet: Path | None,
    no_audio: bool,
    **speech: Any,
) -> None:
    """Write the briefing of one mission.

    FILES are its recordings, its transcript, or both. Several recordings are microphones that ran
    at the same time. With no --model, the briefing has all but the score and what follows from it.
    """
    check_outputs([output, sheet], [*files, model, speech["terms"]])
    from sayagain import teams
    from sayagain.cli.table import with_progress
    from sayagain.cli.teams_tables import print_predictions
    from sayagain.teams.pages import write_turns
    from sayagain.teams.sources import one_mission

    recordings, transcripts, name = _sorted_out(files, speakers, mission)
    trained, warnings = teams.Model.load(model) if model else None, list[str]()
    if transcripts:
        heard = one_mission(teams.read_missions(transcripts, warnings), mission)
    else:
        turns = _transcriber(**speech).turns(recordings, speakers=speakers)
        heard = teams.Mission(name, list(with_progress(turns, "Transcribing")))
    briefing = teams.debrief(heard, trained)
    if sheet:
        write_turns(briefing.mission, sheet)
    briefing.write(output, () if no_audio else recordings)
    if briefing.prediction:
        print_predictions([briefing.prediction])
    warn([*warnings, *(trained.cautions if trained else ())])
    click.echo(f"Wrote {output}", err=True)


@click.command()
@click.argument("files", type=Path, nargs=-1)
@_mission_options
@click.option("--follow", is_flag=True, help="Wait at the transcript's end for more.")
@click.option(
    "--idle",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="Follow, and stop when nothing is added for so long.",
)
@device_option
@click.option("--channels", type=click.IntRange(1, 16), metavar="N", help="One for each speaker.")
@click.option("-o", "--output", type=OUTPUT, metavar="HTML", help="Write a briefing at the end.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each event.")
def live(
    files: tuple[Path, ...],
    model: Path | None,
    mission: str | None,
    speakers: tuple[str, ...] | None,
    follow: bool,
    idle: float | None,
    device: str | None,
    channels: int | None,
    output: Path | None,
    sheet: Path | None,
    as_json: bool,
    **speech: Any,
) -> None:
    """Follow a mission, with a running score and flags.

    FILES is a transcript, - for one on standard input, or recordings. With none, it listens to
    the microphone. Ctrl-C ends the mission. Flags mark a change of topic, and likeness to a
    known failure.
    """
    check_outputs([output, sheet], [*files, model, speech["terms"]])
    from sayagain import teams
    from sayagain.audio.devices import Microphone
    from sayagain.cli.teams_tables import print_event
    from sayagain.teams import sources
    from sayagain.teams.pages import write_turns

    recordings, transcripts, name = _sorted_out(files, speakers, mission)
    follow, piped = follow or idle is not None, transcripts == [Path("-")]
    if len(transcripts) > 1 or (follow and not transcripts) or (files and (device or channels)):
        raise click.UsageError(
            "give one transcript, which may be followed; or recordings; or a microphone"
        )
    trained = teams.Model.load(model) if model else None
    warn(trained.cautions if trained else ["With no --model there is no score, only topics."])
    turns: Iterable[Turn]
    if piped:
        turns = sources.arriving(
            cast(io.BufferedReader, sys.stdin.buffer), "standard input", mission
        )
    elif follow:
        turns = sources.growing(transcripts[0], mission, math.inf if idle is None else idle)
    elif transcripts:
        turns = sources.one_mission(teams.read_missions(transcripts), mission).turns
    elif recordings:
        turns = _transcriber(**speech).turns(recordings, speakers=speakers)
    else:
        transcriber = _transcriber(**speech)
        microphone = Microphone(device, channels or len(speakers or [None]))
        sound = sources.unbroken(microphone)
        turns = transcriber.follow(sound, microphone.sample_rate, speakers=speakers)
        click.echo(f"Listening to {microphone.name}; Ctrl-C ends the mission.", err=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    heard: list[Turn] = []
    try:
        with suppress(KeyboardInterrupt):
            for event in teams.follow(sources.until_interrupted(turns), trained):
                if isinstance(event, teams.Turn):
                    heard.append(event)
                print_event(event, as_json)
    finally:  # what was heard is kept, even if the source fails
        whole = teams.Mission("live" if piped and not mission else name, heard)
        if heard and sheet:
            write_turns(whole, sheet)
        if heard and output:
            teams.debrief(whole, trained).write(output, recordings)
            click.echo(f"Wrote {output}", err=True)
    if not heard:
        warn(["Nothing was said."])
    elif trained:
        warn(trained.predict(whole).warnings)
