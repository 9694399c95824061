"""Telephone calls."""

import asyncio
import re
from typing import Any

from fastapi import APIRouter

from sayagain.errors import NotFoundError
from sayagain.serve.phone.exchange import Exchange

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def make_router(exchange: Exchange) -> APIRouter:
    router = APIRouter(tags=["calls"])

    @router.get("/calls")
    async def summary() -> dict[str, Any]:
        """Of this dialog's finished calls: the share automated, and where callers fail."""
        return await asyncio.to_thread(exchange.calls.summary, exchange.service.dialog.path.name)

    @router.get("/calls/{call_id:path}")
    async def call(call_id: str) -> dict[str, Any]:
        """A call's outcome, slots and turns, during it and after it."""
        found = await exchange.look_up(call_id)
        if not found and _UUID.fullmatch(call_id):
            found = await exchange.look_up(call_id.lower())
        if not found:
            raise NotFoundError("there is no such call")
        return found

    return router
