"""The network's text tokens, sorted so that they can be walked like a trie."""

import re
from bisect import bisect_left
from functools import cached_property
from itertools import pairwise

import numpy as np

_SEPARATOR = b"\xff\xfe\xff"  # in no token, as no two of these bytes can follow each other in UTF-8
_WORDS = re.compile(r"'(?:s|t|re|ve|m|ll|d)| ?[^\W\d]+| ?\d+| ?[^\s\w]+")


def pack_vocabulary(pieces: list[bytes]) -> bytes:
    """A count, the ids in order of their lower-cased bytes, and those bytes in that order."""
    usable = [i for i, piece in enumerate(pieces) if b"\xff" not in piece]
    order = sorted(usable, key=lambda i: pieces[i].lower())
    header = np.array([len(order), *order], "<i4").tobytes()
    return header + _SEPARATOR.join(pieces[i] for i in order)


class Vocabulary:
    """`keys` are the tokens' bytes with ASCII in lower case, sorted; `ids` are their numbers."""

    def __init__(self, packed: bytes) -> None:
        count = int.from_bytes(packed[:4], "little")
        self.ids = np.frombuffer(packed, "<i4", count, 4).astype(np.int64)
        text = packed[4 + 4 * count :]
        self.keys = text.lower().split(_SEPARATOR)
        self._exact = text.split(_SEPARATOR)

    @cached_property
    def pieces(self) -> dict[int, bytes]:
        """Each token's bytes, by its number."""
        return dict(zip(self.ids.tolist(), self._exact, strict=True))

    def encode(self, text: str) -> list[int]:
        """The tokens that the network itself would use: byte pairs, merged in order of id."""
        tokens: list[int] = []
        for word in _WORDS.findall(text):
            parts = [bytes([byte]) for byte in word.encode()]
            while self._id(word.encode()) < 0:
                ranks = [(self._id(a + b), i) for i, (a, b) in enumerate(pairwise(parts))]
                if not (known := [rank for rank in ranks if rank[0] >= 0]):
                    break
                at = min(known)[1]
                parts[at : at + 2] = [parts[at] + parts[at + 1]]
            else:
                parts = [word.encode()]
            tokens += map(self._id, parts)
        return tokens

    def _id(self, piece: bytes) -> int:
        key = piece.lower()
        at = bisect_left(self.keys, key)
        while at < len(self.keys) and self.keys[at] == key:
            if self._exact[at] == piece:
                return int(self.ids[at])
            at += 1
        return -1
