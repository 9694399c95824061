"""Several users at once, as at Coler's four stations."""

import heapq
from collections.abc import Iterable, Iterator

from sayagain.audio.resample import RATE_HZ
from sayagain.audio.streams import Chunk
from sayagain.errors import OptionError
from sayagain.listening.events import Event
from sayagain.listening.listener import Listener
from sayagain.listening.streaming import Streaming


class Stations(Streaming):
    """Feeds one stream to listeners that each have a `channel`, which their events carry.

    A command that is much louder on another station's channel is rejected, as `crosstalk`.
    `sample_rate` and `channels` are as for a `Listener`.
    """

    def __init__(
        self, listeners: Iterable[Listener], *, sample_rate: float = RATE_HZ, channels: int = 1
    ) -> None:
        self.listeners = list(listeners)
        own = [listener.channel for listener in self.listeners if listener.channel]
        if not own or len(own) < len(self.listeners):
            raise OptionError("each station must be a Listener with a channel")
        super().__init__(sample_rate, max(channels, *own))
        for listener in self.listeners:
            listener._beside(own)

    def _hear(self, chunk: Chunk | None) -> Iterator[tuple[int, Event]]:
        heard = (listener._hear(chunk) for listener in self.listeners)
        return iter(heapq.merge(*heard, key=lambda timed: timed[0]))

    def _restart(self) -> None:
        super()._restart()
        for listener in self.listeners:
            listener._restart()
