"""Offline voice commands: a grammar and audio in; intent, values and a confidence out."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sayagain.audio.devices import Microphone
    from sayagain.audio.streams import file_chunks
    from sayagain.dialog.dialog import Dialog
    from sayagain.enrolment import Enrolment, enroll
    from sayagain.errors import (
        ActionError,
        AudioError,
        DialogError,
        GrammarError,
        LabError,
        ModelError,
        OptionError,
        ProfileError,
        ProfileWarning,
        SayAgainError,
    )
    from sayagain.grammar import Grammar, load_grammar
    from sayagain.lab.comparison import compare
    from sayagain.lab.conditions import Condition
    from sayagain.lab.evaluation import Evaluation, evaluate
    from sayagain.listening.events import Event, Fault, Partial, Speech
    from sayagain.listening.listener import Listener
    from sayagain.listening.stations import Stations
    from sayagain.model.cache import load_network
    from sayagain.parsing import parse
    from sayagain.profiles.profile import Profile
    from sayagain.profiles.takes import Take
    from sayagain.prompting import Prompter
    from sayagain.recognizer import Recognizer, recognize
    from sayagain.result import Alternative, Result, SlotDetail
    from sayagain.review import leave_one_out
    from sayagain.signal.microphones import Array
    from sayagain.transcription.transcriber import Transcriber

__all__ = [
    "ActionError",
    "Alternative",
    "Array",
    "AudioError",
    "Condition",
    "Dialog",
    "DialogError",
    "Enrolment",
    "Evaluation",
    "Event",
    "Fault",
    "Grammar",
    "GrammarError",
    "LabError",
    "Listener",
    "Microphone",
    "ModelError",
    "OptionError",
    "Partial",
    "Profile",
    "ProfileError",
    "ProfileWarning",
    "Prompter",
    "Recognizer",
    "Result",
    "SayAgainError",
    "SlotDetail",
    "Speech",
    "Stations",
    "Take",
    "Transcriber",
    "compare",
    "enroll",
    "evaluate",
    "file_chunks",
    "leave_one_out",
    "load_grammar",
    "load_network",
    "parse",
    "recognize",
]

_HOMES = {
    "errors": "AudioError GrammarError ModelError OptionError SayAgainError "
    "ActionError DialogError LabError ProfileError ProfileWarning",
    "grammar": "Grammar load_grammar",
    "model.cache": "load_network",
    "profiles.profile": "Profile",
    "profiles.takes": "Take",
    "result": "Alternative Result SlotDetail",
    "parsing": "parse",
    "recognizer": "Recognizer recognize",
    "review": "leave_one_out",
    "enrolment": "Enrolment enroll",
    "prompting": "Prompter",
    "audio.devices": "Microphone",
    "audio.streams": "file_chunks",
    "signal.microphones": "Array",
    "lab.comparison": "compare",
    "lab.conditions": "Condition",
    "lab.evaluation": "Evaluation evaluate",
    "dialog.dialog": "Dialog",
    "listening.events": "Event Fault Partial Speech",
    "listening.listener": "Listener",
    "listening.stations": "Stations",
    "transcription.transcriber": "Transcriber",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that `sayagain --help` loads neither NumPy nor a network."""
    for home, names in _HOMES.items():
        if name in names.split():
            found = globals()[name] = getattr(import_module(f"sayagain.{home}"), name)
            return found
    raise AttributeError(f"module 'sayagain' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
