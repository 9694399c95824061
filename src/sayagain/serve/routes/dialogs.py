"""Trying a dialog turn by turn, as the workbench does. It rings nobody."""

from __future__ import annotations

import base64
import contextlib
from collections.abc import Awaitable, Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ
from sayagain.dialog.dialog import Dialog
from sayagain.dialog.drawing import drawing
from sayagain.dialog.requests import Ask, Dial
from sayagain.dialog.speaker import Speaker
from sayagain.dialog.steps import Prompt
from sayagain.dialog.typed import advance, answer
from sayagain.errors import NotFoundError, SayAgainError
from sayagain.grammar import Grammar
from sayagain.recognizer import Recognizer
from sayagain.serve.core import Core, decoded
from sayagain.serve.routes.recognition import received
from sayagain.serve.routes.shapes import core_of

_EXAMPLES = Path(__file__).parents[2] / "examples"
_THINKING_S = 600.0
_CALLED = "5145550123"  # in the range that is kept for fiction


@cache
def _dialogs(served: Dialog | None) -> dict[str, Dialog]:
    examples = map(
        Dialog, sorted(_EXAMPLES.glob("*.dialog.yaml"), key=lambda path: path.name[0] != "d")
    )
    found: dict[str, Dialog] = {}
    for dialog in filter(None, [served, *examples]):
        found.setdefault(dialog.path.name.partition(".")[0], dialog)
    return found


@cache
def _speaker(dialog: Dialog) -> Speaker | None:
    """With no synthesiser, the prompts are only shown."""
    with contextlib.suppress(SayAgainError):
        return Speaker(dialog, RATE_HZ)
    return None


@lru_cache(64)
def _recognizer(core: Core, grammar: Grammar) -> Recognizer:
    return core.catalog.recognizer(grammar)


def make_router(served: Dialog | None) -> APIRouter:
    router = APIRouter(tags=["dialogs"])

    @router.get("/dialogs")
    def list_dialogs() -> list[dict[str, str]]:
        """The served one and the examples, each drawn as SVG."""
        return [{"name": name, "drawing": drawing(own)} for name, own in _dialogs(served).items()]

    return router


def make_talker(served: Dialog | None) -> Callable[[WebSocket, str], Awaitable[None]]:
    async def talk(socket: WebSocket, name: str) -> None:
        """Each message is a typed line or a recording, and is answered by what the dialog says."""
        core, aloud = core_of(socket), socket.query_params.get("sound") != "false"
        await socket.accept()
        with contextlib.suppress(WebSocketDisconnect, TimeoutError):
            try:
                if not (dialog := (await core.run(partial(_dialogs, served))).get(name)):
                    raise NotFoundError("there is no such dialog")
                session = _Session(core, dialog, aloud)
                await socket.send_json(await core.run(session.step))
                while (
                    session.talk.request
                    and (given := await received(socket, _THINKING_S)) is not None
                ):
                    await socket.send_json(await core.run(partial(session.step, given)))
            except SayAgainError as error:
                await socket.send_json({"error": str(error)})
            if socket.client_state.name == "CONNECTED":
                await socket.close()

    return talk


class _Session:
    def __init__(self, core: Core, dialog: Dialog, aloud: bool) -> None:
        self._core, self._dialog, self._aloud = core, dialog, aloud
        self.talk = dialog.start(called=_CALLED)

    def step(self, given: bytes | str | None = None) -> dict[str, Any]:
        talk, lines, sounds, heard = self.talk, list[str](), list[str](), None
        if isinstance(given, bytes) and isinstance(ask := talk.request, Ask):
            clip = decoded(given)
            result = _recognizer(self._core, ask.question.grammar).recognize(
                clip, profile=self._dialog.profile
            )
            heard = result.text or (
                result.detail if ask.question.kind != "nothing" else "(recorded)"
            )
            talk.reply(result.holding(clip) if result.accepted or ask.voice else None)
        elif isinstance(given, str):
            answer(talk, given)

        def play(prompt: Prompt) -> None:
            if self._aloud and (speaker := _speaker(self._dialog)):
                sound = Clip(speaker.render(prompt, talk.log.recordings)[None]).wav()
                sounds.append(base64.b64encode(sound).decode())

        advance(talk, lines.append, play)
        waiting = "dial" if isinstance(talk.request, Dial) else "answer" if talk.request else None
        return {
            "heard": heard,
            "lines": lines,
            "sounds": sounds,
            "waiting": waiting,
            **talk.log.to_dict(),
        }
