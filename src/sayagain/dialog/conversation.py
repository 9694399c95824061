"""One call's way through a dialog."""

from collections.abc import Generator, Mapping
from functools import partial
from typing import Any

from sayagain.dialog.dialog import Dialog
from sayagain.dialog.entry import Entry, Flow, LeaveError
from sayagain.dialog.log import Log
from sayagain.dialog.requests import Bridge, Dial, Do, Drop, Request, Say, Transfer
from sayagain.dialog.steps import Asking, Step, fits

MAX_STEPS = 500
"""That one call may take; it then goes to the operator."""


class Conversation:
    """Do what `request` says, and `reply` with how it went, until `request` is None."""

    def __init__(self, dialog: Dialog, numbers: Mapping[str, str]) -> None:
        self.dialog, self.log = dialog, Log(numbers, dialog.language)
        self._callee = self._alone = False
        self._flow = self._run()
        self.request: Request | None = None
        self.reply(None)

    def reply(self, value: Any) -> None:
        try:
            self.request = self._flow.send(value)
        except StopIteration:
            self.end("completed")

    def caller_hung_up(self) -> None:
        """If nothing was left but to say goodbye, the call keeps the outcome that it had earned."""
        self._alone = True
        while isinstance(self.request, Say | Bridge | Drop):
            self.reply(None)
        self.end("hung_up")

    def callee_hung_up(self) -> None:
        """While being spoken to. The step fails."""
        self._callee = False
        self.request = self._flow.throw(LeaveError("callee_hung_up"))

    def end(self, outcome: str) -> None:
        """With this outcome, unless it has one. Recordings end with the call."""
        self._flow.close()
        self.request, self.log.outcome = None, self.log.outcome or outcome
        self.log.recordings.clear()

    def _run(self) -> Flow:
        steps, log = self.dialog.steps, self.log
        first = next(iter(steps))
        name: str | None = first
        while name and len(log.path) < MAX_STEPS:
            log.path.append(name)
            step = steps[name]
            try:
                name = yield from self._take(step)
            except LeaveError as error:
                (why,) = error.args
                if self._callee and (step.to != "caller" or why != "failed"):
                    yield from self._drop()
                if why == "start_over":
                    name = first
                    log.slots.clear()
                    log.recordings.clear()
                elif why == "cancel" and step.to == "caller":
                    log.outcome = "cancelled"
                    yield Say(log.spoken(self.dialog.prompts["cancelled"][0]))
                    return
                else:
                    if why not in ("failed", "operator"):
                        log.failures.append({"step": step.name, "reason": why})
                    if why == "operator" or not step.on_failure:
                        break
                    name = step.on_failure
        if name:
            yield from self._operator()

    def _take(self, step: Step) -> Generator[Request, Any, str | None]:
        log, value = self.log, ""
        if (step.to != "caller" or step.kind == "bridge") and not self._callee:
            raise LeaveError("no_callee")
        if step.asking:
            value = yield from self._ask(step, step.asking)
        elif step.kind == "say":
            yield Say(log.spoken(step.prompt), step.to)
        elif step.kind == "branch":
            value = log.value(step.argument)
        elif step.kind == "set":
            log.slots |= {name: log.text(template) for name, template in step.values.items()}
        elif step.kind == "do":
            given = yield Do(
                partial(self.dialog.functions[step.argument], {**log.numbers, **log.slots})
            )
            if not isinstance(given, Mapping | None):
                raise LeaveError("function_failed")
            log.slots |= given or {}
        elif step.kind == "call":
            number = self._number(step)
            yield from self._drop()
            if not (yield Dial(number)):
                raise LeaveError("no_answer")
            self._callee = True
        elif step.kind == "bridge":
            if self._alone:
                raise LeaveError("no_caller")
            yield Bridge()
            yield from self._drop()
        elif step.kind == "transfer":
            if not (yield from self._transfer(self._number(step), "transferred")):
                raise LeaveError("transfer_failed")
        elif step.kind == "operator":
            raise LeaveError("operator")
        else:
            log.outcome = step.argument or "completed"
        ways = sorted(step.next.items(), key=lambda way: way[0] == "*")
        return next((name for pattern, name in ways if fits(pattern, value)), None)

    def _ask(self, step: Step, asking: Asking) -> Generator[Request, Any, str]:
        log, slot = self.log, asking.slot
        value = yield from Entry(step, asking, self.dialog.yes_no, log, self.dialog.learn).run()
        if step.kind == "record":
            log.recordings[slot] = value
            return ""
        given = value if isinstance(value, dict) else {"": value}
        values: dict[str, Any] = {name or slot: own for name, own in given.items()}
        log.slots |= values
        log.secrets.update(values if asking.secret else ())
        return str(values[slot])

    def _number(self, step: Step) -> str:
        if not self.dialog.may_dial(step.argument, number := self.log.text(step.argument)):
            raise LeaveError("number_not_allowed")
        return number

    def _transfer(self, number: str, outcome: str) -> Generator[Request, Any, bool]:
        yield from self._drop()
        if handed_over := (yield Transfer(number)):
            self.log.outcome, self.log.transfer_to = outcome, number
        return bool(handed_over)

    def _drop(self) -> Flow:
        if self._callee:
            self._callee = False
            yield Drop()

    def _operator(self) -> Flow:
        prompts, log = self.dialog.prompts, self.log
        log.outcome = "hung_up" if self._alone else "operator"
        if self.dialog.operator:
            yield Say(log.spoken(prompts["operator"][0]))
            if (yield from self._transfer(self.dialog.operator, "operator")):
                return
        yield Say(log.spoken(prompts["no_operator"][0]))
