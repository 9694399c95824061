"""From recordings, or live sound, to turns in time order."""

import heapq
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path

from sayagain.arrays import Floats
from sayagain.audio.resample import RATE_HZ
from sayagain.audio.streams import Samples, Unpacker
from sayagain.errors import AudioError
from sayagain.grammar.model import base_language
from sayagain.model.cache import default_model, load_network
from sayagain.model.network import Network
from sayagain.transcription.journal import Hear, remembered
from sayagain.transcription.leaks import Leaks
from sayagain.transcription.scribe import Scribe
from sayagain.transcription.terms import check_terms
from sayagain.transcription.tracks import (
    WINDOW,
    Track,
    find_tracks,
    name_speakers,
    read_tracks,
    windows,
)
from sayagain.transcription.turns import Turn, text_of
from sayagain.transcription.utterances import Cutter

_ROUNDING_S = 0.01


class Transcriber:
    """Writes down free speech. It keeps nothing between calls, so threads may share it."""

    def __init__(
        self,
        model: str | os.PathLike[str] | Network | None = None,
        *,
        terms: Iterable[str] = (),
        threads: int | None = None,
        language: str = "en",
    ) -> None:
        """`terms` are words and phrases to favour, spelled as they should be written."""
        terms = check_terms(terms)
        language = base_language(language)
        if not isinstance(model, Network):
            default = default_model(language, free_speech=True)
            model = load_network(model or default, threads=1 if threads is None else threads)
        self._scribe = Scribe(model, language, terms)
        self._settings = model.fingerprint, language, terms

    def turns(
        self,
        paths: Sequence[str | os.PathLike[str]],
        *,
        speakers: Sequence[str] | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> Iterator[Turn]:
        """The turns of recordings that were made at the same time, as they are found.

        `speakers` has a name for each file, or for each channel. `progress` is told how many
        seconds have been read. If the turns are not read to their end, the next call with the
        same files carries on: it gives them all, but does not recognise the first ones again.
        """
        files = [Path(path) for path in paths]
        tracks = find_tracks(files, speakers)
        names = [str(file.resolve()) for file in files]
        with remembered(self._scribe.words, names, *self._settings) as hear:
            yield from _turns(read_tracks(tracks), tracks, hear, progress)

    def follow(
        self,
        chunks: Iterable[Samples],
        sample_rate: float,
        *,
        speakers: Sequence[str] | None = None,
    ) -> Iterator[Turn]:
        """The turns of live sound, in chunks of (samples,) or (samples, channels).

        Each channel is a speaker. A turn comes once it has ended, and all that began before it.
        """
        stream = windows(map(Unpacker(sample_rate), chunks))
        if (first := next(stream, None)) is None:
            return
        names = name_speakers(speakers, len(first))
        tracks = [Track(name, None, n if names[1:] else None) for n, name in enumerate(names, 1)]
        yield from _turns(chain([first], stream), tracks, self._scribe.words, None)


def _turns(
    stream: Iterable[Floats],
    tracks: list[Track],
    hear: Hear,
    progress: Callable[[float], None] | None,
) -> Iterator[Turn]:
    cutters = [Cutter() for _ in tracks]
    if tracks[1:]:
        stream = map(Leaks(len(tracks)).remove, stream)
    waiting: list[tuple[float, int, Turn]] = []
    numbers = count()
    for done, window in enumerate(_ended(stream), 1):
        for row, (track, cutter) in enumerate(zip(tracks, cutters, strict=True)):
            for utterance in cutter.push(None if window is None else window[row]):
                for words in utterance.turns(hear(utterance.samples)):
                    start, end = words[0].start, words[-1].end
                    place = track.file, track.channel
                    turn = Turn(track.speaker, text_of(words), start, end, *place, words)
                    heapq.heappush(waiting, (start, next(numbers), turn))
        settled_s = (
            math.inf if window is None else min(own.settled_s for own in cutters) - _ROUNDING_S
        )
        while waiting and waiting[0][0] < settled_s:
            yield heapq.heappop(waiting)[2]
        if progress:
            progress(done * WINDOW / RATE_HZ)


def _ended(stream: Iterable[Floats]) -> Iterator[Floats | None]:
    """None marks the end. So it does before a fault, and what came up to there is written."""
    try:
        yield from stream
    except AudioError:
        yield None
        raise
    yield None
