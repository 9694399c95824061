"""The public way in: audio and a grammar to a `Result`."""

from __future__ import annotations

import os
import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from numpy.typing import ArrayLike

from sayagain.audio.clip import Clip
from sayagain.audio.files import AudioFile, as_clip
from sayagain.engines.choice import ModelSource, make_engine
from sayagain.engines.effort import DEFAULT_EFFORT, Effort, checked_effort
from sayagain.engines.names import DEFAULT_ENGINE
from sayagain.engines.protocol import Engine
from sayagain.engines.snapshot import Snapshot
from sayagain.errors import AudioError, OptionError
from sayagain.grammar import Grammar, GrammarSource, load_grammar
from sayagain.grammar.active import Entries, Selection, activate
from sayagain.parsing import parsed
from sayagain.profiles.profile import Profile, ProfileSource
from sayagain.profiles.takes import Takes
from sayagain.result import Result
from sayagain.signal.microphones import Array
from sayagain.turn import Turn

_SNAPSHOTS = 32  # combinations of state, intents, lists and context that are kept ready
_PROFILES = 16  # that were named by their paths, and are kept open
_NO_TAKES = Takes()


class Recognizer:
    """Recognises one grammar's commands. Threads may share it.

    Args:
        grammar: A grammar file, or a loaded grammar.
        model: A Whisper's name (`base.en`), a checkpoint's folder, or a network from
            `load_network` that several recognisers share. By default `tiny.en`, or `tiny`
            for a grammar that is not in English.
        threads: Processor threads for each clip. One gives the least CPU time.
        threshold: The confidence that a command needs, unless a call says otherwise. By default
            the one saved for the grammar; or 0.6, or the intent's own.
        profile: A speaker's profile or its path, unless a call gives another.
        engine: `whisper`, or one of the papers' engines, which need a profile and no network:
            `ames`, `tes`, `templates` or `hmm`. Several, with commas between, vote. Or your own.
        array: What to do with several channels. By default, an adaptive beam.
        effort: `fast`, `balanced` or `max`: what a doubtful utterance in noise may cost, unless a
            call says otherwise. The networks that it needs are fetched now.

    Raises:
        GrammarError, ModelError, ProfileError, OptionError: Each says what to change.
    """

    def __init__(
        self,
        grammar: GrammarSource,
        *,
        model: ModelSource | None = None,
        threads: int = 1,
        threshold: float | None = None,
        profile: ProfileSource | None = None,
        engine: str | Engine[Any] = DEFAULT_ENGINE,
        array: Array | None = None,
        effort: Effort = DEFAULT_EFFORT,
    ) -> None:
        self.effort = checked_effort(effort)
        _checked(threshold)
        self.grammar = grammar if isinstance(grammar, Grammar) else load_grammar(grammar)
        self.threshold = self.grammar.threshold if threshold is None else threshold
        self._open = lru_cache(_PROFILES)(Profile)
        self.profile = self._profile(profile)
        self._array = array or Array()
        self._engine = make_engine(engine, model, self.grammar.base_language, threads, array)
        self._engine_at = cache(self._engine.at)
        self._engine_at(effort)
        network = getattr(self._engine, "network", None)
        self._options: dict[str, Any] = {"model": network, "threshold": threshold, "engine": engine}
        self._snapshots: OrderedDict[str, Snapshot] = OrderedDict()
        self._checked: WeakKeyDictionary[Snapshot, object] = WeakKeyDictionary()
        self._lock = threading.Lock()
        self._snapshot(Selection())

    def recognize(
        self,
        audio: AudioFile | ArrayLike | Clip,
        *,
        sample_rate: float | None = None,
        threshold: float | None = None,
        state: str | None = None,
        intents: Iterable[str] | None = None,
        lists: Mapping[str, Entries] | None = None,
        context: Mapping[str, Any] | None = None,
        profile: ProfileSource | None = None,
        learn: bool = False,
        effort: Effort | None = None,
    ) -> Result:
        """Recognise one command. Audio that cannot be used gives a result with status `error`.

        Args:
            audio: A path, a file's bytes, a binary file, or an array of samples.
            sample_rate: In hertz; for an array, and only for an array.
            threshold: The confidence needed, 0 to 1. With 0, any speech gives its first choice.
            state: The grammar's state, usually the last result's `next_state`.
            intents: Listen only for these intents, and for urgent ones.
            lists: Values that replace some of the grammar's lists, for this call.
            context: What is known of the speaker, for Home Assistant's `requires_context`.
            profile: The speaker's profile, or its path.
            learn: Let the profile learn from the result, if it is sure, without a `confirm`.
            effort: For this call. The first to ask for more than before fetches what that needs.
        """
        selection = Selection.of(state, intents, lists, context)
        turn = self.turn(selection, profile, threshold, learn, effort)
        file = os.fspath(audio) if isinstance(audio, str | os.PathLike) else None
        try:
            attempt = turn.attempt(as_clip(audio, sample_rate))
        except AudioError as error:
            return replace(Result.of_error(error), file=file, next_state=turn.state)
        return turn.conclude(attempt, file=file)

    def parse(self, text: str, **selection: Any) -> Result:
        """As `sayagain.parse`, without compiling the grammar again."""
        return parsed(self._snapshot(Selection.of(**selection)).automaton, text)

    @property
    def network_name(self) -> str | None:
        return getattr(self._options["model"], "name", None)

    def with_grammar(self, grammar: GrammarSource) -> Recognizer:
        """A recogniser like this one, on the same network, for another grammar."""
        return Recognizer(
            grammar, profile=self.profile, array=self._array, effort=self.effort, **self._options
        )

    def turn(
        self,
        selection: Selection,
        profile: ProfileSource | None,
        threshold: float | None,
        learn: bool,
        effort: Effort | None = None,
        *,
        pausing: bool = False,
    ) -> Turn:
        """For a `Listener`, which hears one utterance several times over."""
        wary = self.grammar.wary and threshold is None and self._options["threshold"] is None
        threshold = self.threshold if threshold is None else _checked(threshold)
        snapshot, speaker = self._snapshot(selection), self._profile(profile) or self.profile
        if learn and not speaker:
            raise OptionError("learning needs a profile")
        takes = speaker.takes if speaker else _NO_TAKES
        if self._checked.get(snapshot) != (takes.labels, pausing):
            self._engine.check(snapshot, takes, pausing)
            self._checked[snapshot] = takes.labels, pausing
        effort = checked_effort(effort or self.effort)
        engine = self._engine_at(effort)
        return Turn(engine, self._array, snapshot, speaker, takes, threshold, wary, learn, effort)

    def _profile(self, source: ProfileSource | None) -> Profile | None:
        if source is None or isinstance(source, Profile):
            return source
        return self._open(os.path.abspath(source))

    def _snapshot(self, selection: Selection) -> Snapshot:
        if selection.asleep and not self.grammar.wake:
            selection = replace(selection, asleep=False)
        snapshot = self._snapshots.get(selection.key)
        if snapshot is None or snapshot.overgrown:
            snapshot = self._engine.prepare(activate(self.grammar, selection))
        with self._lock:
            self._snapshots[selection.key] = snapshot
            self._snapshots.move_to_end(selection.key)
            if len(self._snapshots) > _SNAPSHOTS:
                self._snapshots.popitem(last=False)
        return snapshot


def recognize(
    grammar: GrammarSource,
    audio: AudioFile | ArrayLike,
    *,
    sample_rate: float | None = None,
    threshold: float | None = None,
    model: ModelSource | None = None,
    profile: ProfileSource | None = None,
    engine: str = DEFAULT_ENGINE,
    effort: Effort = DEFAULT_EFFORT,
) -> Result:
    """Recognise a single clip. This loads the network each time; for more, keep a `Recognizer`."""
    recognizer = Recognizer(grammar, model=model, profile=profile, engine=engine, effort=effort)
    return recognizer.recognize(audio, sample_rate=sample_rate, threshold=threshold)


def _checked(threshold: float | None) -> float | None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise OptionError(f"the threshold must be from 0 to 1, not {threshold}")
    return threshold
