"""Offline voice commands: a grammar and audio in; intent, values and a confidence out."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sayagain.errors import AudioError, GrammarError, ModelError, OptionError, SayAgainError
    from sayagain.grammar import Grammar, load_grammar
    from sayagain.model.cache import load_network
    from sayagain.parsing import parse
    from sayagain.recognizer import Recognizer, recognize
    from sayagain.result import Alternative, Result, SlotDetail

__all__ = [
    "Alternative",
    "AudioError",
    "Grammar",
    "GrammarError",
    "ModelError",
    "OptionError",
    "Recognizer",
    "Result",
    "SayAgainError",
    "SlotDetail",
    "load_grammar",
    "load_network",
    "parse",
    "recognize",
]

_HOMES = ("errors", "result", "grammar", "parsing", "model.cache", "recognizer")


def __getattr__(name: str) -> object:
    """Import on first use, so that `sayagain --help` loads neither NumPy nor a network."""
    if name not in __all__:
        raise AttributeError(f"module 'sayagain' has no attribute '{name}'")
    modules = (import_module(f"sayagain.{home}") for home in _HOMES)
    found = globals()[name] = next(getattr(m, name) for m in modules if hasattr(m, name))
    return found


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
