"""Carries a conversation in text, for trying a dialog at the keyboard and for testing it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sayagain.audio.clip import Clip
from sayagain.decision import refused
from sayagain.dialog.conversation import Conversation
from sayagain.dialog.requests import (
    Answer,
    Ask,
    Bridge,
    Dial,
    Do,
    Say,
    Transfer,
    transcript,
)
from sayagain.dialog.steps import Prompt
from sayagain.parsing import MAX_LENGTH, parse
from sayagain.result import Result

HELP = (
    "Type what is said; nothing, for silence; /keys 123; /hang up; /too long; /too short; "
    "or 'five | nine' for a doubtful hearing."
)

_DOUBTFUL = 0.7


def carry(talk: Conversation, show: Callable[[str], None], read: Callable[[], str]) -> None:
    """`show` is given each prompt and event, and `read` gives each typed reply."""
    advance(talk, show)
    while talk.request:
        answer(talk, read())
        advance(talk, show)


def advance(
    talk: Conversation, show: Callable[[str], None], play: Callable[[Prompt], None] | None = None
) -> None:
    """Until it needs an `answer`, or is over."""
    while request := talk.request:
        reply: object = True
        if isinstance(request, Say | Ask):
            show(f"(to {request.to}) " * (request.to != "caller") + transcript(request.prompt))
            if play:
                play(request.prompt)
        elif isinstance(request, Dial):
            show(f"[calling {request.number}: type 'answer' or 'busy']")
        elif isinstance(request, Transfer):
            show(f"[transferred to {request.number}]")
        elif isinstance(request, Bridge):
            show("[the parties are connected]")
        elif isinstance(request, Do):
            try:
                reply = request.work()
            except Exception as error:  # the owner's own code
                show(f"[the function failed: {error!r}]")
                reply = error
        if isinstance(request, Ask | Dial):
            return
        talk.reply(reply)


def answer(talk: Conversation, line: str) -> None:
    request, line = talk.request, line.strip()
    if line.lower() != "/hang up":
        talk.reply(_answer(request, line) if isinstance(request, Ask) else line.lower() == "answer")
    elif isinstance(request, Ask) and request.to != "caller":
        talk.callee_hung_up()
    else:
        talk.caller_hung_up()


def _answer(ask: Ask, line: str) -> Answer:
    if line.lower().startswith("/keys"):
        return "".join(line[5:].split()).removesuffix("#")
    if line.lower() in ("/too long", "/too short"):
        return Result(status="too_long" if "long" in line.lower() else "too_short")
    if not line:
        return None
    first, *others = (parse(ask.question.grammar, t[:MAX_LENGTH]) for t in line.split("|")[:5])
    if not first.accepted:
        rejected = refused(Result(status="rejected"), "not_a_command")
        return rejected.holding(Clip(np.zeros((1, 1), np.float32))) if ask.voice else None
    if not others:
        return first
    choices = [own.alternatives[0] for own in (first, *others) if own.accepted]
    shares = (_DOUBTFUL * (1 - _DOUBTFUL) ** rank for rank in range(len(choices)))
    ranked = tuple(replace(own, confidence=p) for own, p in zip(choices, shares, strict=True))
    return replace(first, confidence=_DOUBTFUL, alternatives=ranked)
