"""Looks a profile over: odd takes, words that sound alike, and a test that leaves one take out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from sayagain.audio.clip import Clip
from sayagain.decision import decide
from sayagain.engines.choice import ModelSource, make_engine
from sayagain.engines.examples.frames import Framer
from sayagain.engines.examples.voice import Voice
from sayagain.engines.names import DEFAULT_ENGINE
from sayagain.errors import ProfileError
from sayagain.grammar.model import Choice, Command, Grammar, Text
from sayagain.profiles.profile import ProfileSource, open_profile
from sayagain.profiles.takes import Take, Takes

if TYPE_CHECKING:
    from sayagain.model.network import Network

_MISLABELLED = 0.15  # by which a take is nearer to another word's takes than to its own fellows
_UNLIKE = 0.45  # of the score that takes usually get from their fellows
_ALIKE = 0.88  # the same, where a take gets so much from another word
_USUAL = 0.5  # that score, where no word has two takes
_FELLOWS = 8  # the newest, with which a take is compared
_FOLDS = 25


@dataclass(frozen=True)
class Remark:
    """`code` is stable; `message` is for people, and names the recording."""

    code: str
    message: str
    file: str | None = None


class Reviewer:
    def __init__(self, network: Network | None) -> None:
        self.framer = Framer(network)

    def review(self, takes: Takes, names: Mapping[Take, str]) -> list[Remark]:
        """Remarks on the named takes, and on the words that they belong to."""
        voice = takes.derived(self.framer.key, lambda takes: Voice(takes, self.framer))
        numbers = {take: i for i, take in enumerate(takes) if take in names}
        scores = {take: self._scores(voice, take, number) for take, number in numbers.items()}
        own = [voice.typical(label) for label in range(0, len(voice.labels), 1 + len(takes) // 200)]
        usual = float(np.median([score for score in own if score] or [_USUAL]))
        remarks, alike = [], Counter[tuple[str, ...]]()
        for take, (fellows, label, rival) in scores.items():
            name, other = names[take], takes.by_label[voice.labels[label]][0].text
            if fellows is not None and rival > max(fellows + _MISLABELLED, _ALIKE * 0.8 * usual):
                message = f"{name}: it sounds like '{other}', not '{take.text}'; is it mislabelled?"
                remarks.append(Remark("mislabelled", message, name))
            elif fellows is not None and fellows < _UNLIKE * usual:
                message = f"{name}: it is unlike the other takes of '{take.text}'"
                remarks.append(Remark("unlike", message, name))
            elif rival > _ALIKE * (usual if fellows is None else fellows):
                alike[tuple(sorted([take.label, voice.labels[label]]))] += 1
        fresh = Counter(take.label for take in numbers)
        for (one, other), count in alike.items():
            if 2 * count >= fresh[one] + fresh[other]:
                message = f"'{one}' and '{other}' sound alike in this voice; reword one of them"
                remarks.append(Remark("alike", message))
        return remarks

    def _scores(self, voice: Voice, take: Take, number: int) -> tuple[float | None, int, float]:
        """Its score from its nearest fellow; and the nearest other word, with its score."""
        label = int(voice.owners[number])
        fellows = np.arange(*voice.bounds[label : label + 2])
        fellows = fellows[fellows != number][-_FELLOWS:]
        scores = voice.compare(self.framer.example(take).frames).matching.scores.copy()
        scores[label] = -1
        own = float(voice.likeness(number, fellows).max()) if len(fellows) else None
        return own, int(scores.argmax()), float(scores.max())


def likenesses(takes: Takes, network: Network) -> list[dict[str, Any]]:
    """The pairs of words that are nearest in this voice; at 1, as near as a word's own takes."""
    reviewer, pairs = Reviewer(network), dict[tuple[str, ...], list[float]]()
    voice = takes.derived(reviewer.framer.key, lambda takes: Voice(takes, reviewer.framer))
    for number, take in enumerate(takes if takes.labels[1:] else ()):
        own, label, rival = reviewer._scores(voice, take, number)
        pair = tuple(sorted([take.label, voice.labels[label]]))
        pairs.setdefault(pair, []).append(max(rival, 0) / max(own or _USUAL, 0.1))
    ranked = sorted(((float(np.median(own)), pair) for pair, own in pairs.items()), reverse=True)
    return [{"words": list(pair), "likeness": round(score, 2)} for score, pair in ranked[:10]]


@dataclass(frozen=True)
class Trial:
    """One take, recognised by a profile that lacked it."""

    take: Take
    heard: str
    confidence: float
    accepted: bool

    @property
    def first_right(self) -> bool:
        return self.heard == self.take.label


@dataclass(frozen=True)
class SelfTest:
    trials: list[Trial]
    untested: list[str]
    """Words with only one take."""

    def to_dict(self) -> dict[str, Any]:
        misses = (trial for trial in self.trials if not (trial.first_right and trial.accepted))
        return {
            "takes": len(self.trials),
            "first_choice": sum(trial.first_right for trial in self.trials),
            "right": sum(trial.first_right and trial.accepted for trial in self.trials),
            "misses": [
                vars(trial) | {"take": trial.take.id, "text": trial.take.text} for trial in misses
            ],
            "untested": self.untested,
        }


def leave_one_out(
    profile: ProfileSource, *, engine: str = DEFAULT_ENGINE, model: ModelSource | None = None
) -> SelfTest:
    """Recognise each take among all the profile's words, with one take of every word left out."""
    opened = open_profile(profile)
    takes = opened.takes
    testable = [own for own in takes.by_label.values() if len(own) > 1]
    if not testable:
        raise ProfileError(f"{opened.path}: a test needs two takes of some word; enrol more")
    chosen = make_engine(engine, model)
    command = Command("Word", Choice(tuple(map(Text, takes.labels))), by_text=True)
    grammar, trials = chosen.prepare(Grammar(commands=(command,))), []
    for fold in range(min(_FOLDS, max(map(len, testable)))):
        left_out = [take for own in testable for take in own[fold::_FOLDS]]
        rest = takes.without(set(left_out))
        for take in left_out:
            result = decide(chosen.rank(Clip(take.samples[None]), grammar, rest), None)
            heard = result.alternatives[0].text if result.alternatives else ""
            trials.append(Trial(take, heard, result.confidence, result.accepted))
    untested = [label for label, own in takes.by_label.items() if len(own) == 1]
    return SelfTest(sorted(trials, key=lambda trial: trial.take.id), untested)
