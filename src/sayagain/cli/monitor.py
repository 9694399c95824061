"""What `sayagain listen` does with a stream: shows its events, sounds them, and acts on them."""

import io
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, cast

import click
from rich.console import Console

from sayagain.audio.devices import Microphone
from sayagain.audio.streams import Chunk, Unpacker, file_chunks, is_stored, pipe_chunks
from sayagain.cli.meter import Meter
from sayagain.cli.table import plain_text, result_line
from sayagain.errors import AudioError
from sayagain.listening.events import Event, Fault, Partial, Speech
from sayagain.listening.listener import Listener
from sayagain.listening.stations import Stations
from sayagain.listening.stream import DOZE_S
from sayagain.result import Result

_NOT_MEANT = ("no_wake", "crosstalk", "no_speech", "too_short")  # nobody is waiting for an answer
_FRESH_S = 0.04
_ECHO_S = 2.0, 0.6  # a rejection so soon after a tone, and so short, may be the tone itself


class Source(NamedTuple):
    file: str | None
    device: str | None
    rate_hz: int
    channels: int
    kind: str

    @property
    def live(self) -> bool:
        return self.file is None or (self.file == "-" and not is_stored(cast(io.IOBase, sys.stdin)))


class Monitor:
    """Results go to standard output, and everything else to standard error."""

    def __init__(
        self,
        listeners: list[Listener],
        source: Source,
        *,
        as_json: bool,
        sounds: bool,
        keep: Path | None,
    ) -> None:
        self._listeners, self._source = listeners, source
        self._as_json, self._sounds, self._keep = as_json, sounds, keep
        self._out = Console(file=sys.stdout, soft_wrap=True)
        self._notes = Console(file=sys.stderr, soft_wrap=True)
        self._meter = Meter(self._notes)
        self._sounded_at = 0.0
        self._speaking = 0
        self._idle = ""

    def run(self, switch: str | None, actions: Path | None, *, dry_run: bool) -> None:
        with ExitStack() as stack:
            act = self._actor(stack, actions, dry_run) if actions else None
            held = None
            if switch:
                from sayagain.actions.buttons import button

                held = stack.enter_context(button(switch))
                self._meter.caption = self._idle = f"Hold {switch} to talk"
            first, *others = self._listeners
            stream = Stations(self._listeners) if others else first
            try:
                for event in stream.listen(self._watched(self._open(stack), held)):
                    self._show(event)
                    if act and isinstance(event, Result):
                        act(event)
            except AudioError as error:
                if self._as_json:
                    self._print(Result.of_error(error))
                named = f"{self._source.file}: " if self._source.file else ""
                raise AudioError(error.code, named + error.message) from error

    def _actor(self, stack: ExitStack, actions: Path, dry_run: bool) -> Callable[[Result], None]:
        from sayagain.actions.plan import read_plan
        from sayagain.actions.runner import Runner

        def report(text: str, well: bool) -> None:
            self._note(text, "dim" if well else "red")

        rules = read_plan(actions, [own.recognizer.grammar for own in self._listeners])
        runner = Runner(rules, report, dry_run=dry_run, live=self._source.live)
        return stack.enter_context(runner).act

    def _open(self, stack: ExitStack) -> Iterable[Chunk]:
        file, device, rate_hz, channels, kind = self._source
        if file not in (None, "-"):
            return file_chunks(file)
        if file and sys.stdin.isatty():
            raise click.UsageError("--input - needs sound on standard input, through a pipe")
        stack.enter_context(self._meter)
        if file:
            pipe = cast(io.BufferedReader, sys.stdin.buffer)
            return pipe_chunks(pipe, Unpacker(rate_hz, channels, kind))
        microphone = stack.enter_context(Microphone(device, channels))
        self._note(f"Listening to {microphone.name}. Ctrl-C stops.", "dim")
        return microphone

    def _watched(self, chunks: Iterable[Chunk], held: Callable[[], bool] | None) -> Iterator[Chunk]:
        down = False
        for chunk in chunks:
            self._meter.hear(chunk.samples)
            if held and held() != down:
                down = not down
                for listener in self._listeners:
                    (listener.press if down else listener.release)()
            yield chunk
            fresh = chunk.heard_at and abs(time.monotonic() - chunk.heard_at) < _FRESH_S
            if fresh and not (self._speaking or held):
                time.sleep(DOZE_S)

    def _show(self, event: Event) -> None:
        self._speaking += isinstance(event, Speech) - isinstance(event, Result)
        if isinstance(event, Speech | Partial):
            self._meter.caption = f"{getattr(event, 'text', '')}…"
        elif isinstance(event, Fault):
            channel = f"Channel {event.channel}: " if event.channel else ""
            self._note(f"Warning: {channel}{event.detail}", "yellow")
        else:
            self._meter.caption = self._idle
            self._print(event)
            if event.reason not in _NOT_MEANT:
                self._sound(event)
                self._save(event)

    def _print(self, result: Result) -> None:
        with self._meter.lifted():
            if self._as_json:
                line = json.dumps(replace(result, file=self._source.file).to_dict())
                print(line, file=self._out.file, flush=True)
            else:
                self._out.print(result_line(result))

    def _note(self, text: str, style: str) -> None:
        self._notes.print(plain_text(text, style))

    def _sound(self, result: Result) -> None:
        soon = time.monotonic() - self._sounded_at < _ECHO_S[0]
        echo = soon and (result.end or 0) - (result.start or 0) < _ECHO_S[1]
        if not self._sounds or (echo and not result.accepted):
            return
        from sayagain.actions.sounds import sound

        try:
            sound(result.accepted)
            self._sounded_at = time.monotonic()
        except AudioError as error:
            self._note(f"Warning: going on without sounds: {error}", "yellow")
            self._sounds = False

    def _save(self, result: Result) -> None:
        if not (self._keep and result.audio):
            return
        path = self._keep / f"{datetime.now():%Y%m%d-%H%M%S-%f}-{result.reason}.wav"
        try:
            self._keep.mkdir(0o700, parents=True, exist_ok=True)
            path.write_bytes(result.audio.wav())
            self._note(f"Kept {path}", "dim")
        except OSError as error:
            self._note(f"Warning: cannot keep {path}: {error.strerror}", "yellow")
