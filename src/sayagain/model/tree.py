"""Competing transcripts of one clip, as a tree of tokens that the decoder extends."""

from collections.abc import Sequence

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.model.network import Encoding, Network, Past, Prediction

ROOT = -1
"""The parent of a tree's first token."""

_HIDDEN = np.float32(-1e9)


class TokenTree:
    """Nodes are numbered as they are added. A shared beginning is computed and stored once."""

    def __init__(self, network: Network, encoding: Encoding, past: Past | None = None) -> None:
        self._network = network
        self._encoding = encoding
        self.past = past or network.no_past
        self._primed: int = next(iter(self.past.values())).shape[1]
        self._masks: dict[int, Floats] = {ROOT: np.zeros(self._primed, np.float32)}
        self._positions: dict[int, int] = {ROOT: self._primed - 1}
        self.attention: list[Floats] = []
        """For each node, how much it heeded each 20 ms of audio to predict the next token."""

    def __len__(self) -> int:
        return len(self.attention)

    def has_room(self, node: int) -> bool:
        """Whether the network has positions for two more tokens after a node."""
        return self._positions[node] + 2 < self._network.max_tokens

    def append(self, tokens: Sequence[int], wanted: Sequence[Indices]) -> list[Prediction]:
        """`grow` a chain from the root."""
        parents = [ROOT, *range(len(self), len(self) + len(tokens) - 1)]
        return self.grow(tokens, parents, wanted)

    def grow(
        self, tokens: Sequence[int], parents: Sequence[int], wanted: Sequence[Indices]
    ) -> list[Prediction]:
        """Add nodes, and predict the `wanted` tokens after each of the last `len(wanted)`.

        A parent may be one of the new nodes.
        """
        feed = self._feed(tokens, parents, len(wanted))
        predictions, attention, self.past = self._network.decode(feed, wanted)
        self.attention.extend(attention[:, self._network.silence_entries :])
        return predictions

    def grow_freely(self, tokens: Sequence[int], parents: Sequence[int]) -> Floats:
        """Add nodes, and give the log probability of every token after each."""
        feed = self._feed(tokens, parents, len(tokens))
        log_probs, attention, self.past = self._network.decode_freely(feed)
        self.attention.extend(attention[:, self._network.silence_entries :])
        return log_probs

    def _feed(
        self, tokens: Sequence[int], parents: Sequence[int], rows: int
    ) -> dict[str, np.ndarray]:
        first = len(self)
        mask = np.full((len(tokens), self._primed + first + len(tokens)), _HIDDEN)
        for node, (row, parent) in enumerate(zip(mask, parents, strict=True), first):
            inherited = self._masks[parent]
            row[: len(inherited)] = inherited
            row[self._primed + node] = 0
            self._masks[node] = row
            self._positions[node] = self._positions[parent] + 1
        positions = [self._positions[first + i] for i in range(len(tokens))]
        return {
            "tokens": np.array(tokens, np.int64),
            "positions": np.array(positions, np.int64),
            "rows": np.arange(len(tokens) - rows, len(tokens), dtype=np.int64),
            "mask": mask,
            **self.past,
            **self._encoding,
        }


class JointTree(TokenTree):
    """Several networks' trees of one clip, grown as one, with the mean of their predictions.

    The attention is the mean of those that hear as many frames as the first.
    """

    def __init__(self, trees: Sequence[TokenTree]) -> None:
        self._trees = trees
        self.attention = []

    def has_room(self, node: int) -> bool:
        return all(tree.has_room(node) for tree in self._trees)

    def grow(
        self, tokens: Sequence[int], parents: Sequence[int], wanted: Sequence[Indices]
    ) -> list[Prediction]:
        each = [tree.grow(tokens, parents, wanted) for tree in self._trees]
        heeded = [np.array(tree.attention[len(self) :]) for tree in self._trees]
        self.attention.extend(np.mean([h for h in heeded if h.shape == heeded[0].shape], axis=0))
        return [
            Prediction._make(sum(field) / len(own) for field in zip(*own, strict=True))
            for own in zip(*each, strict=True)
        ]
