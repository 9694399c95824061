"""What is talked about, and when that changes. It needs no model."""

import math
from collections import Counter, deque
from collections.abc import Iterable
from statistics import median

from sklearn.feature_extraction.text import (  # type: ignore[import-untyped]
    ENGLISH_STOP_WORDS,
)

from sayagain.teams.missions import words
from sayagain.transcription.turns import Turn

_FILLERS = (
    "ah aye did does eh ehm er erm going gonna got hm hmm huh just know like mhm mm mmhmm oh ok "
    "okay right sure think uh um yeah yep yes"
)
_EMPTY = ENGLISH_STOP_WORDS | set(_FILLERS.split())
_STRETCH = 10  # words with content
_NEW, _OLD = 3, 6  # stretches that are compared
_USUAL = 3, 50  # comparisons, at least and at most, that tell how alike they usually are
_DROP = 0.35  # of the usual likeness
_NAMED = 6


def content(turns: Iterable[Turn]) -> Counter[str]:
    said = (word for turn in turns for word in words(turn.text))
    return Counter(
        word for word in said if word.partition("'")[0] not in _EMPTY and "n't" not in word
    )


def own_words(part: Counter[str], whole: Counter[str]) -> list[str]:
    """Those that the part uses most beyond its share."""
    share = part.total() / max(1, whole.total())
    excess = {
        word: count * math.log(count / (share * whole[word])) if share < 1 else count
        for word, count in part.items()
        if count > 1
    }
    return sorted((word for word in excess if excess[word] > 0), key=lambda w: -excess[w])[:_NAMED]


class Topics:
    """Finds where the newest words have far less in common with those before than is usual."""

    def __init__(self) -> None:
        self._open: Counter[str] = Counter()
        self._first = self._heard = 0
        self._stretches: deque[tuple[int, Counter[str]]] = deque(maxlen=_NEW + _OLD)
        self._usual: deque[float] = deque(maxlen=_USUAL[1])

    def hear(self, turn: Turn) -> tuple[int, list[str]] | None:
        """At a change: the number of the turn near which it began, and the new topic's words."""
        self._open += content([turn])
        self._heard += 1
        if self._open.total() < _STRETCH:
            return None
        self._stretches.append((self._first, self._open))
        self._open, self._first = Counter(), self._heard
        if len(self._stretches) < 2 * _NEW:
            return None
        starts, counts = zip(*self._stretches, strict=True)
        old, new = (sum(part, Counter[str]()) for part in (counts[:-_NEW], counts[-_NEW:]))
        likeness = _cosine(old, new)
        if len(self._usual) < _USUAL[0] or likeness >= _DROP * median(self._usual):
            self._usual.append(likeness)
            return None
        for _ in counts[:-_NEW]:
            self._stretches.popleft()
        return starts[-_NEW], [word for word, _ in new.most_common() if word not in old][:_NAMED]


def _cosine(a: Counter[str], b: Counter[str]) -> float:
    """Of the square roots of the counts."""
    return sum(math.sqrt(a[word] * b[word]) for word in b) / math.sqrt(a.total() * b.total())
