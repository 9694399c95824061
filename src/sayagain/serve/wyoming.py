"""Wyoming, by which Home Assistant asks for speech to text and for intents."""

import asyncio
import contextlib
import logging
from functools import partial
from importlib.metadata import version
from typing import Any, cast

import numpy as np
from wyoming.asr import Transcript
from wyoming.audio import AudioChunk
from wyoming.error import Error
from wyoming.event import Event, async_read_event, async_write_event
from wyoming.info import AsrModel, AsrProgram, Attribution, Info, IntentModel, IntentProgram
from wyoming.intent import Entity, Intent, NotRecognized
from wyoming.ping import Ping, Pong

from sayagain.audio.clip import Clip
from sayagain.errors import AudioError, OptionError, SayAgainError
from sayagain.grammar.model import base_language
from sayagain.serve.access import Access
from sayagain.serve.catalog import Served
from sayagain.serve.core import IDLE_S, Core

MOST_BYTES = 16 * 2**20
"""Of one utterance, or of one event."""

_SAMPLES = {1: "u1", 2: "<i2", 4: "<i4"}
_SOMEWHERE = {"area": "here"}  # Home Assistant knows the speaker's area, and reads the text itself
_BY = Attribution("sayagain", "")

_log = logging.getLogger(__name__)


class _Bounded:
    """The package reads whatever length an event claims."""

    def __init__(self, reader: asyncio.StreamReader) -> None:
        self._reader, self.readline = reader, reader.readline

    async def readexactly(self, size: int) -> bytes:
        if size > MOST_BYTES:
            raise ValueError("the event is too large")
        return await self._reader.readexactly(size)


async def serve_wyoming(
    core: Core, access: Access, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    """Home Assistant waits for a transcript or a closed socket, so it always gets one."""
    session, bounded = _Session(core), cast(asyncio.StreamReader, _Bounded(reader))
    malformed = (LookupError, TypeError, ValueError, AttributeError, RecursionError, EOFError)
    with contextlib.closing(writer), contextlib.suppress(OSError, *malformed):
        if not access.allows((writer.get_extra_info("peername") or [""])[0]):
            return
        try:
            with core.room("streams"):
                while event := await asyncio.wait_for(async_read_event(bounded), IDLE_S):
                    if reply := await session.answer(event):
                        await asyncio.wait_for(async_write_event(reply.event(), writer), IDLE_S)
        except SayAgainError as error:
            _log.warning("wyoming: %s", error)
            await async_write_event(Error(str(error), type(error).__name__).event(), writer)


class _Session:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._asked: dict[str, Any] = {}
        self._audio, self._form = bytearray(), (0, 0, 0)

    async def answer(self, event: Event) -> Any:
        run, data = self._core.run, event.data or {}
        if event.type == "audio-chunk":
            return self._add(AudioChunk.from_event(event))
        if event.type in ("transcribe", "audio-start"):
            self._asked = data if event.type == "transcribe" else self._asked
            self._audio.clear()
        elif event.type == "audio-stop":
            with self._core.room("requests"):
                return await run(self._transcribe)
        elif event.type in ("recognize", "transcript"):  # Home Assistant sends the second
            return await run(partial(self._recognize, data))
        elif event.type == "describe":
            return await run(self._describe)
        return Pong(data.get("text")) if Ping.is_type(event.type) else None

    def _add(self, chunk: AudioChunk) -> None:
        form = chunk.rate, chunk.width, chunk.channels
        if (
            chunk.width not in _SAMPLES
            or chunk.channels < 1
            or (self._audio and form != self._form)
        ):
            raise OptionError("samples must be 1, 2 or 4 bytes wide, and keep their format")
        if len(self._audio) + len(chunk.audio) > MOST_BYTES:
            raise OptionError(f"an utterance may have {MOST_BYTES >> 20} MB at most")
        self._audio += chunk.audio
        self._form = form

    def _transcribe(self) -> Transcript:
        """A rejection is an empty text."""
        served, (rate_hz, width, channels) = self._served(self._asked), self._form
        audio, self._audio, self._asked = self._audio, bytearray(), {}
        text = ""
        if whole := len(audio) // (width * channels or 1):
            samples = np.frombuffer(audio, _SAMPLES[width], whole * channels).reshape(-1, channels)
            with contextlib.suppress(AudioError):
                clip = Clip.from_array(samples, rate_hz)
                text = self._core.recognize("wyoming", served.name, clip, context=_SOMEWHERE).text
        return Transcript(text, language=served.recognizer.grammar.language)

    def _recognize(self, asked: dict[str, Any]) -> Intent | NotRecognized:
        context = asked.get("context") or {}
        served = self._served(context | asked)
        result = served.recognizer.parse(str(asked["text"])[:2000], **served.choices())
        if not result.intent:
            return NotRecognized(context=context or None)
        entities = [Entity(name, value) for name, value in result.slots.items()]
        return Intent(result.intent, entities, context=context or None)

    def _served(self, asked: dict[str, Any]) -> Served:
        """By its name, or else the first in the language."""
        if not (every := self._core.catalog.all()):
            raise OptionError("the server has no grammar")
        language = base_language(str(asked.get("language") or ""))
        named = [own for own in every if own.name == asked.get("name")]
        spoken = [own for own in every if own.recognizer.grammar.base_language == language]
        return (named or spoken or every)[0]

    def _describe(self) -> Info:
        facts = {"attribution": _BY, "installed": True, "version": version("sayagain")}
        models: list[dict[str, Any]] = [
            {
                "name": own.name,
                "description": own.name,
                "languages": [own.recognizer.grammar.language],
                **facts,
            }
            for own in self._core.catalog.all()
            if not own.uploaded
        ]
        program: dict[str, Any] = {
            "name": "sayagain",
            "description": "Offline voice commands",
            **facts,
        }
        return Info(
            asr=[AsrProgram(models=[AsrModel(**own) for own in models], **program)],
            intent=[IntentProgram(models=[IntentModel(**own) for own in models], **program)],
        )
