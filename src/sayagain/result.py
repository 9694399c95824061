"""What recognition returns."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal

from sayagain.engines.effort import Effort
from sayagain.errors import AudioError, ProfileError

if TYPE_CHECKING:
    from sayagain.audio.clip import Clip
    from sayagain.profiles.takes import Origin, Take

    Teach = Callable[[str, Origin], list[Take]]

Status = Literal["accepted", "rejected", "no_speech", "too_short", "too_long", "error"]

REASONS = {
    "no_speech": "There is only silence or steady noise.",
    "too_short": "The sound is too short to be a word.",
    "too_long": "There is more speech or loud noise than one command can be.",
    "not_a_command": "It sounds like nothing in the grammar.",
    "too_close": "It is too close to call between two commands.",
    "cut_off": "It sounds like the start of a command, without the rest.",
    "too_noisy": "The noise is too loud to be sure.",
    "unsure": "It may be a command, but the confidence is under the threshold.",
    "no_wake": "It does not start with the wake phrase.",
    "interrupted": "Part of it was muted or lost.",
    "stale": "It was said too long ago to be acted on.",
    "crosstalk": "It was said at another station.",
}


@dataclass(frozen=True)
class Alternative:
    """A command that may have been said, and the probability that it was."""

    text: str
    intent: str
    slots: dict[str, Any]
    confidence: float


@dataclass(frozen=True)
class SlotDetail:
    """The probability that one slot's value is right, and when it was said, in seconds."""

    confidence: float
    start: float
    end: float


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outcome for one clip.

    Unless it is `accepted`, `text`, `intent` and `slots` are empty, so that a careless caller
    cannot act on a guess. The guesses are in `alternatives`.
    """

    file: str | None = None
    status: Status
    text: str = ""
    """In the grammar's own words."""
    intent: str | None = None
    slots: dict[str, Any] = field(default_factory=dict)
    confidence: float = 0.0
    """The probability that the first alternative is what was said."""
    start: float | None = None
    end: float | None = None
    """Seconds from the start of the clip, or of the stream."""
    reason: str | None = None
    """A stable code for why the clip was not accepted."""
    detail: str | None = None
    """The reason as a sentence for people. Its wording may change."""
    alternatives: tuple[Alternative, ...] = ()
    """Commands that differ in meaning, best first. The first choice is among them."""

    slot_details: dict[str, SlotDetail] = field(default_factory=dict)
    """For the first alternative's slots, accepted or not, so a dialog can confirm just one."""
    next_state: str | None = None
    """The state for the next utterance, if the grammar has states."""
    channel: int | None = None
    """The one that a listener was told to hear, counted from 1."""
    effort: Effort | None = None
    """The one that was asked for, unless it was `shed`. None if nothing was recognised."""
    shed: bool = False
    """Whether a busy server left out a second pass that this utterance would have had."""

    @classmethod
    def of_error(cls, error: AudioError) -> "Result":
        status: Status = "too_long" if error.code == "too_long" else "error"
        return cls(status=status, reason=error.code, detail=error.message)

    @property
    def accepted(self) -> bool:
        return self.status == "accepted"

    @property
    def audio(self) -> "Clip | None":
        """What a listener heard and did not accept: its `samples` at 16 kHz, or its `wav()`."""
        return vars(self).get("_audio")

    def holding(self, audio: "Clip") -> "Result":
        vars(self)["_audio"] = audio
        return self

    def confirm(self) -> "list[Take]":
        """Tell the profile that the first alternative is what was said. Returns what it learnt."""
        if not self.alternatives:
            raise ProfileError("there is no command to confirm; use correct() to say what was said")
        return self._teach(self.alternatives[0].text, "confirmed")

    def correct(self, text: str) -> "list[Take]":
        """Tell the profile what was really said, in place of anything this result taught it."""
        return self._teach(text, "corrected")

    def teaching(self, teach: "Teach") -> "Result":
        """Not a field, so that a result stays plain data to `asdict`, `copy` and `pickle`."""
        vars(self)["_teach"] = teach
        return self

    def _teach(self, text: str, origin: "Origin") -> "list[Take]":
        raise ProfileError("only a result that was recognised with a profile can teach one")

    def __getstate__(self) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(self)}

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain data: what `--json` prints."""
        return self.__getstate__() | {
            "alternatives": [dict(vars(other)) for other in self.alternatives],
            "slot_details": {name: dict(vars(of)) for name, of in self.slot_details.items()},
        }
