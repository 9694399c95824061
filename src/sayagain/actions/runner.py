"""Carries actions out, in order, on a thread of their own so that listening never waits."""

import queue
import threading
import time
from collections.abc import Callable
from http.client import HTTPException
from typing import Self

from sayagain.actions.keys import keyboard
from sayagain.actions.plan import Rule
from sayagain.actions.steps import Keys, Mqtt
from sayagain.errors import ActionError
from sayagain.extras import extra
from sayagain.listening.streaming import STALE_S
from sayagain.result import Result

Report = Callable[[str, bool], None]
"""Told what was done, and whether it went well."""


class Runner:
    """If the commands are `live`, one that has waited too long for earlier ones is dropped."""

    def __init__(self, rules: list[Rule], report: Report, *, dry_run: bool, live: bool) -> None:
        self._rules, self._report, self._dry_run, self._live = rules, report, dry_run, live
        kinds = set() if dry_run else {type(rule.step) for rule in rules}
        if Keys in kinds:
            keyboard()
        if Mqtt in kinds:
            extra("paho.mqtt.client", "actions", ActionError)
        self._waiting: queue.SimpleQueue[tuple[Result, float] | None] = queue.SimpleQueue()
        self._worker = threading.Thread(target=self._work, daemon=True)
        self._stopped = False

    def __enter__(self) -> Self:
        self._worker.start()
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self._stopped = error is not None
        self._waiting.put(None)
        self._worker.join()

    def act(self, result: Result) -> None:
        if result.accepted and self._live:
            self._waiting.put((result, time.monotonic()))
        elif result.accepted:
            self._do(result)

    def _work(self) -> None:
        while (job := self._waiting.get()) and not self._stopped:
            result, since = job
            if time.monotonic() - since > STALE_S:
                self._report(f"Dropped '{result.text}': earlier actions took too long", False)
            else:
                self._do(result)

    def _do(self, result: Result) -> None:
        """Nothing is done unless every step has its values, and a failure stops the rest."""
        doing = f"act on '{result.text}'"
        try:
            for deed in [rule.step.deed(result) for rule in self._rules if rule.fits(result)]:
                doing = deed.description
                if not self._dry_run:
                    deed.do()
                self._report(f"{'Would' if self._dry_run else 'Did'} {doing}", True)
        except (OSError, ValueError, RuntimeError, HTTPException) as error:
            self._report(f"Could not {doing}: {error}", False)
