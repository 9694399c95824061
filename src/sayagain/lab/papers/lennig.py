"""Lennig: two words from unknown speakers by telephone, with one imposter in eight."""

import itertools
import random
from collections import Counter
from collections.abc import Iterator

from sayagain.lab.conditions import Condition
from sayagain.lab.measures import Tally
from sayagain.lab.papers.material import Material, Row, Vocabulary, takes_of, under
from sayagain.profiles.takes import Takes

_LINE = Condition(telephone=True)
_IMPOSTERS = 595 / (5021 - 595)  # for each answer
_POINTS = ((0.005, None), (0.01, 180 / 5021), (0.02, None))  # false acceptances, and his rejections
_MOST_TAKES = 200  # of a word


def lennig(material: Material) -> Iterator[Row]:
    """Each half of the speakers is tested on the other's templates."""
    counts = Counter(
        word for words in material.speakers for word, own in words.items() for _ in own
    )
    pair = ["yes", "no"] if {"yes", "no"} <= counts.keys() else sorted(counts)[:2]
    for engine in ("templates", "whisper"):
        tally, rng = Tally(), material.rng()
        for half in (0, 1) if len(material.speakers) > 1 else ():
            known, unknown = material.speakers[half::2], material.speakers[1 - half :: 2]
            learnt = [
                item
                for word in pair
                for item in [i for words in known for i in words.get(word, ())][:_MOST_TAKES]
            ]
            takes = takes_of(under(_LINE, learnt, rng)) if engine == "templates" else Takes()
            if engine == "templates" and not takes:
                continue
            answers, others = (
                [
                    i
                    for words in unknown
                    for w, own in words.items()
                    if (w in pair) == wanted
                    for i in own
                ]
                for wanted in (True, False)
            )
            for items in (answers, others):
                random.Random(material.seed).shuffle(items)
            answers = answers[: material.most // 2]
            tests = itertools.chain(answers, others[: round(_IMPOSTERS * len(answers))])
            vocabulary = Vocabulary(engine, pair, takes)
            for item, clip in under(_LINE, tests, rng):
                tally.add(vocabulary.hear(item, clip))
        curve = tally.curve(n / 1000 for n in range(1001)) if tally.count() else []
        for most, theirs in _POINTS:
            lost = (
                point["false_rejection"] for point in curve if point["false_acceptance"] <= most
            )
            name = f"False rejections at {most:.1%} false acceptances"
            experiment = f"{' and '.join(pair)}, {engine}"
            yield Row(
                experiment,
                name,
                next(lost, None),
                theirs if engine == "templates" else None,
                tally.count(),
            )
