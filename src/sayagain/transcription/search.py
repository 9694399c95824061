"""A beam search for the likeliest text of one utterance, over the whole vocabulary."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sayagain.arrays import Floats
from sayagain.model.tree import TokenTree
from sayagain.transcription.terms import Match, Terms

BEAM = 5
_BEHIND = 5.0  # nats under the best, beyond which a path is given up
_LOOPS, _LOOP_TOKENS = 4, 20  # so many rounds, of so many tokens in all, are the decoder's own


@dataclass(frozen=True)
class Path:
    parent: Path | None
    token: int
    node: int
    """Where in the tree the token was predicted."""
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
) -> list[Path]:
    """The steps of the best text. `first` is the prediction after the tree's last node."""
    paths = [Path(None, -1, -1, 0.0, terms.start)]
    nodes, predictions = [len(tree) - 1], first[None]
    best: Path | None = None
    for _ in range(most_tokens):
        options = []
        for path, node, log_probs in zip(paths, nodes, predictions, strict=True):
            scores = log_probs[: end + 1] + banned
            terms.favour(path.match, scores)
            likely = np.flatnonzero(scores >= scores.max() - _BEHIND)
            likely = likely[np.argsort(-scores[likely])[:BEAM]]
            for token in likely.tolist():
                gain, match = terms.advance(path.match, token)
                score = path.score + float(log_probs[token]) + gain
                options.append(Path(path, token, node, score, match))
        options.sort(key=lambda path: -path.score)
        for path in options[:BEAM]:
            if path.token == end and (best is None or path.score > best.score):
                best = path
        floor = max(options[0].score - _BEHIND, best.score if best else -np.inf)
        paths = [path for path in options if path.token != end and path.score > floor][:BEAM]
        if not paths or not tree.has_room(paths[0].node) or _loop(paths[0].steps()):
            break
        nodes = list(range(len(tree), len(tree) + len(paths)))
        predictions = tree.grow_freely([p.token for p in paths], [p.node for p in paths])
    if best and not (paths and _loop(paths[0].steps())):
        return best.steps()[:-1]
    steps = paths[0].steps()
    return steps[: len(steps) - _loop(steps)]


def _loop(steps: list[Path]) -> int:
    """How many of the last steps only repeat, if they are more than a speaker would."""
    tokens = [step.token for step in reversed(steps)]
    for period in range(1, len(tokens) // _LOOPS + 1):
        length = max(period * _LOOPS, _LOOP_TOKENS)
        if len(tokens) >= length and tokens[: length - period] == tokens[period:length]:
            return length - period
    return 0
