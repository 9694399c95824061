"""Enrolment at the microphone: which word to ask for next, and whether a take will do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from sayagain.audio.clip import Clip
from sayagain.audio.files import as_clip
from sayagain.engines.choice import ModelSource
from sayagain.engines.names import DEFAULT_ENGINE
from sayagain.enrolment import Enrolment, clipping, reviewer_for
from sayagain.errors import AudioError, OptionError
from sayagain.grammar import Grammar, GrammarSource, load_grammar
from sayagain.grammar.vocabulary import vocabulary
from sayagain.profiles.intake import checked_text, make_take
from sayagain.profiles.profile import ProfileSource, open_profile
from sayagain.profiles.takes import Take, Takes, label_of
from sayagain.review import Remark

MAX_WORDS = 1000

_DOUBTS = 2  # after so many odd takes of a word in a row, the next is kept: the speaker knows best


class Prompter:
    """Cycles through the vocabulary, as Coler did, so that no word is said twice running.

    Each good take is stored at once, and the next word is always one with the fewest takes. So a
    new `Prompter` carries on where an earlier one stopped.
    """

    def __init__(
        self,
        profile: ProfileSource,
        words: Iterable[str] = (),
        *,
        grammar: GrammarSource | None = None,
        takes: int = 3,
        model: ModelSource | None = None,
        engine: str = DEFAULT_ENGINE,
    ) -> None:
        texts = [checked_text(word) for word in ([words] if isinstance(words, str) else words)]
        if grammar is not None:
            texts += vocabulary(grammar if isinstance(grammar, Grammar) else load_grammar(grammar))
        self._texts = {label_of(text): text for text in texts}
        if not 0 < len(self._texts) <= MAX_WORDS:
            raise OptionError(
                f"there must be 1 to {MAX_WORDS:,} words to say, not {len(self._texts):,}"
            )
        self.profile = open_profile(profile, create=True)
        self._wanted = takes
        self._reviewer, self._warnings = reviewer_for(engine, model)
        self._added: list[Take] = []
        self._doubts = 0

    @property
    def word(self) -> str | None:
        """What to say next; None when every word has its takes."""
        counts = self._counts()
        label = min(self._texts, key=counts.__getitem__)
        return self._texts[label] if counts[label] < self._wanted else None

    @property
    def progress(self) -> tuple[int, int]:
        """Takes that are done, and wanted."""
        counts = self._counts()
        done = sum(min(counts[label], self._wanted) for label in self._texts)
        return done, self._wanted * len(self._texts)

    def offer(self, audio: Any, *, sample_rate: float | None = None) -> Remark | None:
        """Store a take of `word`; or return why it should be said again."""
        if (word := self.word) is None:
            raise OptionError("every word has its takes already")
        try:
            clip: Clip = as_clip(audio, sample_rate)
            take = make_take(clip, word)
        except AudioError as error:
            return Remark(error.code, f"'{word}': {error}")
        name = f"'{word}'"
        newest = replace(take, id=2**62)  # it shares the take's notes
        remarks = clipping(clip, take, name)
        remarks += self._reviewer.review(Takes([*self.profile.takes, newest]), {newest: name})
        odd = [remark for remark in remarks if remark.code != "alike"]
        if odd and self._doubts < _DOUBTS:
            self._doubts += 1
            return odd[0]
        if not (added := self.profile.add([take])):
            return Remark("duplicate", f"{name}: this very recording is in the profile already")
        self._doubts = 0
        self._added += added
        self._warnings += odd
        return None

    def report(self) -> Enrolment:
        names = {take: f"take {take.id}" for take in self._added}
        remarks = self._reviewer.review(self.profile.takes, names) if names else []
        alike = [remark for remark in remarks if remark.code == "alike"]
        return Enrolment(self.profile, self._added, [], self._warnings + alike)

    def _counts(self) -> Counter[str]:
        return Counter(take.label for take in self.profile.takes if not take.learnt)
