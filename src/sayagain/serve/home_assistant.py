"""Follows the names that a Home Assistant exposes to Assist, over its WebSocket API."""

import asyncio
import contextlib
import itertools
import json
import logging
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from sayagain.errors import OptionError, SayAgainError
from sayagain.serve.core import Core

_EVENTS = (
    "entity_registry_updated",
    "area_registry_updated",
    "floor_registry_updated",
    "device_registry_updated",
)
_EVERY_S = 60.0  # no event tells of a name that is only in an entity's state
_AGAIN_S = 10.0
_ANSWER_S = 30.0

_log = logging.getLogger(__name__)


class _Api:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket, self._ids = socket, itertools.count(1)
        self.changed = False

    async def log_in(self, token: str) -> None:
        await self._next()
        await self._socket.send(json.dumps({"type": "auth", "access_token": token}))
        if (await self._next())["type"] != "auth_ok":
            raise OptionError("it refused the token")

    async def ask(self, kind: str, **fields: Any) -> Any:
        await self._socket.send(
            json.dumps({"id": (own := next(self._ids)), "type": kind, **fields})
        )
        while (message := await self._next())["type"] != "result" or message["id"] != own:
            self.changed = True
        if not message["success"]:
            raise OptionError(f"it refused {kind}; the token must be an administrator's")
        return message["result"]

    async def wait(self) -> None:
        if not self.changed:
            with contextlib.suppress(TimeoutError):
                await self._next(_EVERY_S)
        await asyncio.sleep(1)  # changes come in bursts
        self.changed = False

    async def _next(self, seconds: float = _ANSWER_S) -> Any:
        return json.loads(await asyncio.wait_for(self._socket.recv(), seconds))


async def follow(core: Core, url: str, token: str) -> None:
    """For ever. While it is away, the last names go on serving."""
    address = re.sub("^http", "ws", url.rstrip("/"))
    address += "" if address.endswith("/websocket") else "/api/websocket"
    while True:
        try:
            async with connect(address, max_size=2**26, proxy=None) as socket:
                await (api := _Api(socket)).log_in(token)
                for event in _EVENTS:
                    await api.ask("subscribe_events", event_type=event)
                while True:
                    await core.run(partial(_fill, core, await _lists(api)))
                    await api.wait()
        except (
            OSError,
            WebSocketException,
            SayAgainError,
            ValueError,
            LookupError,
            TypeError,
        ) as error:
            _log.warning("cannot follow Home Assistant: %s", error)
            await asyncio.sleep(_AGAIN_S)


async def _lists(api: _Api) -> dict[str, list[Any]]:
    exposed = (await api.ask("homeassistant/expose_entity/list"))["exposed_entities"]
    wanted = {entity for entity, to in exposed.items() if to.get("conversation")}
    states = [state for state in await api.ask("get_states") if state["entity_id"] in wanted]
    entries = await api.ask("config/entity_registry/get_entries", entity_ids=sorted(wanted))
    names = [
        {"in": name, "context": _context(state)}
        for state in sorted(states, key=lambda state: state["entity_id"])
        for name in _names(
            state["attributes"].get("friendly_name"), entries.get(state["entity_id"])
        )
    ]
    lists: dict[str, list[Any]] = {"name": names}
    for kind in ("area", "floor"):
        places = await api.ask(f"config/{kind}_registry/list")
        lists[kind] = sorted({name for place in places for name in _names(place["name"], place)})
    return lists


def _context(state: dict[str, Any]) -> dict[str, str]:
    kind = state["attributes"].get("device_class")
    return {"domain": state["entity_id"].partition(".")[0]} | (
        {"device_class": kind} if kind else {}
    )


def _names(name: Any, entry: dict[str, Any] | None) -> Iterator[str]:
    names = dict.fromkeys([name, *((entry or {}).get("aliases") or ())])
    return (own for own in names if isinstance(own, str) and 0 < len(own) < 1000)


def _fill(core: Core, lists: dict[str, list[Any]]) -> None:
    for served in core.catalog.all():
        own = {
            name: entries
            for name, entries in lists.items()
            if name in served.recognizer.grammar.lists
        }
        if not served.uploaded and any(
            served.lists.get(name) != entries for name, entries in own.items()
        ):
            served.fill(own)
            _log.info("%s has %d names from Home Assistant", served.name, len(lists["name"]))
