"""The result for typed text: what a grammar would make of words that were heard perfectly."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

from sayagain.errors import OptionError
from sayagain.grammar import Automaton, Grammar, GrammarSource, load_grammar
from sayagain.grammar.active import Entries, Selection, activate
from sayagain.result import REASONS, Alternative, Result

MAX_LENGTH = 2000


def parse(
    grammar: GrammarSource,
    text: str,
    *,
    state: str | None = None,
    intents: Iterable[str] | None = None,
    lists: Mapping[str, Entries] | None = None,
    context: Mapping[str, Any] | None = None,
) -> Result:
    """Needs no network. The keyword arguments are those of `Recognizer.recognize`."""
    loaded = grammar if isinstance(grammar, Grammar) else load_grammar(grammar)
    return parsed(Automaton(activate(loaded, Selection.of(state, intents, lists, context))), text)


def parsed(automaton: Automaton, text: str) -> Result:
    if len(text) > MAX_LENGTH:
        raise OptionError(f"the text has more than {MAX_LENGTH} characters; give one command")
    active = automaton.grammar
    meanings = {r.meaning: r for r in reversed(automaton.read(text))}
    readings = list(meanings.values())[::-1]
    alternatives = tuple(
        Alternative(r.text, r.intent, copy.deepcopy(dict(r.slots)), 1 / len(readings))
        for r in readings
    )
    if len(readings) != 1:
        reason = "too_close" if readings else "not_a_command"
        return Result(
            status="rejected",
            confidence=alternatives[0].confidence if readings else 0.0,
            reason=reason,
            detail=REASONS[reason],
            alternatives=alternatives,
            next_state=active.start_state,
        )
    (only,) = alternatives
    return Result(
        status="accepted",
        text=only.text,
        intent=only.intent,
        slots=copy.deepcopy(only.slots),
        confidence=1.0,
        alternatives=alternatives,
        next_state=readings[0].command.next_state or active.start_state,
    )
