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
from sayagain.teams.files import File
from sayagain.teams.measures import Features
from sayagain.teams.methods import DEFAULT, METHODS, Predictor
from sayagain.teams.missions import Mission
from sayagain.teams.paper import K
from sayagain.teams.space import Space
from sayagain.transcription.turns import Turn

_WORST = 0.2  # of the missions are failures, where the instructor marks none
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
        lowest, highest = self.scores.min(), self.scores.max()
        score = self.predictor.predict(features)[0, 0].clip(lowest, highest)
        low, high = score - self.evaluation["margin"], score + self.evaluation["margin"]
        return self.rounded(score), self.rounded(max(low, lowest)), self.rounded(min(high, highest))

    def rounded(self, score: float) -> float:
        """To about a hundredth of the scores' range, or finer."""
        return round(float(score), 2 - int(np.floor(np.log10(np.ptp(self.scores)) + 0.3))) + 0.0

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
        return [(self.past[at], float(cosines[at])) for at in others[:count] if cosines[at] > 0]

    def better_than(self, score: float) -> float:
        """The share of past missions that did worse."""
        return float(np.mean(self.scores > score if self.lower_is_better else self.scores < score))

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

    def _doubts(self, mission: Mission, counts: Counts) -> tuple[str, ...]:
        doubts, lengths = [], [own.words for own in self.past]
        said = counts.among(counts.terms[kind_of(counts.terms) == WORDS]).sum()
        if (known := counts.among(self.space.terms).sum() / said) < _FAMILIAR:
            doubts.append(
                f"The model knows only {known:.0%} of the words; is this the same kind of mission?"
            )
        if not _LENGTHS[0] * min(lengths) <= said <= _LENGTHS[1] * max(lengths):
            doubts.append(
                f"The mission has {said:,.0f} words, and those that the model learnt from have "
                f"{min(lengths):,} to {max(lengths):,}; the interval may not hold."
            )
        if mission.digest in {own.digest for own in self.past}:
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
    return Model(predictor, space, space(training.features.counts), past, lower_is_better, summary)
