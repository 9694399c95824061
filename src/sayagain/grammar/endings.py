"""Whether a whole sentence could still go on, and so whether to wait for the speaker."""

from typing import Literal

from sayagain.grammar.automaton import Automaton, State
from sayagain.grammar.writing import tidy

Ending = Literal["final", "trailing", "open"]
"""Nothing can follow; only words that change nothing, such as "degrees"; or anything else."""

_MOST_LETTERS = 150  # that are tried in search of another meaning


def ending(automaton: Automaton, sentence: str) -> Ending:
    text = tidy(sentence)
    state: State | None = automaton.start
    for char in text:
        state = state and state.step(char)
    if state is None:
        return "open"
    if not state.can_continue:
        return "final"
    meant = {other.meaning for other in automaton.read(text)}
    ahead = [(text, state)]
    for _ in range(_MOST_LETTERS):
        if not ahead:
            return "trailing"
        text, state = ahead.pop(0)
        if state.free or (state.complete and {r.meaning for r in automaton.read(text)} - meant):
            return "open"
        for char in filter(str.isalnum, state.characters):
            # Where both fit, the letter starts a word; spacing is free between letters.
            spaced = (space := state.step(" ")) and space.step(char)
            if spaced and not spaced.aside:
                ahead.append((f"{text} {char}", spaced))
            elif (joined := state.step(char)) and not joined.aside:
                ahead.append((text + char, joined))
    return "open"
