"""What the papers' engines share: from scores for enrolled words to a ranking of commands."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ
from sayagain.engines.calibration import calibration
from sayagain.engines.papers.apart import Path, paths, words_in
from sayagain.engines.protocol import Engine
from sayagain.engines.ranking import (
    ALTERNATIVES,
    Hypothesis,
    Piece,
    Ranking,
    best_of,
    scores_in,
)
from sayagain.engines.snapshot import Snapshot
from sayagain.engines.sound import Sound, hear
from sayagain.errors import ProfileError, ProfileWarning
from sayagain.grammar import Reading
from sayagain.grammar.readings import count_symbols
from sayagain.profiles.takes import Takes, label_of
from sayagain.signal.spectrum import FRAMES_PER_S

# The share of a grammar that may be sentences which an engine cannot hear. It is more for one that
# hears strings, since one word that was not enrolled, such as "oh", is in most long ones.
_UNSERVED = {False: 0.5, True: 0.9}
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


class TrainedEngine(Engine[Snapshot]):
    """Matches single words or phrases. `name` is also that of its calibration."""

    connected = False
    """Whether it hears words that run together."""

    def __init__(self, name: str, train: Callable[[Takes], Model]) -> None:
        self.name = name
        self._train = train
        self._calibration = calibration(name.replace(":", "-"))

    def check(self, grammar: Snapshot, takes: Takes, pausing: bool) -> None:
        if not takes:
            raise ProfileError(
                f"the {self.name} engine learns only from a profile with takes in it; "
                "make one with `sayagain enroll`, and pass it as the profile"
            )
        texts = list(dict.fromkeys(map(label_of, grammar.sample)))
        strings = pausing or self.connected
        missing = [text for text in texts if text and text not in takes.by_label]
        missing = [text for text in missing if not (strings and self._is_spelled(text, takes))]
        sentences = [text for text in missing if " " in text]
        if len(sentences) > _UNSERVED[strings] * len(texts):
            raise ProfileError(self._cannot_serve(_some(sentences), strings))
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

    def score(
        self, clip: Clip, grammar: Snapshot, takes: Takes, readings: Sequence[Reading]
    ) -> list[float]:
        labels = [label_of(reading.text) for reading in readings]
        if set(labels) <= takes.by_label.keys() and isinstance(sound := hear(clip), Sound):
            model, active = self.model(takes), [takes.labels.index(label) for label in labels]
            return list((model.nats * model.score(sound, active).scores[active]).tolist())
        return scores_in(self.rank(clip, grammar, takes), readings)

    def _cannot_serve(self, sentences: str, strings: bool) -> str:
        if strings:
            return (
                f"the {self.name} engine hears only enrolled words, and this grammar has "
                f"sentences such as {sentences}; enrol their words, or use the default engine"
            )
        return (
            f"the {self.name} engine matches single words, or phrases enrolled whole, and this "
            f"grammar has sentences such as {sentences}; use the default engine or templates, "
            "or say them word by word to `sayagain listen`"
        )

    def _is_spelled(self, text: str, takes: Takes) -> bool:
        """Whether it is a string of enrolled words."""
        words, ends = text.split(), [0]
        for stop in range(1, len(words) + 1):
            if any(" ".join(words[start:stop]) in takes.by_label for start in ends):
                ends.append(stop)
        return ends[-1] == len(words)

    def _rank(self, sound: Sound, grammar: Snapshot, takes: Takes) -> Ranking:
        whole = self._rank_words([(0.0, sound)], grammar, takes)
        if not grammar.joins(takes.labels) or len(words := list(words_in(sound))) < 2:
            return whole
        return max(self._rank_words(words, grammar, takes), whole, key=lambda r: r.confidence)

    def _rank_words(
        self, words: list[tuple[float, Sound]], grammar: Snapshot, takes: Takes
    ) -> Ranking:
        model, labels = self.model(takes), takes.labels
        active = grammar.commands(labels) if len(words) == 1 else range(len(labels))
        scored = [model.score(word, active or range(len(labels))) for _, word in words]
        found = paths([model.nats * own.scores for own in scored], grammar, labels)

        def text(path: Path) -> str:
            return " ".join(labels[label] for label in path.labels)

        so_far = text(found[0]) if found else ""
        whole = [path for path in found if path.state.complete][: 2 * ALTERNATIVES]
        if not (read := [(path, r) for path in whole for r in grammar.read(text(path))]):
            return Ranking(so_far=so_far)
        belief, pieces, symbols = 1.0, [], 0
        for (at_s, sound), label, own in zip(words, read[0][0].labels, scored, strict=True):
            word = sound.activity.word
            start_s, end_s = (
                word.start / FRAMES_PER_S,
                min(word.stop / FRAMES_PER_S, sound.duration_s),
            )
            features = self._features(sound, takes, label, own, end_s - start_s)
            belief *= (share := self._calibration.probability(features))
            symbols += count_symbols(labels[label])
            pieces.append(Piece(symbols, at_s + start_s, at_s + end_s, math.log(share + 1e-9)))
        evidence = sound.evidence(belief, tuple(pieces), features)
        hypotheses = best_of([Hypothesis(reading, path.score) for path, reading in read])
        cut_off = not found[0].state.complete
        return Ranking(hypotheses, replace(evidence, cut_off=cut_off), so_far=so_far)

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
