"""A beam search for the likeliest text of one utterance, over the whole vocabulary."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sayagain.arrays import Floats
from sayagain.model.tree import TokenTree
from sayagain.transcription.favour import Favour, Match

_BEAM = 5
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
    tree: TokenTree, first: Floats, banned: Floats, favour: Favour, *, end: int, most_tokens: int
) -> list[Path]:
    """The steps of the best text. `first` is the prediction after the tree's last node."""
    paths = [Path(None, -1, -1, 0.0, favour.start)]
    nodes, predictions = [len(tree) - 1], first[None]
    best: Path | None = None
    for _ in range(most_tokens):
        options = []
        for path, node, log_probs in zip(paths, nodes, predictions, strict=True):
            scores = log_probs[: end + 1] + banned
            favour.lift(path.match, scores)
            likely = np.flatnonzero(scores >= scores.max() - _BEHIND)
            likely = likely[np.argsort(-scores[likely])[:_BEAM]]
            for token in likely.tolist():
                log_prob = float(log_probs[token])
                gain, match = favour.advance(path.match, token, log_prob)
                score = path.score + log_prob + gain
                options.append(Path(path, token, node, score, match))
        options.sort(key=lambda path: -path.score)
        for path in options[:_BEAM]:
            if path.token == end and (best is None or path.score > best.score):
                best = path
        floor = max(options[0].score - _BEHIND, best.score if best else -np.inf)
        paths = [path for path in options if path.token != end and path.score > floor][:_BEAM]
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
