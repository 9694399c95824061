"""vosk-server's WebSocket protocol, so that its clients work unchanged."""

import contextlib
import json
from collections import deque
from functools import lru_cache, partial
from typing import Any

from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from sayagain.errors import OptionError, SayAgainError
from sayagain.grammar.model import Choice, Command, Grammar, Repeat, Sequence, Text, Weight
from sayagain.grammar.words import plain
from sayagain.listening.events import Event, Partial
from sayagain.listening.listener import Listener
from sayagain.recognizer import Recognizer
from sayagain.result import Result
from sayagain.serve.access import Access
from sayagain.serve.core import Core
from sayagain.serve.routes.recognition import received
from sayagain.serve.shedding import LIVE_S

UNKNOWN = "[unk]"
MOST_PHRASES = 20_000

_IDLE_S = 3600.0  # Asterisk keeps one socket through a whole call
_LOOSE_NATS = 3.0  # against words that are strung otherwise than in any phrase


class Vosk:
    """An ASGI application. The path names the grammar; any other path gets the first."""

    def __init__(self, core: Core, access: Access) -> None:
        self._core, self._access = core, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            await send({"type": "http.response.start", "status": 426, "headers": []})
            return await send(
                {"type": "http.response.body", "body": b"This port takes WebSockets.\n"}
            )
        socket, core = WebSocket(scope, receive, send), self._core
        if not (
            self._access.allows(scope["client"][0]) and self._access.is_own_site(socket.headers)
        ):
            return await socket.close()
        await socket.accept("ws" if "ws" in scope["subprotocols"] else None)
        with contextlib.suppress(WebSocketDisconnect):
            try:
                with core.room("streams"):
                    session = _Session(core, scope["path"].strip("/"), dict(socket.query_params))
                    while (
                        not session.over
                        and (message := await received(socket, _IDLE_S)) is not None
                    ):
                        if reply := await core.run(partial(session.hear, message), LIVE_S):
                            await socket.send_text(reply)
                if session.over:
                    await socket.close()
            except (SayAgainError, TimeoutError) as error:
                await socket.close(1008, ascii(str(error))[1:-1][:120])


class _Session:
    def __init__(self, core: Core, path: str, query: dict[str, str]) -> None:
        self._core, self._query, self.over = core, query, False
        self._name = path if path in core.catalog.names() else None
        self._config: dict[str, Any] = {}
        self._listener: Listener | None = None
        self._finals: deque[Result] = deque()
        self._partial, self._offset_s, self._fed_s = "", 0.0, 0.0

    def hear(self, message: bytes | str) -> str | None:
        """Exactly one answer to audio, `reset` and `eof`; none to `config`."""
        if isinstance(message, bytes):
            self._listener = self._listener or self._listen()
            self._fed_s += len(message) / 2 / self._config.get("sample_rate", 8000)
            self._take(self._listener.feed(message))
            return (
                self._final(self._finals.popleft())
                if self._finals
                else json.dumps({"partial": self._partial})
            )
        try:
            control = json.loads(message)
            if "config" in control:
                self._configure(dict(control["config"]))
                return None
            self.over = bool(control.get("eof"))
            if not (self.over or control.get("reset")):
                return None
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise OptionError("a text message must be a JSON object") from None
        self._take(self._listener.finish() if self._listener else [])
        last = max(
            self._finals, key=lambda result: result.accepted, default=Result(status="no_speech")
        )
        reply = self._final(last)
        self._finals.clear()
        self._offset_s, self._listener = self._fed_s, None
        return reply

    def _configure(self, config: dict[str, Any]) -> None:
        """A client's `model` is never opened."""
        phrases = config.get("phrase_list") or []
        numbers = (config.get(name, 0) for name in ("sample_rate", "max_alternatives"))
        if not all(isinstance(own, int | float) for own in numbers) or not isinstance(
            phrases, list
        ):
            raise OptionError(
                "sample_rate and max_alternatives are numbers, and phrase_list a list"
            )
        if len(phrases) > MOST_PHRASES or not all(
            isinstance(p, str) and len(p) < 1000 for p in phrases
        ):
            raise OptionError(f"phrase_list holds up to {MOST_PHRASES:,} texts")
        if not self._listener:
            self._config |= config

    def _listen(self) -> Listener:
        core, query = self._core, self._query
        listed = self._config.get("phrase_list") or ()
        if phrases := tuple(p for p in listed if plain(p).strip() and p != UNKNOWN):
            recognizer, choices = _phrases(core, phrases), {}
        else:
            served = core.catalog.get(self._name, first=True)
            recognizer, choices = served.recognizer, served.choices(state=query.get("state"))
        return Listener(
            recognizer,
            sample_rate=self._config.get("sample_rate", 8000),
            # Asterisk takes the last partial for the result, and a guess must not be acted on.
            partials=query.get("partials") == "true",
            profile=core.profile(query["profile"]) if "profile" in query else None,
            **choices,
        )

    def _take(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, Result):
                self._finals.append(self._core.counted("vosk", event))
            self._partial = event.text if isinstance(event, Partial) else ""

    def _final(self, result: Result) -> str:
        listed = UNKNOWN in (self._config.get("phrase_list") or ())
        unknown = self._query.get("unknown", UNKNOWN * listed) * (result.status == "rejected")
        reply: dict[str, Any] = {"text": result.text or unknown}
        if result.accepted and self._config.get("words", True):
            reply["result"] = self._words(result.text, result, conf=result.confidence)
        if (count := self._config.get("max_alternatives", 0)) >= 1:
            choices = result.alternatives[: int(min(count, 5))] if result.accepted else ()
            reply["alternatives"] = [
                {
                    "text": own.text,
                    "confidence": own.confidence,
                    "result": self._words(own.text, result),
                }
                for own in choices
            ] or [{"text": unknown, "confidence": 0.0}]
        reply |= {
            name: getattr(result, name)
            for name in ("status", "intent", "slots", "confidence", "shed")
        }
        # FreeSWITCH throws away any message that has this word in quotes.
        return json.dumps(reply).replace('"partial"', '"\\u0070artial"')

    def _words(self, text: str, result: Result, **more: float) -> list[dict[str, Any]]:
        """The utterance's time is shared among its words by their lengths."""
        start_s, words = self._offset_s + (result.start or 0), []
        letter_s = ((result.end or 0) - (result.start or 0)) / (len(text) + 1)
        for word in text.split():
            end_s = start_s + letter_s * (len(word) + 1)
            words.append({"word": word, "start": round(start_s, 2), "end": round(end_s, 2), **more})
            start_s = end_s
        return words


@lru_cache(8)
def _phrases(core: Core, phrases: tuple[str, ...]) -> Recognizer:
    """As in Vosk, the phrases' words may also be said in any order."""
    words = dict.fromkeys(word for phrase in phrases for word in phrase.split() if word != UNKNOWN)
    loose = Repeat(Sequence((Choice(tuple(map(Text, words))), Text(" "))), 1, None)
    commands = (
        Command("Phrase", Choice(tuple(map(Text, phrases))), by_text=True),
        Command("Phrase", Sequence((Weight(_LOOSE_NATS), loose)), by_text=True, rare=True),
    )
    return core.catalog.recognizer(Grammar(commands=commands))
