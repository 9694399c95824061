"""Adaptation: what a result teaches a profile, once someone says whether it was right."""

from dataclasses import dataclass, replace
from typing import Any

from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ
from sayagain.engines.protocol import Engine
from sayagain.engines.snapshot import Snapshot
from sayagain.errors import AudioError, ProfileError
from sayagain.profiles.intake import checked_text, make_take
from sayagain.profiles.profile import Profile
from sayagain.profiles.takes import Origin, Take, Takes, label_of, to_pcm

_MARGIN_S = 0.03  # around a word that is cut from a sentence


@dataclass(frozen=True, eq=False)
class Lesson:
    """An utterance that was recognised with a profile."""

    clip: Clip
    profile: Profile
    engine: Engine[Any]
    grammar: Snapshot | None = None

    def __call__(self, text: str, origin: Origin) -> list[Take]:
        """An enrolled word gets one more take; so does each that is found in a sentence.

        Any other command is learnt whole.
        """
        text, takes = checked_text(text), self.profile.takes
        if self.grammar and label_of(text) not in takes.by_label:
            if not (readings := self.grammar.read(text)):
                raise ProfileError(f"'{text}' is not a command that could be said at that point")
            text = readings[0].text
        try:
            whole = replace(make_take(self.clip, text), origin=origin)
        except AudioError as error:
            if origin == "unconfirmed":
                return []
            raise ProfileError(f"the recording cannot be learnt: {error}") from error
        labels = _enrolled_in(whole.label, takes)
        learnt = [whole] if labels in ([], [whole.label]) else self._cut(whole, labels, takes)
        self.engine.annotate(learnt)
        return self.profile.learn(whole.digest, learnt)

    def _cut(self, whole: Take, labels: list[str], takes: Takes) -> list[Take]:
        samples, parts = self.clip.mono(), []
        for text, start_s, end_s in self.engine.locate(self.clip, takes, labels):
            first, stop = (round(s * RATE_HZ) for s in (start_s - _MARGIN_S, end_s + _MARGIN_S))
            pcm = to_pcm(samples[max(0, first) : stop])
            parts.append(replace(whole, text=takes.by_label[text][0].text, pcm=pcm, notes={}))
        return parts


def _enrolled_in(sentence: str, takes: Takes) -> list[str]:
    """From left to right, the longest first."""
    words, found = sentence.split(), []
    while words:
        starts = (" ".join(words[:count]) for count in range(len(words), 0, -1))
        label = next((start for start in starts if start in takes.by_label), "")
        found += [label] if label else []
        del words[: label.count(" ") + 1]
    return found
