"""Stands before every route: who may ask, how much they may send, and how many at once."""

import asyncio
from contextlib import ExitStack

from starlette.datastructures import Headers, QueryParams
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sayagain.errors import BusyError
from sayagain.serve.access import Access
from sayagain.serve.core import Core

MOST_BYTES = 32 * 2**20
MOST_FOR_THE_LAB = 256 * 2**20
MOST_IN_FLIGHT = 320 * 2**20
BODY_S = 60.0

_PUBLIC = ("/", "/health", "/docs", "/openapi.json")
_STATIC = ("/workbench/", "/static-offline-docs/")
_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY")]


class _RefusalError(Exception):
    pass


class Guard:
    def __init__(self, app: ASGIApp, core: Core, access: Access) -> None:
        self._app, self._core, self._access = app, core, access
        self._in_flight = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, headers, socket = scope["path"], Headers(scope=scope), scope["type"] == "websocket"
        # A browser can give a WebSocket no header.
        token = QueryParams(scope["query_string"]).get("token") if socket else None
        public = scope.get("method") in ("GET", "HEAD") and (
            path in _PUBLIC or path.startswith(_STATIC)
        )

        async def sent(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        with ExitStack() as stack:
            try:
                if not public and (refusal := self._access.refusal(headers, token)):
                    raise _RefusalError(*refusal)
                if socket or scope["method"] in ("POST", "PUT"):
                    stack.enter_context(self._core.room("streams" if socket else "requests"))
                if scope.get("method") in ("POST", "PUT"):
                    most = MOST_FOR_THE_LAB if path == "/evaluations" else MOST_BYTES
                    receive = await self._read(receive, headers, most, stack)
            except (_RefusalError, BusyError) as error:
                status, detail = (
                    error.args if isinstance(error, _RefusalError) else (503, str(error))
                )
                wait = {"Retry-After": "1"} if status == 503 else {}
                await JSONResponse({"detail": detail}, status, wait)(scope, receive, sent)
                return
            await self._app(scope, receive, sent)

    async def _read(
        self, receive: Receive, headers: Headers, most: int, stack: ExitStack
    ) -> Receive:
        """The whole body, within its limits. Returns what gives it again."""
        too_large = _RefusalError(413, f"the body may have {most >> 20} MB at most")
        if int(headers.get("content-length", 0)) > most:
            raise too_large
        messages, size = list[Message](), 0
        stack.callback(lambda: setattr(self, "_in_flight", self._in_flight - size))
        try:
            async with asyncio.timeout(BODY_S):
                while not messages or messages[-1].get("more_body"):
                    messages.append(await receive())
                    size += (more := len(messages[-1].get("body", b"")))
                    self._in_flight += more
                    if size > most:
                        raise too_large
                    if self._in_flight > MOST_IN_FLIGHT:
                        raise BusyError("too much is being uploaded; try again in a moment")
        except TimeoutError:
            raise _RefusalError(408, f"the body took over {BODY_S:.0f} s to come") from None
        messages.reverse()

        async def again() -> Message:
            return messages.pop() if messages else await receive()

        return again
