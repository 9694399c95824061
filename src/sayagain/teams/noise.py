"""The paper's generator of recognition errors, and its twelve levels (Table 1)."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from sayagain.teams.missions import WORD, Mission, folded, words

LONGEST_INSERTED, SAME_START, LENGTH_WITHIN = 8, 2, 4  # the paper's m, p and l


@dataclass(frozen=True)
class Level:
    """`error` is for each word. The three kinds are shares of it."""

    name: str
    error: float
    insertions: float
    deletions: float
    substitutions: float

    @property
    def mix(self) -> str:
        """LPC or MELP: speech coders, whose names stand for their mixes of errors."""
        return self.name.split()[-1]


_LPC, _MELP = (0.11, 0.18, 0.71), (0.14, 0.17, 0.69)
LEVELS = (
    Level("Best LPC", 0.29, 0.10, 0.28, 0.62),
    Level("Best MELP", 0.29, 0.14, 0.31, 0.55),
    Level("Typical LPC", 0.44, *_LPC),
    Level("Typical MELP", 0.42, *_MELP),
    *(
        Level(f"{error:.0%} {name}", error, *mix)
        for error in (0.57, 0.71, 0.85, 0.99)
        for name, mix in (("LPC", _LPC), ("MELP", _MELP))
    ),
)


class Garbler:
    """Makes errors with words drawn evenly from those of `texts`, and counts them in `edits`.

    The paper does not say what becomes of a word that has no fit substitute. Here it gives way to
    any short word, so that the rate of errors holds.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        every = sorted({word for text in texts for word in words(text)})
        self._short = [word for word in every if len(word) <= LONGEST_INSERTED] or every
        self._by_start: dict[str, list[str]] = defaultdict(list)
        for word in every:
            self._by_start[word[:SAME_START]].append(word)
        self._substitutes: dict[str, list[str]] = {}
        self.edits: Counter[str] = Counter()

    def garble(self, mission: Mission, level: Level, chance: random.Random) -> Mission:
        """Speakers, times and punctuation stay. A turn that loses every word is gone."""
        inserted = level.error * level.insertions
        deleted = inserted + level.error * level.deletions

        def heard(found: re.Match[str]) -> str:
            word, draw = found[0], chance.random()
            if draw >= level.error:
                kind, text = "kept", word
            elif draw < inserted:
                kind, text = "insertions", f"{word} {chance.choice(self._short)}"
            elif draw < deleted:
                kind, text = "deletions", ""
            else:
                kind, text = "substitutions", self._substitute(word, chance)
            self.edits[kind] += 1
            return text

        turns = (replace(own, text=WORD.sub(heard, folded(own.text))) for own in mission.turns)
        return replace(mission, turns=[own for own in turns if words(own.text)])

    def _substitute(self, word: str, chance: random.Random) -> str:
        if word not in self._substitutes:
            self._substitutes[word] = [
                other
                for other in self._by_start[word[:SAME_START]]
                if other != word and abs(len(other) - len(word)) <= LENGTH_WITHIN
            ]
        if alike := self._substitutes[word]:
            return chance.choice(alike)
        at = chance.randrange(len(self._short))
        return self._short[at - (self._short[at] == word)]
