"""One question, until it has its answer: Lennig's retries and Power's verification."""

from collections import Counter
from collections.abc import Generator
from functools import partial
from typing import Any, NamedTuple

from sayagain.dialog.log import Log
from sayagain.dialog.questions import EVERYWHERE, Question
from sayagain.dialog.requests import Answer, Ask, Do, Request
from sayagain.dialog.steps import Asking, Prompt, Step
from sayagain.result import Result

SURE = 0.9
"""The confidence that needs no reading back."""

_SURE_YES = 0.8
_RISK = 0.01  # that both the choice and the "yes" to it were misheard
_WORTH_OFFERING = 0.15  # all the choices' confidence, where the first was rejected
_FAINTEST = 1e-4  # of a later choice
_CONFIRMING = 3  # tries at one read-back
_FREE = 5  # times that help or a repeat may be asked for before it counts as a failure

Flow = Generator[Request, Any, Any]


class LeaveError(Exception):
    """The question is given up: for `cancel`, `start_over`, `operator`, or a kind of failure."""


class Candidate(NamedTuple):
    value: Any
    words: str
    """To read back."""
    text: str = ""
    confidence: float = 1.0


class Entry:
    def __init__(self, step: Step, asking: Asking, yes_no: Question, log: Log, learn: bool) -> None:
        self._step, self._asking, self._yes_no = step, asking, yes_no
        self._log, self._learn = log, learn
        self._used: Counter[str] = Counter()
        self._offered: list[Any] = []
        self._transactions = self._free = 0

    def run(self) -> Flow:
        """Returns the value; for a recording, its clip."""
        asking = self._asking
        lead: Prompt = ()
        prompts = self._step.prompt, *asking.retries
        self._log.entries += 1
        try:
            for attempt in range(asking.attempts):
                prompt = self._log.spoken(prompts[min(attempt, len(prompts) - 1)])
                answer = yield from self._ask(lead, prompt, asking.question, self._step.kind)
                self._transactions += 1
                value, failure = yield from self._settle(answer)
                if failure is None:
                    return value
                self._log.failures.append({"step": self._step.name, "reason": failure})
                lead = self._prompt(failure)
            raise LeaveError("failed")
        finally:
            self._log.extra_turns += max(0, self._transactions - 1)

    def _settle(self, answer: Answer) -> Generator[Request, Any, tuple[Any, str | None]]:
        """A value, or why there is none."""
        question, confirm = self._asking.question, self._asking.confirm
        if isinstance(answer, str):
            if (value := question.keyed(answer)) is None:
                return None, "wrong_keys"
            named = question.kind in ("choice", "yes_no")
            keyed = [Candidate(value, value if named else answer)]
            # Keys are not misheard, so what was refused before may be keyed.
            return (yield from self._verify(keyed, None)) if confirm == "always" else (value, None)
        if answer is None or answer.status not in ("accepted", "rejected"):
            return None, _failure(answer)
        if self._step.kind == "record":
            return (answer.audio, None) if answer.audio else (None, "no_speech")
        choices = [own for own in answer.alternatives if not own.intent.startswith(EVERYWHERE)]
        candidates = [
            Candidate(
                value, value if question.kind == "digits" else own.text, own.text, own.confidence
            )
            for own in choices
            if own.confidence >= _FAINTEST and (value := question.said(own)) is not None
        ]
        plain = answer.accepted and candidates and candidates[0].text == answer.text
        fresh = [own for own in candidates if own.value not in self._offered]
        sure = confirm == "never" or (confirm == "doubtful" and answer.confidence >= SURE)
        if plain and sure and fresh[:1] == candidates[:1]:
            return candidates[0].value, None
        if confirm == "never" or sum(own.confidence for own in choices) < _WORTH_OFFERING:
            return None, "rejected"
        return (yield from self._verify(fresh, answer)) if fresh else (None, "rejected")

    def _verify(
        self, candidates: list[Candidate], heard: Result | None
    ) -> Generator[Request, Any, tuple[Any, str | None]]:
        left = 1.0  # of the probability, once the refused choices are gone
        for number, candidate in enumerate(candidates[: self._asking.choices]):
            if number and candidate.value in self._offered:
                continue
            self._transactions += bool(number)
            prompt = self._prompt("next_choice" if number else "confirm", candidate.words)
            if (yield from self._confirmed(prompt, 1 - candidate.confidence / left)):
                if self._learn and heard and not self._asking.secret:
                    yield Do(partial(heard.correct, candidate.text))
                return candidate.value, None
            self._offered.append(candidate.value)
            left = max(left - candidate.confidence, 1e-4)
        return None, "refused"

    def _confirmed(self, prompt: Prompt, doubt: float) -> Generator[Request, Any, bool]:
        """A wrong "yes" is the one way to a wrong entry. The more `doubt`, the surer it must be."""
        lead: Prompt = ()
        for _ in range(_CONFIRMING):
            answer = yield from self._ask(lead, prompt, self._yes_no, "confirm")
            said = self._yes_no.keyed(answer) if isinstance(answer, str) else None
            if isinstance(answer, Result) and answer.accepted:
                said = answer.slots["value"]
                doubt *= 1 - answer.confidence
                sure = answer.confidence >= _SURE_YES and doubt <= _RISK
                said = said if sure or said == "no" else None
            if said:
                return bool(said == "yes")
            self._transactions += 1
            lead = self._prompt("yes_or_no")
        self._log.failures.append({"step": self._step.name, "reason": "unconfirmed"})
        raise LeaveError("failed")

    def _ask(
        self, lead: Prompt, prompt: Prompt, question: Question, kind: str
    ) -> Generator[Request, Any, Answer]:
        """Deals with what may be said anywhere."""
        asking, to = self._asking, self._step.to
        while True:
            voice = asking.by != "keys" or kind == "confirm"
            answer: Answer = yield Ask((*lead, *prompt), to, question, asking, voice)
            word = _word_in(answer, question)
            secret = asking.secret and kind != "confirm" and not word
            self._log.turn(kind, "caller" if to == "caller" else "callee", answer, secret)
            if word in ("cancel", "operator") or (word == "start_over" and to == "caller"):
                raise LeaveError(word)
            if not word:
                return (
                    ""
                    if isinstance(answer, str) and asking.by == "voice" and kind != "confirm"
                    else answer
                )
            if (free := self._free) == _FREE:
                return None
            self._free, lead = free + 1, self._prompt("help") if word == "help" else ()

    def _prompt(self, name: str, value: str | None = None) -> Prompt:
        """Each use of a kind takes its next prompt, and the last stays."""
        prompts = self._asking.prompts[name]
        self._used[name] += 1
        return self._log.spoken(prompts[min(self._used[name], len(prompts)) - 1], value)


def _word_in(answer: Answer, question: Question) -> str | None:
    if isinstance(answer, str):
        alone = answer == "0" and question.keyed(answer) is None
        return "repeat" if answer.endswith("*") else "operator" if alone else None
    intent = (answer and answer.intent) or ""
    return intent.removeprefix(EVERYWHERE) if intent.startswith(EVERYWHERE) else None


def _failure(answer: Result | None) -> str:
    return answer.status if answer and answer.status in ("too_long", "too_short") else "no_speech"
