"""A trained model: what predicts the score, the missions it learnt from, and how well it did."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from sayagain.arrays import Floats
from sayagain.teams import store
from sayagain.teams.corpus import Corpus
from sayagain.teams.counts import WORDS, Counts, Reals, kind_of
from sayagain.teams.errors import TeamsError
from sayagain.teams.evaluation import PERMUTATIONS, evaluate
from sayagain.teams.measures import Features
from sayagain.teams.methods import DEFAULT, METHODS, Predictor
from sayagain.teams.missions import Mission
from sayagain.teams.paper import K, LsaPlus
from sayagain.teams.space import Space
from sayagain.transcription.turns import Turn
from sayagain.writing import File

_WORST = 0.2  # of the missions are failures, where the instructor marks none
_AT_AN_END = 3  # missions
_POOR = 0.4  # standard deviations; the worst third, if scores are normal
_FAMILIAR = 0.75  # of a mission's words should be known
_LENGTHS = 0.5, 2.0  # times the shortest and the longest known mission


@dataclass(frozen=True)
class Past:
    """A mission that the model learnt from. Its transcript is not kept."""

    name: str
    team: str
    score: float
    notes: str
    failure: bool
    words: int
    digest: str


@dataclass(frozen=True)
class Prediction:
    """`low` to `high` is a 90% interval, from the errors on held-out teams."""

    mission: str
    score: float
    low: float
    high: float
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Model:
    predictor: Predictor
    space: Space
    places: Floats
    """Of the past missions, in the space."""
    past: Sequence[Past]
    lower_is_better: bool
    evaluation: dict[str, Any]
    """The summary of `evaluate`."""

    def predict(self, mission: Mission) -> Prediction:
        if not mission.word_count:
            raise TeamsError(f"mission '{mission.name}' is empty")
        features = Features.of([mission.turns])
        doubts = self._doubts(mission, features.counts)
        return Prediction(mission.name, *self.bounded(features), doubts)

    def bounded(self, features: Features) -> tuple[float, float, float]:
        """One mission's score, which stays among the known ones, and the ends of its interval."""
        score = self.predictor.predict(features)[0, 0].clip(self.scores.min(), self.scores.max())
        low, high = np.clip(score + self.evaluation["margin"] * np.array([-1, 1]), *self._bounds)
        return self.rounded(score), self.rounded(low), self.rounded(high)

    def rounded(self, score: float, places: int = 2) -> float:
        """To so many decimal places, were the scores' range about 1."""
        return (
            round(float(score), places - int(np.floor(np.log10(np.ptp(self.scores)) + 0.3))) + 0.0
        )

    def effects(self, turns: Sequence[Turn], parts: Sequence[Sequence[int]]) -> Reals:
        """How much higher the score is than it would be without each part's turns."""
        rests = [[turn for n, turn in enumerate(turns) if n not in own] for own in map(set, parts)]
        scores = self.predictor.predict(Features.of([turns, *rests]))[:, 0]
        return np.asarray(scores[0] - scores[1:])

    def similar(self, mission: Mission, count: int = K) -> list[tuple[Past, float]]:
        """The likest past missions and their cosines, leaving out the mission itself."""
        cosines = self.places @ self.space(Counts.of([mission.turns]))[0]
        order, digest = np.argsort(-cosines), mission.digest
        others = [at for at in order[: 2 * count] if self.past[at].digest != digest]
        return [(self.past[at], float(cosines[at])) for at in others[:count] if cosines[at] > 0.01]

    def better_than(self, score: float) -> float:
        """The share of past missions that did worse."""
        return float(np.mean(self.scores > score if self.lower_is_better else self.scores < score))

    def is_poor(self, score: float) -> bool:
        ahead = (score - self.scores.mean()) * (-1 if self.lower_is_better else 1)
        return bool(ahead < -_POOR * self.scores.std())

    @cached_property
    def scores(self) -> Reals:
        return np.array([own.score for own in self.past])

    @property
    def cautions(self) -> list[str]:
        """What whoever reads its predictions should know."""
        verdict = self.evaluation["conclusions"][:1] * (not self.evaluation["skill"])
        return [*verdict, *self.evaluation["cautions"]]

    def save(self, path: File) -> None:
        facts = {
            "past": [asdict(own) for own in self.past],
            "lower_is_better": self.lower_is_better,
            "evaluation": self.evaluation,
        }
        parts = {"predictor": self.predictor, "space": self.space, "places": self.places}
        store.save(path, facts, parts)

    @classmethod
    def load(cls, path: File) -> Self:
        with store.opened(path) as (facts, part):
            model = cls(
                part("predictor", METHODS[facts["evaluation"]["method"]]),
                part("space", Space),
                part("places", np.ndarray),
                [Past(**own) for own in facts["past"]],
                facts["lower_is_better"],
                facts["evaluation"],
            )
            model.predict(trial := Mission("", [Turn("", "does it work")]))
            model.similar(trial)
        return model

    @cached_property
    def _bounds(self) -> tuple[float, float]:
        """The scale ends where several missions share the extreme, or at zero if none is below."""
        values, counts = np.unique(self.scores, return_counts=True)
        floor = values[0] if counts[0] >= _AT_AN_END else 0 if values[0] >= 0 else -np.inf
        return floor, values[-1] if counts[-1] >= _AT_AN_END else np.inf

    @cached_property
    def _lengths(self) -> tuple[int, int]:
        return min(own.words for own in self.past), max(own.words for own in self.past)

    @cached_property
    def _digests(self) -> set[str]:
        return {own.digest for own in self.past}

    def _doubts(self, mission: Mission, counts: Counts) -> tuple[str, ...]:
        doubts, (shortest, longest) = [], self._lengths
        said = counts.among(counts.terms[kind_of(counts.terms) == WORDS]).sum()
        if (known := counts.among(self.space.terms).sum() / said) < _FAMILIAR:
            doubts.append(
                f"The model knows only {known:.0%} of the words; is this the same kind of mission?"
            )
        if not _LENGTHS[0] * shortest <= said <= _LENGTHS[1] * longest:
            doubts.append(
                f"Its number of words is {said:,.0f}, and the missions learnt from have "
                f"{shortest:,} to {longest:,}; the interval may not hold."
            )
        if mission.digest in self._digests:
            doubts.append("The model learnt from this very mission, so its score is no prediction.")
        return tuple(doubts)


def train(
    corpus: Corpus,
    method: str = DEFAULT,
    *,
    lower_is_better: bool = False,
    permutations: int = PERMUTATIONS,
) -> Model:
    """Evaluates the method with teams held out, which gives the interval, then fits it to all."""
    summary = evaluate(corpus, method, permutations=permutations, compare=False).summary
    merit = -corpus.scores if lower_is_better else corpus.scores
    failed = (merit <= np.quantile(merit, _WORST)) & (merit < merit.max())
    if any(own.failure is not None for own in corpus.missions):
        failed = np.array([bool(own.failure) for own in corpus.missions])
    past = [
        Past(own.name, own.team, float(score), own.notes, bool(bad), own.word_count, digest)
        for own, score, bad, digest in zip(
            corpus.missions, corpus.scores, failed, corpus.digests, strict=True
        )
    ]
    training = corpus.training
    predictor, space = training.fit(method, corpus.scores[:, None]), training.space
    if isinstance(predictor, LsaPlus):
        summary["conclusions"].append(f"It chose: {', '.join(predictor.chosen) or 'no measure'}.")
    return Model(predictor, space, space(training.features.counts), past, lower_is_better, summary)
