"""What is known of a call: its slots, its turns and its outcome. Secrets never leave it."""

import re
from collections.abc import Mapping
from typing import Any

from sayagain.audio.clip import Clip
from sayagain.dialog.reader import CARD_DIGITS
from sayagain.dialog.requests import Answer
from sayagain.dialog.steps import PLACE, Part, Prompt
from sayagain.grammar.words import words_of

HIDDEN = "[secret]"

_CARD = re.compile(rf"\d(?:[ -]?\d){{{CARD_DIGITS - 1},}}")


def masked(value: Any) -> Any:
    """Whatever could be a card's number is hidden, even where nobody called it a secret."""
    if isinstance(value, Mapping):
        return {str(name): masked(own) for name, own in value.items()}
    if isinstance(value, list | tuple):
        return list(map(masked, value))
    if value is None or (isinstance(value, int | float) and abs(value) < 10 ** (CARD_DIGITS - 1)):
        return value
    return _CARD.sub(HIDDEN, str(value))


class Log:
    def __init__(self, numbers: Mapping[str, str], language: str) -> None:
        self.numbers, self._language = numbers, language
        self.slots: dict[str, Any] = {}
        self.secrets: set[str] = set()
        self.recordings: dict[str, Clip] = {}
        self.turns: list[dict[str, Any]] = []
        self.path: list[str] = []
        self.outcome: str | None = None
        self.transfer_to: str | None = None
        self.failures: list[dict[str, str]] = []
        self.entries = self.extra_turns = 0

    def text(self, template: str) -> str:
        return PLACE.sub(lambda place: self.value(place[1]), template)

    def value(self, name: str) -> str:
        return str({**self.numbers, **self.slots}.get(name, ""))

    def spoken(self, prompt: Prompt, value: str | None = None) -> Prompt:
        """With its places filled. A string of digits is said one digit at a time."""
        parts: list[Part] = []
        for part in prompt:
            for i, piece in enumerate(PLACE.split(part.text) if part.kind == "text" else ()):
                if i % 2 == 0:
                    parts += [Part("text", piece.strip())] * bool(piece.strip())
                elif piece == "value" and value is not None:
                    parts += self._said(value)
                else:
                    own = self.slots.get(piece)
                    parts += (
                        [Part("value", str(own))]
                        if isinstance(own, int)
                        else self._said(self.value(piece))
                    )
            parts += [part] * (part.kind != "text")
        return tuple(parts)

    def turn(self, kind: str, party: str, answer: Answer, secret: bool) -> None:
        turn: dict[str, Any] = {"step": self.path[-1], "kind": kind, "party": party}
        if answer is None:
            turn |= {"input": None, "heard": "", "status": "no_speech"}
        elif isinstance(answer, str):
            turn |= {"input": "keys", "heard": answer, "status": "accepted"}
        else:
            turn |= {"input": "voice", "heard": answer.text, "status": answer.status}
            turn |= {"reason": answer.reason, "confidence": answer.confidence}
            turn |= {"shed": True} if answer.shed else {}
        if turn["heard"] and (secret or _has_card(answer)):
            turn["heard"] = HIDDEN
        self.turns.append(masked(turn))

    def to_dict(self) -> dict[str, Any]:
        shown = {name: HIDDEN if name in self.secrets else own for name, own in self.slots.items()}
        return {
            "outcome": self.outcome,
            "slots": masked(shown),
            "turns": list(self.turns),
            "path": list(self.path),
            "failures": list(self.failures),
            "transfer_to": self.transfer_to,
            "entries": self.entries,
            "extra_turns": self.extra_turns,
            "overhead": self.extra_turns / self.entries if self.entries else None,
        }

    def _said(self, text: str) -> list[Part]:
        if text.isascii() and text.isdecimal():
            return [Part("value", words_of(self._language).say(int(digit))) for digit in text]
        return [Part("value", text)] if text else []


def _has_card(answer: Answer) -> bool:
    slots = getattr(answer, "slots", {})
    return bool(masked(slots) != slots)
