"""What all calls of one dialog share: its recognisers, its voice, its clock and its threads."""

from __future__ import annotations

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from sayagain.dialog.dialog import Dialog
from sayagain.dialog.requests import Ask
from sayagain.dialog.speaker import Speaker
from sayagain.engines.choice import ModelSource
from sayagain.engines.effort import Effort
from sayagain.grammar import Grammar
from sayagain.listening.listener import Listener
from sayagain.recognizer import Recognizer
from sayagain.serve.phone.ear import Ear
from sayagain.serve.phone.leg import FRAME_S, Leg

_BEHIND_S = 0.2  # a clock that is later than this skips, and does not send in a burst


class Service:
    def __init__(
        self, dialog: Dialog, rate_hz: int, model: ModelSource | None, threads: int, effort: Effort
    ) -> None:
        dialog.needs_functions()
        self.dialog, self.speaker = dialog, Speaker(dialog, rate_hz)
        self._first = Recognizer(
            dialog.yes_no.grammar, model=model, profile=dialog.profile, effort=effort
        )
        self._recognizers: dict[Grammar, Recognizer] = {self._first.grammar: self._first}
        for asking in (step.asking for step in dialog.steps.values() if step.asking):
            if (grammar := asking.question.grammar) not in self._recognizers:
                self._recognizers[grammar] = self._first.with_grammar(grammar)
        for recognizer in self._recognizers.values():
            Listener(recognizer)  # so that no caller waits for anything to load
        self._workers = ThreadPoolExecutor(threads)
        self._legs: set[Leg] = set()
        self._clock: asyncio.Task[None] | None = None

    def attach(self, leg: Leg) -> None:
        listener = Listener(self._first, sample_rate=leg.rate_hz, partials=False, wake=False)
        leg.ear = Ear(listener, telephone=leg.telephone)
        self._legs.add(leg)
        if not self._clock or self._clock.done():
            self._clock = asyncio.create_task(self._run_clock())

    def detach(self, leg: Leg) -> None:
        self._legs.discard(leg)
        leg.ear = leg.partner = None
        leg.hang_up()

    def listen_for(self, listener: Listener, ask: Ask) -> None:
        recognizer = self._recognizers[ask.question.grammar]
        listener.change(grammar=recognizer, longest_s=ask.asking.longest_s)

    async def _run_clock(self) -> None:
        due = time.monotonic()
        while self._legs:
            now = time.monotonic()
            for leg in list(self._legs):
                leg.tick(now, self._workers)
            due = max(due + FRAME_S, now - _BEHIND_S)
            await asyncio.sleep(max(due - time.monotonic(), 0))
