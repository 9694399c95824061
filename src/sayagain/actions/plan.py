"""Reads an actions file, and finds its faults before anyone speaks."""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from sayagain.actions.keys import HOLD_S
from sayagain.actions.steps import PLACE, Keys, Mqtt, Run, Step, Webhook, as_text, chords_of
from sayagain.errors import ActionError, GrammarError
from sayagain.grammar import Grammar
from sayagain.grammar.facts import within
from sayagain.grammar.model import Action, Capture, Slot
from sayagain.grammar.nodes import Node, read_yaml, suggest
from sayagain.result import Result

EVERY = "*"

_OPTIONS = {"keys": ("hold",), "run": (), "webhook": ("headers",), "mqtt": ("payload",)}
_ALWAYS = {"intent", "text", "channel"}
_LONGEST_HOLD_S = 10


@dataclass(frozen=True)
class Rule:
    intent: str
    when: dict[str, tuple[str, ...]]
    step: Step

    def fits(self, result: Result) -> bool:
        values = {"text": result.text, "channel": result.channel, **result.slots}
        return self.intent in (EVERY, result.intent) and all(
            as_text(values.get(name)).lower() in wanted for name, wanted in self.when.items()
        )


def read_plan(path: Path, grammars: Sequence[Grammar]) -> list[Rule]:
    try:
        root = read_yaml(path, "an intent and its action")
        return list(_rules(root, path.parent.absolute(), grammars))
    except GrammarError as error:
        raise ActionError(str(error)) from error


def _rules(root: Node, folder: Path, grammars: Sequence[Grammar]) -> Iterator[Rule]:
    intents = {command.intent for grammar in grammars for command in grammar.commands}
    for intent, body in root.fields("the actions").items():
        names = _names(intent, grammars)
        if intent not in (*intents, EVERY) and _names(EVERY, grammars) is not None:
            raise body.fault(f"the grammar has no intent '{intent}'{suggest(intent, intents)}")
        for node in [body] if body.is_mapping else body.filled(f"the actions of {intent}"):
            fields = node.fields("an action")
            if len(kinds := [kind for kind in _OPTIONS if kind in fields]) != 1:
                raise node.fault(f"an action needs just one of {', '.join(_OPTIONS)}")
            node.fields("an action", (*kinds, *_OPTIONS[kinds[0]], "when"))
            wanted = fields["when"].fields("'when'") if "when" in fields else {}
            when = {k: tuple(map(str.lower, v.texts(f"'{k}'"))) for k, v in wanted.items()}
            step = _step(kinds[0], fields, folder)
            for name in {*when, *PLACE.findall(repr(step))} - (names or set()) if names else ():
                raise node.fault(f"{intent} has no value '{name}'{suggest(name, names or ())}")
            yield Rule(intent, when, step)


def _names(intent: str, grammars: Sequence[Grammar]) -> set[str] | None:
    """Of the values that an intent may have; None if semantic tags decide that."""
    own = [c for grammar in grammars for c in grammar.commands if intent in (c.intent, EVERY)]
    parts = list(within(*(command.sentence for command in own)))
    if not own or any(isinstance(part, Action) for part in parts):
        return None
    spoken = {part.name for part in parts if isinstance(part, Slot | Capture) and part.name}
    known = (command.context.requires for command in own if command.context)
    return spoken.union(_ALWAYS, *(command.slots for command in own), *known)


def _step(kind: str, fields: dict[str, Node], folder: Path) -> Step:
    node = fields[kind]
    if kind == "keys":
        hold_s = fields["hold"].number("'hold'") if "hold" in fields else HOLD_S
        if not 0 <= hold_s <= _LONGEST_HOLD_S:
            raise fields["hold"].fault(f"'hold' must be from 0 to {_LONGEST_HOLD_S} seconds")
        keys = " ".join(node.texts("'keys'"))
        try:
            chords_of(PLACE.sub("1", keys))
        except ActionError as error:
            raise node.fault(str(error)) from error
        return Keys(keys, hold_s)
    if kind == "run":
        return Run(_command(node, folder), os.fspath(folder))
    if kind == "webhook":
        headers = fields["headers"].fields("'headers'") if "headers" in fields else {}
        url = _url(node, "http", "https").geturl()
        return Webhook(url, {name: value.text("a header") for name, value in headers.items()})
    payload = fields["payload"].text("'payload'") if "payload" in fields else None
    if not (broker := _url(node, "mqtt", "mqtts")).path[1:]:
        raise node.fault("add the topic, as in mqtt://localhost/cockpit/gear")
    return Mqtt(broker, payload)


def _command(node: Node, folder: Path) -> tuple[str, ...]:
    name, *arguments = node.texts("an argument of 'run'") or ("",)
    beside = folder / os.path.expanduser(name)  # Path's own raises for a user that does not exist
    program = shutil.which(str(beside)) or shutil.which(name)
    if not program or PLACE.search(name):
        raise node.fault(
            f"there is no program '{name}'; list it and each argument apart, as in "
            '[notify-send, "{text}"]'
        )
    if program.lower().endswith((".bat", ".cmd")) and any(map(PLACE.search, arguments)):
        raise node.fault("Windows runs a batch file through its shell, so it cannot take values")
    return program, *arguments


def _url(node: Node, *schemes: str) -> SplitResult:
    try:
        url = urlsplit(node.text("an address"))
        if url.scheme in schemes and url.hostname and "{" not in url.netloc and url.port != 0:
            return url
    except ValueError:
        pass
    raise node.fault(f"the address must start with {schemes[0]}:// or {schemes[1]}:// and a host")
