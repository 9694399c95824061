"""The part of a grammar that applies to one utterance: its state, intents, lists and context."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from sayagain.errors import OptionError
from sayagain.grammar.facts import Facts, allows, within
from sayagain.grammar.model import Command, Grammar, Slot, Text, Value, Values
from sayagain.grammar.nodes import suggest
from sayagain.grammar.words import plain

MAX_ENTRIES = 500_000
MAX_ENTRY_LENGTH = 1000

Entries = Iterable[str | Mapping[str, Any]] | Mapping[str, Any]
"""Names; mappings with `in` and any of `out`, `sounds_like` and `context`; or name to value."""

_KEYS = ("in", "out", "sounds_like", "context")


@dataclass(frozen=True, eq=False)
class Selection:
    """A call's choices. Two selections with the same `key` give the same active grammar."""

    state: str | None = None
    intents: Collection[str] | None = None
    lists: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    context: Mapping[str, Any] = field(default_factory=dict)
    asleep: bool = False
    """Whether the wake phrase is needed."""

    @classmethod
    def of(
        cls,
        state: str | None = None,
        intents: Iterable[str] | None = None,
        lists: Mapping[str, Entries] | None = None,
        context: Mapping[str, Any] | None = None,
    ) -> "Selection":
        """Takes copies, so the caller may go on changing its own lists."""
        if intents is not None:
            intents = sorted({intents} if isinstance(intents, str) else set(intents))
        copies = {}
        for name, entries in (lists or {}).items():
            if isinstance(entries, str):
                raise OptionError(f"list {name} must be a list of names, not one string")
            if isinstance(entries, Mapping):
                entries = [{"in": said, "out": out} for said, out in entries.items()]
            copies[name] = tuple(entries)
        return cls(state, intents, copies, dict(context or {}))

    @cached_property
    def key(self) -> str:
        try:
            return json.dumps([self.state, self.intents, self.lists, self.context, self.asleep])
        except (TypeError, ValueError) as error:
            raise OptionError(f"lists and context must be plain JSON data: {error}") from error


def activate(grammar: Grammar, selection: Selection) -> Grammar:
    """A grammar of only the commands that can be said now. It may have none."""
    state = selection.state or grammar.start_state
    if state is not None and state not in grammar.states:
        raise OptionError(f"the grammar has no state '{state}'{suggest(state, grammar.states)}")
    known = {command.intent for command in grammar.commands}
    for intent in set(selection.intents or ()) - known:
        raise OptionError(f"the grammar has no intent '{intent}'{suggest(intent, known)}")
    _, _, given, context, _ = json.loads(selection.key)
    lists = dict(grammar.lists)
    for name, entries in given.items():
        if name not in lists:
            raise OptionError(f"the grammar uses no list '{name}'{suggest(name, lists)}")
        lists[name] = _values(name, entries)
    grammar = replace(grammar, lists=lists, context={**grammar.context, **context})
    facts = Facts(grammar)

    def is_active(command: Command) -> bool:
        in_state = not command.states or state in command.states
        if selection.intents is None:
            return in_state
        return command.intent in selection.intents and (in_state or not selection.state)

    commands = tuple(
        command
        for command in grammar.commands
        if (command.urgent or is_active(command))
        and facts.possible(command.sentence)
        and _context_can_hold(command, grammar, facts)
    )
    asleep = selection.asleep and grammar.wake is not None
    return replace(grammar, commands=commands, start_state=state, asleep=asleep)


def _context_can_hold(command: Command, grammar: Grammar, facts: Facts) -> bool:
    """Whether each condition is met by the caller's context, or could be by a list's value."""
    if command.context is None:
        return True
    known = dict(grammar.context)
    missing = set(command.context.requires) - set(known)
    for slot in within(command.sentence):
        if isinstance(slot, Slot) and isinstance(source := facts.source(slot), Values):
            for key in {key for value in source.values for key in value.context or ()}:
                missing.discard(key)
                known.pop(key, None)
    return not missing and allows(command.context, known, complete=False)


def _values(name: str, entries: list[Any]) -> Values:
    """Names are taken as they are, never as templates. One with nothing to say is left out."""
    if len(entries) > MAX_ENTRIES:
        raise OptionError(f"list {name} has more than {MAX_ENTRIES:,} entries")
    values = []
    for entry in entries:
        fields = entry if isinstance(entry, dict) else {"in": entry}
        heard = fields.get("sounds_like", [])
        spellings: list[Any] = [fields.get("in"), *(heard if isinstance(heard, list) else [heard])]
        if (
            not all(isinstance(s, str) and len(s) <= MAX_ENTRY_LENGTH for s in spellings)
            or not isinstance(fields.get("context", {}), dict)
            or fields.keys() - _KEYS
        ):
            raise OptionError(
                f"list {name} has the entry {entry!r:.80}; give text of up to {MAX_ENTRY_LENGTH} "
                f"characters, or a mapping with 'in' and any of {', '.join(_KEYS[1:])}"
            )
        if any(plain(spelling).strip() for spelling in spellings):
            spoken = Text(spellings[0], tuple(spellings[1:]))
            values.append(Value(spoken, fields.get("out", spoken.text), fields.get("context")))
    return Values(tuple(values))
