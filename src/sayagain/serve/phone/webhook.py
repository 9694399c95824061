"""Posts each finished call at least once. What is not yet taken waits in the file of calls."""

import asyncio
import contextlib
import logging
from http.client import HTTPException
from urllib.error import HTTPError

from sayagain.actions.steps import post
from sayagain.errors import DialogError
from sayagain.serve.phone.calls import Calls

_FIRST_WAIT_S, _LONGEST_WAIT_S = 1.0, 60.0

_log = logging.getLogger(__name__)


class Webhook:
    def __init__(self, url: str, calls: Calls) -> None:
        self._url, self._calls = url, calls
        self.wanted = asyncio.Event()

    async def run(self) -> None:
        wait_s = _FIRST_WAIT_S
        while True:
            self.wanted.clear()
            if await self._send_all():
                wait_s = _FIRST_WAIT_S
                await self.wanted.wait()
            else:
                await asyncio.sleep(wait_s)
                wait_s = min(2 * wait_s, _LONGEST_WAIT_S)

    async def _send_all(self) -> bool:
        """A call that the receiver refuses does not hold up the others."""
        last, all_taken = 0, True
        with contextlib.suppress(DialogError):
            while rows := await asyncio.to_thread(self._calls.unsent, last):
                for last, record in rows:
                    try:
                        await asyncio.to_thread(post, self._url, record, {})
                        await asyncio.to_thread(self._calls.sent, last)
                    except (OSError, ValueError, HTTPException) as error:
                        _log.warning("the webhook failed, and will be tried again: %s", error)
                        all_taken = False
                        if not isinstance(error, HTTPError) or error.code >= 500:
                            return False
            return all_taken
        return False
