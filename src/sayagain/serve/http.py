"""The HTTP interface."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from sayagain.serve.access import Access
from sayagain.serve.exchange import Exchange

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def make_app(exchange: Exchange, access: Access) -> FastAPI:
    app = FastAPI(title="sayagain", docs_url=None, redoc_url=None)

    @app.middleware("http")
    async def guard(request: Request, onward: Callable[[Request], Awaitable[Response]]) -> Response:
        if request.url.path != "/health" and (refusal := access.refusal(request.headers)):
            return JSONResponse({"detail": refusal[1]}, refusal[0])
        return await onward(request)

    @app.get("/health")
    async def health() -> dict[str, Any]:
        """It answers once every port is listening."""
        return {"status": "ready", "calls": exchange.active}

    @app.get("/calls")
    async def summary() -> dict[str, Any]:
        """Of this dialog's finished calls: the share automated, and where callers fail."""
        return await asyncio.to_thread(exchange.calls.summary, exchange.service.dialog.path.name)

    @app.get("/calls/{call_id:path}")
    async def call(call_id: str) -> dict[str, Any]:
        """A call's outcome, slots and turns, during it and after it."""
        found = await exchange.look_up(call_id)
        if not found and _UUID.fullmatch(call_id):
            found = await exchange.look_up(call_id.lower())
        if not found:
            raise HTTPException(404, "there is no such call")
        return found

    return app
