"""How much work a doubtful utterance may get. This imports no engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, get_args

from sayagain.errors import OptionError

Effort = Literal["fast", "balanced", "max"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)
DEFAULT_EFFORT: Effort = "balanced"

_HURRIED = ContextVar("hurried", default=False)


def checked_effort(effort: Effort) -> Effort:
    if effort not in EFFORTS:
        raise OptionError(f"there is no effort '{effort}'; choose from {', '.join(EFFORTS)}")
    return effort


@contextmanager
def hurried(hurry: bool = True) -> Iterator[None]:
    """Within this, the thread gives each utterance one pass, and says where it wanted more."""
    token = _HURRIED.set(hurry)
    try:
        yield
    finally:
        _HURRIED.reset(token)


def is_hurried() -> bool:
    return _HURRIED.get()
