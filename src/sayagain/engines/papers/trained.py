"""What the papers' engines share: from scores for enrolled words to a ranking of commands."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ
from sayagain.engines.calibration import calibration
from sayagain.engines.ranking import ALTERNATIVES, Hypothesis, Piece, Ranking, Word, best_of
from sayagain.engines.snapshot import Snapshot
from sayagain.engines.sound import Sound, hear
from sayagain.errors import ProfileError, ProfileWarning
from sayagain.grammar import Grammar
from sayagain.grammar.readings import count_symbols
from sayagain.profiles.takes import Take, Takes, label_of
from sayagain.signal.spectrum import FRAMES_PER_S

_NAMED = 4  # commands that a message gives as examples


class Scored(NamedTuple):
    scores: Floats
    """For each label; higher is better."""
    ratio: float = 0.0
    """The paper's own measure of certainty, where it has one."""
    coverage: float = 1.0
    """Lower, if the best word leaves speech unexplained."""


class Model(Protocol):
    """What an engine has learnt from a profile."""

    nats: float
    """For a unit of score."""

    def score(self, sound: Sound, active: Sequence[int]) -> Scored:
        """Every label as the whole utterance. `active` are those that the grammar allows."""


class TrainedEngine:
    """Matches single words or phrases. `name` is also that of its calibration."""

    _UNSERVED = 0.5  # the share of a grammar that may be sentences which the engine cannot hear

    def __init__(self, name: str, train: Callable[[Takes], Model]) -> None:
        self.name = name
        self._train = train
        self._calibration = calibration(name.replace(":", "-"))

    def prepare(self, grammar: Grammar) -> Snapshot:
        return Snapshot(grammar)

    def check(self, grammar: Snapshot, takes: Takes) -> None:
        if not takes:
            raise ProfileError(
                f"the {self.name} engine learns only from a profile with takes in it; "
                "make one with `sayagain enroll`, and pass it as the profile"
            )
        texts = list(dict.fromkeys(map(label_of, grammar.sample)))
        missing = [text for text in texts if text and not self._serves(text, takes)]
        sentences = [text for text in missing if " " in text]
        if len(sentences) > self._UNSERVED * len(texts):
            raise ProfileError(self._cannot_serve(_some(sentences)))
        if texts and len(missing) == len(texts) and not grammar.commands(takes.labels):
            raise ProfileError(
                f"the profile has no take of any active command, such as {_some(missing)}, "
                f"and the {self.name} engine knows only what was enrolled"
            )
        if missing:
            message = f"the {self.name} engine cannot hear what has no takes: {_some(missing)}"
            warnings.warn(message, ProfileWarning, stacklevel=1)
        self.model(takes)

    def model(self, takes: Takes) -> Model:
        return takes.derived(self.name, self._train)

    def rank(self, clip: Clip, grammar: Snapshot, takes: Takes) -> Ranking:
        if not isinstance(sound := hear(clip), Sound):
            return Ranking(obstacle=sound)
        return self._rank(sound, grammar, takes)

    def locate(self, clip: Clip, takes: Takes, labels: Sequence[str]) -> list[Word]:
        return []

    def annotate(self, takes: Iterable[Take]) -> str | None:
        return None

    def _serves(self, text: str, takes: Takes) -> bool:
        return text in takes.by_label

    def _cannot_serve(self, sentences: str) -> str:
        return (
            f"the {self.name} engine matches single words, or phrases enrolled whole, and this "
            f"grammar has sentences such as {sentences}; use the default engine, or templates"
        )

    def _rank(self, sound: Sound, grammar: Snapshot, takes: Takes) -> Ranking:
        if not (active := grammar.commands(takes.labels)):
            return Ranking()
        model = self.model(takes)
        scored = model.score(sound, active)
        best = sorted(active, key=lambda label: -scored.scores[label])[: 2 * ALTERNATIVES]
        read = [(label, reading) for label in best for reading in grammar.read(takes.labels[label])]
        if not read:
            return Ranking()
        hypotheses = [Hypothesis(r, model.nats * float(scored.scores[label])) for label, r in read]
        first, word = read[0][0], sound.activity.word
        end_s = min(word.stop / FRAMES_PER_S, sound.duration_s)
        piece = Piece(count_symbols(takes.labels[first]), word.start / FRAMES_PER_S, end_s)
        features = self._features(sound, takes, first, scored, end_s - piece.start_s)
        belief = self._calibration.probability(features)
        return Ranking(best_of(hypotheses), sound.evidence(belief, (piece,), features))

    def _features(
        self, sound: Sound, takes: Takes, label: int, scored: Scored, spoken_s: float
    ) -> tuple[float, ...]:
        """Words that are not active count as rivals here: they show that another was said."""
        own, score = takes.by_label[takes.labels[label]], float(scored.scores[label])
        rivals = np.delete(scored.scores, label) if len(takes.labels) > 1 else np.array([score])
        usual_s = takes.derived("durations", _durations)[label]
        return (
            score,
            score - float(rivals.max()),
            score - float(np.median(rivals)),
            scored.ratio,
            scored.coverage,
            abs(math.log((spoken_s + 0.1) / (usual_s + 0.1))),
            math.log(len(own)),
            math.log(len(takes.labels)),
            min(sound.activity.clarity_db, 40.0),
        )


def _durations(takes: Takes) -> list[float]:
    words = ([len(take.word) for take in own] for own in takes.by_label.values())
    return [float(np.median(lengths)) / RATE_HZ for lengths in words]


def _some(texts: list[str]) -> str:
    return ", ".join(f"'{text}'" for text in texts[:_NAMED]) + (
        " and more" if texts[_NAMED:] else ""
    )
