"""A grammar made ready for one network."""

import copy
import math
import statistics
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from sayagain.engines.snapshot import REMEMBERED, Snapshot
from sayagain.engines.whisper.search import Path
from sayagain.engines.whisper.tokens import Cursor, TokenMoves
from sayagain.grammar import Grammar, Reading
from sayagain.model.network import Encoding, Network
from sayagain.model.tree import ROOT, TokenTree

PROMPT_TOKENS = 160
_SHOWINGS = 2  # of a word in the prompt, after which it is no reason to add a sentence
FEW = 5  # sentences; a grammar so small hears mostly other things, and needs more care
# Shown among so few, these keep the decoder from expecting nothing else.
OTHER_WORDS = (
    "help",
    "open",
    "back",
    "cancel",
    "menu",
    "wait",
    "start",
    "pause",
    "close",
    "repeat",
)
_MAX_MOVES = 1_000_000


def spell(network: Network, text: str) -> tuple[int, ...]:
    """A sentence's tokens, written as the prompt writes it."""
    return tuple(network.vocabulary.encode(f" {text[:1].upper()}{text[1:]}."))


class Primed(Snapshot):
    """What the network knows of a grammar.

    The decoder is told that the earlier text was a sample of the grammar's own sentences. That
    teaches it their words and spelling, halves the errors on single words, and costs nothing
    for each clip, because the decoder's memory of that text is computed here, once.
    """

    def __init__(self, grammar: Grammar, network: Network) -> None:
        self.opening = network.opening(grammar.base_language)
        super().__init__(grammar)
        self.start = Cursor(self.automaton.start)
        self.moves = TokenMoves(network.vocabulary)
        sample = self.sample
        if self.choices <= FEW and grammar.base_language == "en":
            sample = [text for pair in zip(OTHER_WORDS, sample, strict=False) for text in pair]
        self._prompt = _prompt(network, sample)
        self._prime(network)
        self.on = cache(self._on)

    def _prime(self, network: Network) -> None:
        self._network = network
        self.prior = lru_cache(REMEMBERED)(self._prior)
        primer = TokenTree(network, network.silence)
        primer.append([network.before_prompt, *self._prompt], [np.array([network.end])])
        self._past = primer.past

    def _on(self, network: Network) -> "Primed":
        """The same grammar, for another network with the same tokens."""
        if network is self._network:
            return self
        twin = copy.copy(self)
        twin._prime(network)
        return twin

    @property
    def overgrown(self) -> bool:
        return super().overgrown or self.moves.size > _MAX_MOVES

    def widen(self, cursor: Cursor, written: bytes) -> Cursor:
        """The cursor that also lets the speaker say the `written` words again, if they may."""
        if cursor.pending:
            return cursor
        return Cursor(self.automaton.hesitating(cursor.state, written.decode()))

    def readings(self, path: Path) -> list[Reading]:
        """What a finished path may mean."""
        return self.read(path.written.decode())

    def tree(self, encoding: Encoding) -> TokenTree:
        return TokenTree(self._network, encoding, self._past)

    def spell(self, text: str) -> tuple[int, ...]:
        return spell(self._network, text)

    def score(
        self, encoding: Encoding, sentences: Sequence[Sequence[int]], *, ending: bool = True
    ) -> list[float]:
        """The log probability of each list of tokens, and of `ending` there, from one call."""
        room = self._network.max_tokens - PROMPT_TOKENS - len(self.opening) - 2
        edges = dict.fromkeys(enumerate(self.opening, ROOT))
        nodes = {edge: node for node, edge in enumerate(edges)}
        root = len(nodes) - 1
        wanted: list[list[int]] = [[]]
        routes = []
        for tokens in sentences:
            node, route = root, []
            for token in tokens[:room]:
                route.append((node - root, len(wanted[node - root])))
                wanted[node - root].append(token)
                node = nodes.setdefault((node, token), len(nodes))
                wanted += [[] for _ in range(len(nodes) - root - len(wanted))]
            routes.append((route, node - root))
        parents, tokens = zip(*nodes, strict=True)
        after = self.tree(encoding).grow(tokens, parents, [np.array(w, np.int64) for w in wanted])
        return [
            sum(float(after[row].wanted[at]) for row, at in route) + after[last].end * ending
            for route, last in routes
        ]

    def _prior(self, text: str) -> float:
        """How likely the decoder finds a text when what it hears tells it nothing."""
        tokens = [self.spell(text)]
        # Among thousands of names the answer is seldom needed twice, so one burst must do.
        bursts = self._network.bursts[: None if self.moves[self.start].listed else 1]
        return statistics.fmean(self.score(burst, tokens)[0] for burst in bursts)


def _prompt(network: Network, sample: list[str]) -> list[int]:
    """Greedily, the sentences that show the most words not yet shown, for their length."""
    words = {text: text.lower().split() for text in sample if 0 < len(text) < 4 * PROMPT_TOKENS}
    shown: Counter[str] = Counter()
    tokens: list[int] = []

    def novelty(text: str) -> float:
        new = (4.0 ** -shown[word] for word in set(words[text]) if shown[word] < _SHOWINGS)
        return math.fsum(new) / (len(words[text]) + 1)

    while words and novelty(text := max(words, key=novelty)):
        spelled = spell(network, text)
        if len(tokens) + len(spelled) > PROMPT_TOKENS:
            break
        tokens += spelled
        shown.update(words[text])
    return tokens
