"""Scripted conversations, as tests of a dialog."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

from sayagain.dialog.dialog import Dialog
from sayagain.dialog.typed import carry
from sayagain.errors import DialogError, GrammarError
from sayagain.grammar.nodes import Node, read_yaml
from sayagain.profiles.takes import label_of

_KEYS = ("script", "caller", "called", "outcome", "slots")
_EVENTS = ("silence", "answer", "busy", "hang up", "too long", "too short")
_LINES = ("hears", "says", "keys")


class _MismatchError(Exception):
    pass


def run_scripts(dialog: Dialog, path: Path) -> Iterator[tuple[str, str | None]]:
    """Each script's name, and what went wrong in it, if anything did."""
    try:
        root = read_yaml(path, "a name and its 'script:'")
        for name, node in root.fields("the scripts").items():
            try:
                _run(dialog, node)
                yield name, None
            except _MismatchError as error:
                yield name, str(error)
    except GrammarError as error:
        raise DialogError(str(error)) from error


def _run(dialog: Dialog, node: Node) -> None:
    fields = node.fields("a script", _KEYS, ["script"])
    numbers = {name: fields[name].text(name) for name in ("caller", "called") if name in fields}
    lines, heard = deque(map(_line, fields["script"].items("'script'"))), list[str]()

    def listen() -> None:
        while lines and lines[0][0] == "hears":
            _, text, origin = lines.popleft()
            if f" {label_of(text)} " not in f" {label_of(' '.join(heard))} ":
                raise _MismatchError(
                    f"{origin}: expected to hear '{text}', but heard '{' '.join(heard)}'"
                )

    def read() -> str:
        listen()
        if not lines:
            raise _MismatchError(
                f"{node.origin}: the script ends, but the dialog asks '{' '.join(heard)}'"
            )
        heard.clear()
        kind, text, _ = lines.popleft()
        return f"/keys {text}" if kind == "keys" else text

    carry(talk := dialog.start(**numbers), heard.append, read)
    listen()
    if lines:
        raise _MismatchError(f"{lines[0][2]}: the call is over, as '{talk.log.outcome}'")
    if "outcome" in fields and fields["outcome"].text("'outcome'") != talk.log.outcome:
        raise _MismatchError(f"{fields['outcome'].origin}: the outcome is '{talk.log.outcome}'")
    for name, value in (fields["slots"].fields("'slots'") if "slots" in fields else {}).items():
        if value.text(f"'{name}'") != (got := talk.log.value(name)):
            raise _MismatchError(f"{value.origin}: the slot '{name}' is '{got}'")


def _line(node: Node) -> tuple[str, str, str]:
    if not node.is_mapping:
        text = node.text("a line").lower()
        if text not in _EVENTS:
            raise node.fault(f"a line is {', '.join(_LINES)} with a value; or {', '.join(_EVENTS)}")
        return "says", "" if text == "silence" else "/" * (" " in text) + text, node.origin
    if len(fields := node.fields("a line", _LINES)) != 1:
        raise node.fault(f"a line has just one of {', '.join(_LINES)}")
    ((kind, value),) = fields.items()
    return kind, "|".join(value.texts(f"'{kind}'")), node.origin
