"""Which of the network's tokens may come next, at each state of the grammar's automaton.

Tokens are matched as the bytes they spell, so every way of splitting a word is admitted.
"""

import codecs
from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

from sayagain.arrays import Indices
from sayagain.grammar.automaton import State
from sayagain.model.vocabulary import Vocabulary

MOST_LISTED = 2500
"""Where more tokens than this are allowed, as in free text or a directory, it is quicker to ask
the network about all of them and to test only its favourites."""
_BROADEST = 1500  # names ahead; listing their tokens would build much of their trie


class Cursor(NamedTuple):
    """A state, and the first bytes of a character that a token left unfinished."""

    state: State
    pending: bytes = b""

    @property
    def complete(self) -> bool:
        return self.state.complete and not self.pending

    def after(self, spelling: bytes) -> "Cursor | None":
        data = self.pending + spelling
        try:
            text, used = codecs.utf_8_decode(data, "strict", False)
        except UnicodeDecodeError:
            return None
        state: State | None = self.state
        for char in text.lower():
            state = state and state.step(char)
        if state is None:
            return None
        pending = data[used:]
        if pending and not state.free and not _next_bytes(state.characters, pending):
            return None
        return Cursor(state, pending)


class Moves(NamedTuple):
    """Tokens to ask the network about, and what each spells."""

    ids: Indices
    spellings: list[bytes]
    targets: list[Cursor] | None
    """Where each leads, if only those that fit are listed."""

    @property
    def listed(self) -> bool:
        return self.targets is not None


class TokenMoves:
    """Works out each cursor's moves when the search first gets there, and keeps them."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._known: dict[Cursor, Moves] = {}
        self._all = Moves(vocabulary.ids, vocabulary.keys, None)
        self.size = 0
        """How many moves are kept."""

    def __getitem__(self, cursor: Cursor) -> Moves:
        if (moves := self._known.get(cursor)) is None:
            moves = self._known[cursor] = self._walk(cursor) or self._all
            self.size += len(moves.ids) * moves.listed
        return moves

    def _walk(self, start: Cursor) -> Moves | None:
        keys = self._vocabulary.keys
        found: list[int] = []
        targets: list[Cursor] = []
        open_ends = [(start, b"", 0)]
        while open_ends:
            (state, pending), prefix, first = open_ends.pop()
            if state.free or len(found) > MOST_LISTED or state.breadth > _BROADEST:
                return None
            for byte, char in _next_bytes(state.characters, pending, prefix[-1:].isalpha()):
                spelled = prefix + byte
                at = bisect_left(keys, spelled, first)
                if at == len(keys) or not keys[at].startswith(spelled):
                    continue
                after = state.step(char) if char else state
                if after is None:
                    continue
                cursor = Cursor(after, b"" if char else pending + byte)
                while at < len(keys) and keys[at] == spelled:
                    found.append(at)
                    targets.append(cursor)
                    at += 1
                if at < len(keys) and keys[at].startswith(spelled):
                    open_ends.append((cursor, spelled, at))
        return Moves(self._vocabulary.ids[found], [keys[at] for at in found], targets)


@lru_cache(4096)
def _next_bytes(
    characters: str, pending: bytes, in_word: bool = False
) -> tuple[tuple[bytes, str], ...]:
    """Each byte that may follow, with the character that it finishes, if it does."""
    found = {}
    for char in characters:
        if in_word and not char.isalpha():  # no token mixes letters with anything after them
            continue
        has_capital = not char.isascii() and char.upper().lower() == char
        for spelled in (char.encode(), *[char.upper().encode()] * has_capital):
            if spelled.startswith(pending):
                byte = spelled[len(pending) : len(pending) + 1]
                found[byte] = char if len(spelled) == len(pending) + 1 else ""
    return tuple(found.items())
