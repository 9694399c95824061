"""The public way in: audio and a grammar to a `Result`."""

import os
import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, cast

from numpy.typing import ArrayLike

from sayagain.audio.clip import Clip
from sayagain.audio.files import AudioFile, read_audio
from sayagain.confidence import calibration_for
from sayagain.decision import decide
from sayagain.engines.snapshot import Snapshot
from sayagain.engines.whisper import WhisperEngine
from sayagain.errors import AudioError, OptionError
from sayagain.grammar import Grammar, GrammarSource, load_grammar
from sayagain.grammar.active import Entries, Selection, activate
from sayagain.model.cache import default_model, load_network
from sayagain.model.network import Network
from sayagain.result import Result, Status

ModelSource = str | os.PathLike[str] | Network

_SNAPSHOTS = 32  # combinations of state, intents, lists and context that are kept ready


class Recognizer:
    """Recognises one grammar's commands. Threads may share it.

    Args:
        grammar: A grammar file, or a loaded grammar.
        model: A Whisper's name (`base.en`), a checkpoint's folder, or a network from
            `load_network` that several recognisers share. By default `tiny.en`, or `tiny`
            for a grammar that is not in English.
        threads: Processor threads for each clip. One gives the least CPU time.
        threshold: The confidence that a command needs, unless a call says otherwise. By default
            0.6, or the intent's own.

    Raises:
        GrammarError, ModelError, OptionError: Each with a message that says what to change.
    """

    def __init__(
        self,
        grammar: GrammarSource,
        *,
        model: ModelSource | None = None,
        threads: int = 1,
        threshold: float | None = None,
    ) -> None:
        self.threshold = _checked(threshold)
        self.grammar = grammar if isinstance(grammar, Grammar) else load_grammar(grammar)
        if not isinstance(model, Network):
            model = load_network(
                model or default_model(self.grammar.base_language), threads=threads
            )
        self._engine = WhisperEngine(model)
        self._calibration = calibration_for(model.kind)
        self._snapshots: OrderedDict[str, Snapshot] = OrderedDict()
        self._lock = threading.Lock()
        self._snapshot(Selection())

    def recognize(
        self,
        audio: AudioFile | ArrayLike,
        *,
        sample_rate: float | None = None,
        threshold: float | None = None,
        state: str | None = None,
        intents: Iterable[str] | None = None,
        lists: Mapping[str, Entries] | None = None,
        context: Mapping[str, Any] | None = None,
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
        """
        threshold = self.threshold if threshold is None else _checked(threshold)
        snapshot = self._snapshot(Selection.of(state, intents, lists, context))
        state = snapshot.automaton.grammar.start_state
        file = os.fspath(audio) if isinstance(audio, str | os.PathLike) else None
        try:
            clip = _as_clip(audio, sample_rate)
        except AudioError as error:
            too_long = error.code == "too_long"
            status: Status = "too_long" if too_long else "error"
            result = Result(status=status, reason=error.code, detail=error.message)
        else:
            result = decide(self._engine.rank(clip, snapshot), self._calibration, threshold)
        return replace(result, file=file, next_state=result.next_state or state)

    def _snapshot(self, selection: Selection) -> Snapshot:
        snapshot = self._snapshots.get(selection.key)
        if snapshot is None or snapshot.overgrown:
            snapshot = Snapshot(activate(self.grammar, selection), self._engine.network)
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
) -> Result:
    """Recognise a single clip. This loads the network each time; for more, keep a `Recognizer`."""
    recognizer = Recognizer(grammar, model=model)
    return recognizer.recognize(audio, sample_rate=sample_rate, threshold=threshold)


def _as_clip(audio: AudioFile | ArrayLike, sample_rate: float | None) -> Clip:
    if isinstance(audio, str | os.PathLike | bytes) or hasattr(audio, "read"):
        if sample_rate is not None:
            raise OptionError(
                "sample_rate is only for arrays; for raw samples pass numpy.frombuffer(data, '<i2')"
            )
        return read_audio(cast(AudioFile, audio))
    if sample_rate is None:
        raise OptionError("an array needs its rate: pass sample_rate=, in hertz")
    return Clip.from_array(audio, sample_rate)


def _checked(threshold: float | None) -> float | None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise OptionError(f"the threshold must be from 0 to 1, not {threshold}")
    return threshold
