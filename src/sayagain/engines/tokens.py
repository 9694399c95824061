"""Which of the network's tokens may come next, at each state of the grammar's automaton.

Tokens are matched as the bytes they spell, so every way of splitting a word is admitted.
"""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from sayagain.arrays import Indices
from sayagain.grammar.automaton import State
from sayagain.model.vocabulary import Vocabulary


class Cursor(NamedTuple):
    """A state, and the first bytes of a character that a token left unfinished."""

    state: State
    pending: bytes = b""

    @property
    def complete(self) -> bool:
        return self.state.complete and not self.pending


class Moves(NamedTuple):
    """The tokens allowed at a cursor, with what each spells and where it leads."""

    ids: Indices
    spellings: list[bytes]
    targets: list[Cursor]


class TokenMoves:
    """Works out each cursor's moves when the search first gets there, and keeps them."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._known: dict[Cursor, Moves] = {}
        self.size = 0
        """How many moves are kept."""

    def __getitem__(self, cursor: Cursor) -> Moves:
        if (moves := self._known.get(cursor)) is None:
            moves = self._known[cursor] = self._walk(cursor)
            self.size += len(moves.ids)
        return moves

    def _walk(self, start: Cursor) -> Moves:
        keys = self._vocabulary.keys
        found: list[int] = []
        targets: list[Cursor] = []
        open_ends = [(start, b"", 0)]
        while open_ends:
            (state, pending), prefix, first = open_ends.pop()
            for byte, char in _next_bytes(state, pending):
                spelled = prefix + byte
                at = bisect_left(keys, spelled, first)
                if at == len(keys) or not keys[at].startswith(spelled):
                    continue
                after = state.step(char) if char else state
                if after is None:
                    continue
                target = Cursor(after, b"" if char else pending + byte)
                while at < len(keys) and keys[at] == spelled:
                    found.append(at)
                    targets.append(target)
                    at += 1
                if at < len(keys) and keys[at].startswith(spelled):
                    open_ends.append((target, spelled, at))
        return Moves(self._vocabulary.ids[found], [keys[at] for at in found], targets)


def _next_bytes(state: State, pending: bytes) -> Iterator[tuple[bytes, str]]:
    """Each byte that may follow, with the character that it finishes, if it does."""
    unfinished = set()
    for char in state.characters:
        if char.isascii():
            if not pending:
                yield char.encode(), char
            continue
        for form in dict.fromkeys([char, char.upper() if char.upper().lower() == char else char]):
            spelled = form.encode()
            if spelled.startswith(pending):
                byte = spelled[len(pending) : len(pending) + 1]
                if len(spelled) == len(pending) + 1:
                    yield byte, char
                elif byte not in unfinished:
                    unfinished.add(byte)
                    yield byte, ""
