"""Coler, Plummer, Huff and Hitchcock: table 1's six algorithms, and tables 3 and 5's subsets."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from sayagain.engines.papers.ames import Ames, Rule, pattern, updated
from sayagain.engines.sound import Sound
from sayagain.lab.corpus import Item
from sayagain.lab.papers.material import Material, Row, takes_of
from sayagain.lab.rates import Rate
from sayagain.profiles.takes import label_of

_ALGORITHMS: list[tuple[str, Rule, int, float]] = [
    ("VCS(5)", "vcs", 5, 0.876),
    ("SW(5)", "fixed", 5, 0.95),
    ("SW(10)", "fixed", 10, 0.969),
    ("SUBMAX(10)", "updating", 10, 0.994),
    ("SUBMAX(25)", "updating", 25, 0.995),
]
_REJECTED = 0.05
_SUBSETS = (6, 4, 4, 10, 6, 9, 6, 5, 3, 3, 10, 4, 10, 10, 10)  # table 4
_FOR_SUBSETS = 5  # takes; the paper had 25, and a hundred words


def coler(material: Material) -> Iterator[Row]:
    for name, rule, takes, theirs in _ALGORITHMS:
        outcomes = [own for split in material.splits(takes) for own in _run(*split, rule)]
        yield Row.of("Table 1", name, _right(outcomes), theirs)
    surest = sorted(outcomes, key=lambda own: own[1])[: round((1 - _REJECTED) * len(outcomes))]
    yield Row.of("Table 1", "SUBMAX(25) REJ, of those accepted", _right(surest), 0.999)
    for name, sizes, theirs in (("Whole vocabulary", (), 0.932), ("Subsets", _SUBSETS, 0.986)):
        splits = material.splits(_FOR_SUBSETS)
        outcomes = [own for split in splits for own in _run(*split, "updating", sizes)]
        yield Row.of("Tables 3 and 5", name, _right(outcomes), theirs)


def _run(
    learnt: list[Item], tests: list[Item], rule: Rule, sizes: Sequence[int] = ()
) -> Iterator[tuple[bool, float]]:
    """Whether each first choice is right, and its ratio. As in the paper, feedback is perfect."""
    takes = takes_of((item, item.clip()) for item in learnt)
    model, count = Ames(takes, rule), len(takes.labels)
    subsets = (n for n, size in enumerate(itertools.cycle(sizes or [count])) for _ in range(size))
    homes = np.random.default_rng(0).permutation(list(itertools.islice(subsets, count)))
    for item in tests:
        word, sound = takes.labels.index(label_of(item.text)), Sound.of(item.clip().mono())
        active = np.flatnonzero(homes == homes[word])
        scores, ratio, _ = model.score(sound, active.tolist())
        right = bool(active[scores[active].argmax()] == word)
        if right and rule == "updating":
            model.ones[word] = updated(model.ones[word], pattern(sound.word))
        yield right, ratio


def _right(outcomes: list[tuple[bool, float]]) -> Rate:
    return Rate(sum(right for right, _ in outcomes), len(outcomes))
