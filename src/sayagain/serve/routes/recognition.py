"""One clip by HTTP, typed text, and a stream by WebSocket."""

import asyncio
import contextlib
import json
from dataclasses import asdict, replace
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sayagain.engines.effort import Effort
from sayagain.errors import AudioError, OptionError, SayAgainError
from sayagain.listening.events import Event
from sayagain.listening.listener import Listener
from sayagain.result import Result
from sayagain.serve.core import IDLE_S, Core, decoded
from sayagain.serve.routes.shapes import AUDIO, Json, core_of, upload
from sayagain.serve.shedding import LIVE_S

router = APIRouter(tags=["recognition"])


class Choices(BaseModel):
    model_config = ConfigDict(extra="forbid")

    grammar: str = Field("", description="Needed only if the server was given several.")
    state: str = ""
    profile: str = ""
    intent: list[str] = Field([], description="Only these intents, and urgent ones.")
    threshold: float = Field(None, ge=0, le=1)  # type: ignore[assignment]
    effort: Effort = Field(None, description="The server's, or less.")  # type: ignore[arg-type]

    def selection(self) -> dict[str, Any]:
        return {"state": self.state or None, "intents": self.intent or None}


class Listening(Choices):
    rate: float = 16_000
    channels: int = 1
    push_to_talk: bool = False
    partials: bool = True
    token: str = ""


@router.post("/recognize", response_model=Result, openapi_extra=AUDIO)
async def recognize(request: Request, choices: Annotated[Choices, Query()]) -> Json:
    """Recognise one command. Audio that cannot be used gives 400, with a result all the same."""
    core, (data, file, fields) = core_of(request), await upload(request)
    if fields:
        choices = _valid(Choices, choices.model_dump(exclude_unset=True) | fields)

    def work() -> Result:
        try:
            clip = decoded(data)
        except AudioError as error:
            return core.counted("http", Result.of_error(error))
        given = choices.selection() | {"threshold": choices.threshold, "effort": choices.effort}
        return core.recognize("http", choices.grammar, clip, choices.profile, **given)

    result = replace(await core.run(work), file=file)
    return Json(result.to_dict(), 400 if result.status == "error" else 200)


@router.post("/parse", response_model=Result)
async def parse_text(
    request: Request, text: Annotated[str, Body(embed=True)], choices: Annotated[Choices, Query()]
) -> Json:
    """The result for typed text."""

    def work() -> Result:
        served = core_of(request).catalog.get(choices.grammar)
        return served.recognizer.parse(text, **served.choices(**choices.selection()))

    return Json((await core_of(request).run(work)).to_dict())


class _Session:
    """A listener that follows its grammar's edits and lists."""

    def __init__(self, core: Core, options: Listening) -> None:
        self._core, self._options = core, options
        self._served = core.catalog.get(options.grammar)
        self._recognizer, self._lists = self._served.recognizer, self._served.lists
        self.listener = Listener(
            self._recognizer,
            sample_rate=options.rate,
            channels=options.channels,
            push_to_talk=options.push_to_talk,
            partials=options.partials,
            **self._choices(options),
        )

    def hear(self, message: bytes | str) -> list[Event]:
        if isinstance(message, bytes):
            served = self._core.catalog.get(self._options.grammar)
            if served.recognizer is not self._recognizer or served.lists is not self._lists:
                state = (
                    self.listener.state
                    if self.listener.state in served.recognizer.grammar.states
                    else ""
                )
                self._change(self._options.model_copy(update={"state": state or ""}))
            return self.listener.feed(message)
        try:
            fields = json.loads(message)
            kind = fields.pop("type")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise OptionError('a text message is JSON, such as {"type": "finish"}') from None
        if kind == "finish":
            return self.listener.finish()
        if kind == "change":
            kept = (
                {}
                if "grammar" in fields
                else {"state": self.listener.state or "", "intent": self._options.intent}
            )
            given = _valid(Choices, fields).model_dump(exclude_unset=True)
            self._change(
                self._options.model_copy(update={"state": "", "intent": []} | kept | given)
            )
        elif kind in ("press", "release", "mute", "unmute"):
            getattr(self.listener, kind)()
        else:
            raise OptionError("the type must be finish, change, press, release, mute or unmute")
        return []

    def _change(self, options: Listening) -> None:
        self._served = served = self._core.catalog.get(options.grammar)
        recognizer, lists = served.recognizer, served.lists
        self.listener.change(grammar=recognizer, **self._choices(options))
        self._options, self._recognizer, self._lists = options, recognizer, lists

    def _choices(self, options: Listening) -> dict[str, Any]:
        profile = self._core.profile(options.profile) if options.profile else None
        return self._served.choices(
            profile=profile,
            threshold=options.threshold,
            effort=options.effort,
            **options.selection(),
        )


async def listen(socket: WebSocket) -> None:
    core, query = core_of(socket), socket.query_params
    await socket.accept()
    with contextlib.suppress(WebSocketDisconnect):
        try:
            options = _valid(Listening, {**query, "intent": query.getlist("intent")})
            session = await core.run(partial(_Session, core, options))
            await socket.send_json({"type": "ready"})
            while (message := await received(socket)) is not None:
                for event in await core.run(partial(session.hear, message), LIVE_S):
                    own = (
                        core.counted("websocket", event).to_dict()
                        if isinstance(event, Result)
                        else asdict(event)
                    )
                    await asyncio.wait_for(
                        socket.send_json({"type": type(event).__name__.lower(), **own}), IDLE_S
                    )
                if isinstance(message, str):
                    await socket.send_json({"type": "done"})
        except SayAgainError as error:
            await socket.send_json({"type": "error", "detail": str(error)})
            await socket.close(1008)
        except TimeoutError:
            await socket.close(1001, "idle")


async def received(socket: WebSocket, seconds: float = IDLE_S) -> bytes | str | None:
    """None if the client has gone."""
    async with asyncio.timeout(seconds):
        message = await socket.receive()
    return message["text"] if message.get("text") is not None else message.get("bytes")


def _valid(model: Any, fields: dict[str, Any]) -> Any:
    try:
        intent = fields.get("intent")
        return model(**fields | ({"intent": [intent]} if isinstance(intent, str) else {}))
    except ValidationError as error:
        first = error.errors()[0]
        raise OptionError(f"{first['loc'][0]}: {first['msg']}") from error
