"""What a listener reports. Times are in seconds since the stream began."""

from dataclasses import dataclass

from sayagain.result import Result


@dataclass(frozen=True)
class Speech:
    """An utterance has begun. Exactly one `Result` follows."""

    start: float
    channel: int | None = None


@dataclass(frozen=True)
class Partial:
    """A guess at the words so far, to show and not to act on."""

    text: str
    end: float
    channel: int | None = None


@dataclass(frozen=True)
class Fault:
    """Something is wrong with the audio, and listening goes on. `code` is stable."""

    code: str
    detail: str
    start: float
    channel: int | None = None


Event = Speech | Partial | Fault | Result
