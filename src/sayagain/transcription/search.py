"""A beam search for the likeliest text of one utterance, over the whole vocabulary."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sayagain.arrays import Floats
from sayagain.model.tree import TokenTree
from sayagain.transcription.terms import Match, Terms

BEAM = 5
_BEHIND = 5.0  # nats under the best, beyond which a path is given up
_REWARD = 0.0


@dataclass(frozen=True)
class Path:
    parent: Path | None
    token: int
    node: int
    """Where in the tree the token was predicted."""
    log_prob: float
    score: float
    match: Match

    def steps(self) -> list[Path]:
        """From the first token to this one."""
        steps, step = [], self
        while step.parent:
            steps.append(step)
            step = step.parent
        return steps[::-1]


def search(
    tree: TokenTree, first: Floats, banned: Floats, terms: Terms, *, end: int, most_tokens: int
) -> Path:
    """`first` is the prediction after the tree's last node. The path ends with the `end` token."""
    paths = [Path(None, -1, -1, 0.0, 0.0, terms.start)]
    nodes, predictions = [len(tree) - 1], first[None]
    best: Path | None = None
    for length in range(most_tokens + 1):
        options = []
        for path, node, log_probs in zip(paths, nodes, predictions, strict=True):
            scores = log_probs[: end + 1] + banned
            terms.favour(path.match, scores)
            likely = np.flatnonzero(scores >= scores.max() - _BEHIND)
            likely = likely[np.argsort(-scores[likely])[:BEAM]]
            for token in likely.tolist() if length < most_tokens else [end]:
                gain, match = terms.advance(path.match, token)
                log_prob = float(log_probs[token])
                score = path.score + log_prob + gain + _REWARD
                options.append(Path(path, token, node, path.log_prob + log_prob, score, match))
        options.sort(key=lambda path: -path.score)
        for path in options[:BEAM]:
            if path.token == end and (best is None or path.score > best.score):
                best = path
        floor = max(options[0].score - _BEHIND, best.score if best else -np.inf)
        paths = [path for path in options if path.token != end and path.score > floor][:BEAM]
        if not paths:
            break
        nodes = list(range(len(tree), len(tree) + len(paths)))
        predictions = tree.grow_freely([p.token for p in paths], [p.node for p in paths])
    return best or options[0]
