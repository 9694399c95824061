"""Takes calls from any transport, up to a limit, and keeps what became of each."""

import asyncio
import logging
from datetime import UTC, datetime
from typing import Any

from sayagain.dialog.conversation import Conversation
from sayagain.dialog.log import masked
from sayagain.errors import DialogError
from sayagain.serve.phone.calls import Calls
from sayagain.serve.phone.conductor import Conductor, Dialler
from sayagain.serve.phone.leg import Leg
from sayagain.serve.phone.service import Service
from sayagain.serve.phone.webhook import Webhook

LONGEST_CALL_S = 4 * 3600

_log = logging.getLogger(__name__)


class Exchange:
    def __init__(self, service: Service, calls: Calls, most: int, webhook: Webhook | None) -> None:
        self.service, self.calls, self._most, self._webhook = service, calls, most, webhook
        self._active: dict[str, tuple[dict[str, Any], Conversation]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._stopping = False

    @property
    def active(self) -> int:
        return len(self._active)

    def has_room(self, call_id: str) -> bool:
        return not self._stopping and self.active < self._most and call_id not in self._active

    def answer(
        self,
        call_id: str,
        transport: str,
        leg: Leg,
        dial: Dialler | None = None,
        **numbers: str,
    ) -> None:
        dialog = self.service.dialog
        talk = dialog.start(**numbers)
        facts = {"id": call_id, "dialog": dialog.path.name, "transport": transport}
        facts |= {
            **{name: masked(own) for name, own in talk.log.numbers.items()},
            "started": _now(),
        }
        self._active[call_id] = facts, talk
        task = asyncio.create_task(self._conduct(facts, talk, leg, dial))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def look_up(self, call_id: str) -> dict[str, Any] | None:
        if call_id not in self._active:
            return await asyncio.to_thread(self.calls.get, call_id)
        facts, talk = self._active[call_id]
        return facts | {"status": "active", "ended": None} | talk.log.to_dict()

    async def stop(self, grace_s: float) -> None:
        """Calls get a while to finish."""
        self._stopping = True
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=grace_s)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _conduct(
        self, facts: dict[str, Any], talk: Conversation, leg: Leg, dial: Dialler | None
    ) -> None:
        try:
            async with asyncio.timeout(LONGEST_CALL_S):
                await Conductor(self.service, talk, leg, dial).run()
        except (asyncio.CancelledError, TimeoutError):
            talk.end("stopped")
        except Exception:
            _log.exception("call %r failed", facts["id"])
            talk.end("failed")
        record = facts | {"status": "ended", "ended": _now()} | talk.log.to_dict()
        try:
            await asyncio.to_thread(self.calls.add, record, unsent=bool(self._webhook))
            if self._webhook:
                self._webhook.wanted.set()
        except DialogError as error:
            _log.error("%s; this call is kept only here: %a", error, record)
        finally:
            del self._active[facts["id"]]
            self.service.detach(leg)
        _log.info("call %r ended: %s", facts["id"], record["outcome"])


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
