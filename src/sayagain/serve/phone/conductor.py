"""Carries one conversation over its legs. All the waiting and timing is here."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

from sayagain.dialog.conversation import Conversation
from sayagain.dialog.requests import Answer, Ask, Bridge, Dial, Do, Drop, Request, Say
from sayagain.dialog.steps import Part, Party, Prompt
from sayagain.listening.events import Speech
from sayagain.result import Result
from sayagain.serve.phone.leg import Leg
from sayagain.serve.phone.service import Service

BETWEEN_KEYS_S = 3.0
FUNCTION_S = 20.0

_BONG_S = 1.2  # in which a # is the bong's own echo
_DEAD_S = 120.0  # with no sound at all from a party in a bridged call
_NOISES = 2  # clicks and hums that are passed over in one question

_log = logging.getLogger(__name__)

Dialler = Callable[[str], Awaitable[Leg | None]]


class _GoneError(Exception):
    pass


class Conductor:
    def __init__(
        self, service: Service, talk: Conversation, caller: Leg, dial: Dialler | None
    ) -> None:
        self._service, self._talk, self._caller, self._dial = service, talk, caller, dial
        self._callee: Leg | None = None
        self.on_request: Callable[[Request], None] = lambda request: None

    async def run(self) -> None:
        """Until the conversation is over. The caller is left for whoever records the outcome."""
        talk = self._talk
        self._service.attach(self._caller)
        try:
            while request := talk.request:
                self.on_request(request)
                try:
                    talk.reply(await self._carry(request))
                except _GoneError:
                    (talk.caller_hung_up if self._caller.gone else talk.callee_hung_up)()
        finally:
            self._drop()

    async def _carry(self, request: Request) -> Any:
        if isinstance(request, Ask):
            return await self._ask(request)
        if isinstance(request, Say):
            self._deafen()
            leg = await self._play(request.prompt, request.to)
            while leg.playing:
                await self._wait(leg)
            return None
        if isinstance(request, Do):
            try:
                return await asyncio.wait_for(asyncio.to_thread(request.work), FUNCTION_S)
            except Exception as error:  # the owner's own code; its message may hold a secret
                _log.error("step %s failed: %s", self._talk.log.path[-1], type(error).__name__)
                return error
        if isinstance(request, Dial):
            return await self._ring(request.number)
        if isinstance(request, Bridge):
            await self._bridge()
            return None
        if isinstance(request, Drop):
            self._drop()
            return None
        return await self._caller.transfer(request.number)

    async def _ask(self, ask: Ask) -> Answer:
        leg = self._leg(ask.to)
        assert leg.ear
        listener, asking = leg.ear.listener, ask.asking
        self._service.listen_for(listener, ask)
        keys_ahead = [event for event in leg.events if isinstance(event, str)]
        leg.events.clear()
        leg.events += keys_ahead
        deaf = not (asking.barge_in and leg.telephone and leg.echo_s is None)
        (listener.mute if deaf else listener.unmute)()
        await self._play(ask.prompt, ask.to)
        keys, noises, speaking, barged = "", 0, False, False
        deadline: float | None = None
        while True:
            while leg.events:
                event = leg.events.popleft()
                if isinstance(event, str) and (keys or event != "#"):
                    self._hush()
                    keys += event
                    if event in "#*" or len(keys) >= ask.question.most_keys:
                        return keys.removesuffix("#")
                    speaking, deadline = False, time.monotonic() + BETWEEN_KEYS_S
                elif isinstance(event, Speech) and not keys and not (deaf and leg.playing):
                    speaking, barged = True, leg.playing
                    if ask.voice:
                        self._hush()
                elif isinstance(event, Result) and speaking:
                    speaking = False
                    if barged and leg.heard_itself():
                        deaf = True
                        listener.mute()
                    elif event.accepted or (
                        ask.voice and not (_is_noise(event) and noises < _NOISES)
                    ):
                        self._hush()
                        return event
                    noises += 1
                    if barged and ask.voice:
                        await self._play(ask.prompt, ask.to)
                    deadline = None if barged else deadline
            if deadline is None and not leg.playing:
                listener.unmute()
                deadline = time.monotonic() + asking.timeout_s
            if deadline and not speaking and time.monotonic() >= deadline:
                return keys or None
            await self._wait(leg, None if speaking else deadline)

    async def _play(self, prompt: Prompt, to: Party) -> Leg:
        speaker, recordings, leg = self._service.speaker, self._talk.log.recordings, self._leg(to)
        if speaker.is_ready(prompt):
            sound = speaker.render(prompt, recordings)
        else:
            sound = await asyncio.to_thread(speaker.render, prompt, recordings)
        for hearer in {leg, self._caller} if to == "both" else {leg}:
            hearer.play(sound)
            if prompt[:1] == (Part("tone", "bong"),):
                hearer.deaf_to_hash_until = time.monotonic() + _BONG_S
        return leg

    async def _wait(self, leg: Leg, deadline: float | None = None) -> None:
        """For anything to happen on the leg, or to the caller."""
        if not (leg.gone or self._caller.gone):
            limits_s = [] if leg is self._caller else [0.2]
            limits_s += [] if deadline is None else [deadline - time.monotonic()]
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(limits_s, default=None)):
                    await leg.changed.wait()
            leg.changed.clear()
        if leg.gone or self._caller.gone:
            raise _GoneError

    async def _ring(self, number: str) -> bool:
        assert self._dial
        self._deafen()
        ringing = asyncio.ensure_future(self._dial(number))
        ringing.add_done_callback(lambda _: self._caller.changed.set())
        try:
            while not ringing.done():
                await self._wait(self._caller)
        finally:
            if not ringing.cancel():
                self._callee = ringing.result()
        if self._callee:
            self._service.attach(self._callee)
        return self._callee is not None

    async def _bridge(self) -> None:
        caller, callee = self._caller, self._leg("callee")
        caller.partner, callee.partner = callee, caller
        with contextlib.suppress(_GoneError):
            while time.monotonic() - max(caller.heard_at, callee.heard_at) < _DEAD_S:
                await self._wait(callee)
        caller.partner = callee.partner = None

    def _leg(self, party: Party) -> Leg:
        return self._caller if party == "caller" or not self._callee else self._callee

    def _legs(self) -> list[Leg]:
        return [leg for leg in (self._caller, self._callee) if leg]

    def _hush(self) -> None:
        for leg in self._legs():
            leg.hush()

    def _deafen(self) -> None:
        for leg in self._legs():
            if leg.ear:
                leg.ear.listener.mute()

    def _drop(self) -> None:
        if callee := self._callee:
            self._service.detach(callee)
        self._callee = None


def _is_noise(result: Result) -> bool:
    return result.status == "no_speech" or result.reason == "interrupted"
