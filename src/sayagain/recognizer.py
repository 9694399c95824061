"""The public way in: audio and a grammar to a `Result`."""

import os
from dataclasses import replace
from typing import cast

from numpy.typing import ArrayLike

from sayagain.audio.clip import Clip
from sayagain.audio.files import AudioFile, read_audio
from sayagain.confidence import calibration_for
from sayagain.decision import DEFAULT_THRESHOLD, decide
from sayagain.engines.snapshot import Snapshot
from sayagain.engines.whisper import WhisperEngine
from sayagain.errors import AudioError, OptionError
from sayagain.grammar import Grammar, load_grammar
from sayagain.model.cache import default_model, load_network
from sayagain.model.network import Network
from sayagain.result import Result, Status

GrammarSource = str | os.PathLike[str] | Grammar
ModelSource = str | os.PathLike[str] | Network


class Recognizer:
    """Recognises one grammar's commands. Threads may share it.

    Args:
        grammar: A grammar file, or a loaded grammar.
        model: A Whisper's name (`base.en`), a checkpoint's folder, or a network from
            `load_network` that several recognisers share. By default `tiny.en`, or `tiny`
            for a grammar that is not in English.
        threads: Processor threads for each clip. One gives the least CPU time.
        threshold: The confidence that a command needs, unless a call says otherwise.

    Raises:
        GrammarError, ModelError, OptionError: Each with a message that says what to change.
    """

    def __init__(
        self,
        grammar: GrammarSource,
        *,
        model: ModelSource | None = None,
        threads: int = 1,
        threshold: float = DEFAULT_THRESHOLD,
    ) -> None:
        self.threshold = _checked(threshold)
        self.grammar = grammar if isinstance(grammar, Grammar) else load_grammar(grammar)
        if not isinstance(model, Network):
            model = load_network(
                model or default_model(self.grammar.base_language), threads=threads
            )
        self._engine = WhisperEngine(model)
        self._calibration = calibration_for(model.kind)
        self._snapshot = Snapshot(self.grammar, model)

    def recognize(
        self,
        audio: AudioFile | ArrayLike,
        *,
        sample_rate: float | None = None,
        threshold: float | None = None,
    ) -> Result:
        """Recognise one command. Audio that cannot be used gives a result with status `error`.

        Args:
            audio: A path, a file's bytes, a binary file, or an array of samples.
            sample_rate: In hertz; for an array, and only for an array.
            threshold: The confidence needed, 0 to 1. With 0, any speech gives its first choice.
        """
        threshold = self.threshold if threshold is None else _checked(threshold)
        file = os.fspath(audio) if isinstance(audio, str | os.PathLike) else None
        try:
            clip = _as_clip(audio, sample_rate)
        except AudioError as error:
            too_long = error.code == "too_long"
            status: Status = "too_long" if too_long else "error"
            return Result(file=file, status=status, reason=error.code, detail=error.message)
        if self._snapshot.overgrown:
            self._snapshot = Snapshot(self.grammar, self._engine.network)
        ranking = self._engine.rank(clip, self._snapshot)
        return replace(decide(ranking, self._calibration, threshold), file=file)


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


def _checked(threshold: float) -> float:
    if not 0 <= threshold <= 1:
        raise OptionError(f"the threshold must be from 0 to 1, not {threshold}")
    return threshold
