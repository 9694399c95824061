"""One party's line: sound out at a steady pace, and sound and keys in."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections import deque
from concurrent.futures import Executor
from functools import partial

from sayagain.arrays import Floats
from sayagain.audio.clip import as_pcm
from sayagain.listening.events import Event, Fault
from sayagain.result import Result
from sayagain.serve.phone.ear import Ear
from sayagain.serve.shedding import LIVE_S, sheddable
from sayagain.signal.echo import RECENT, SENT
from sayagain.signal.keytones import LINE_HZ

FRAME_S = 0.02

_GATHERED = {False: 8, True: 3}  # frames that are heard at once, by whether someone is speaking
_BACKLOG_S = 60  # of sound that a peer may be ahead by
_RELAYED = 10  # frames that may wait for the other party
_TWIN_S = 2.0  # between a key's event and its tone
_MOST_EVENTS = 256
_KEPT = round(RECENT / LINE_HZ / FRAME_S)  # frames that were sent

_log = logging.getLogger(__name__)


class Leg(ABC):
    """A transport gives it `receive` and `press`, and the exchange a `tick` every 20 ms."""

    telephone = True
    rate_hz = LINE_HZ
    gap_s = 0.5
    """With nothing from the far end, after which silence stands in."""

    def __init__(self) -> None:
        self.events: deque[Event | str] = deque(maxlen=_MOST_EVENTS)
        """Keys, and the listener's events."""
        self.changed = asyncio.Event()
        self.gone = False
        self.ear: Ear | None = None
        self.partner: Leg | None = None
        self.heard_at = time.monotonic()
        self.deaf_to_hash_until = 0.0
        self.echo_s: float | None = None
        """The delay of an echo that cannot be taken out, such as a speakerphone's."""
        self._frame = 2 * round(FRAME_S * self.rate_hz)
        self._out, self._in = bytearray(), bytearray()
        self._sent: deque[bytes] = deque([bytes(self._frame)] * _KEPT, _KEPT)
        self._silent = len(self._sent)
        self._hearing = self._speaking = False
        self._unpaired: deque[tuple[str, bool, float]] = deque(maxlen=32)

    @abstractmethod
    def send(self, frame: bytes) -> None:
        """16-bit samples."""

    @abstractmethod
    def hang_up(self) -> None:
        """It may be called again, and after the far end has gone."""

    async def transfer(self, number: str) -> bool:
        """By default it is left to whoever reads the outcome."""
        return True

    @property
    def playing(self) -> bool:
        return bool(self._out)

    def play(self, samples: Floats) -> None:
        self._out[:] = as_pcm(samples) + bytes(self._frame * round((self.echo_s or 0) / FRAME_S))

    def heard_itself(self) -> bool:
        """Whether the utterance that has just ended was an echo. If so, `echo_s` is set."""
        if self.ear and self.telephone and self.echo_s is None:
            self.echo_s = self.ear.echo_s(b"".join(self._sent))
            return self.echo_s is not None
        return False

    def hush(self) -> None:
        self._out.clear()

    def lose(self) -> None:
        """The far end has gone."""
        self.gone = True
        self.changed.set()

    def receive(self, pcm: bytes) -> None:
        self.heard_at = time.monotonic()
        if partner := self.partner:
            partner._out += pcm
            del partner._out[: -_RELAYED * self._frame]
        elif len(self._in) > _BACKLOG_S * 2 * self.rate_hz:
            self.lose()
        else:
            self._in += pcm

    def press(self, key: str, *, tone: bool = False) -> None:
        """A key that comes both as an event and as a tone counts once."""
        now = time.monotonic()
        if key == "#" and tone and now < self.deaf_to_hash_until:
            return
        for twin in self._unpaired:
            if twin[:2] == (key, not tone) and now - twin[2] < _TWIN_S:
                self._unpaired.remove(twin)
                return
        self._unpaired.append((key, tone, now))
        self.events.append(key)
        self.changed.set()

    def tick(self, now: float, workers: Executor) -> None:
        if self.gone:
            return
        frame = bytes(self._out[: self._frame]).ljust(self._frame, b"\0")
        self._silent = 0 if self._out else self._silent + 1
        if self._out:
            del self._out[: self._frame]
            if not self._out:
                self.changed.set()
        self._sent.append(frame)
        self.send(frame)
        if self.partner or not self.ear:
            return
        if now - self.heard_at > self.gap_s:
            self._in += bytes(self._frame)
        if not self._hearing and len(self._in) >= _GATHERED[self._speaking] * self._frame:
            size = min(len(self._in) // 2 * 2, 50 * self._frame)
            pcm, self._hearing = bytes(self._in[:size]), True
            del self._in[:size]
            echoing = self._silent * self._frame < 2 * SENT
            sent = b"".join(self._sent)[-2 * SENT :] if echoing else None
            hear = sheddable(partial(self.ear.hear, pcm, sent), LIVE_S)
            work = asyncio.get_running_loop().run_in_executor(workers, hear)
            work.add_done_callback(self._heard)

    def _heard(self, work: "asyncio.Future[tuple[str, list[Event]]]") -> None:
        self._hearing = False
        if work.cancelled() or work.exception():
            _log.error(
                "a call could not be heard", exc_info=not work.cancelled() and work.exception()
            )
            self.lose()
            return
        keys, events = work.result()
        for key in keys:
            self.press(key, tone=True)
        if events:
            self._speaking = not isinstance(events[-1], Result | Fault)
            self.events += events
            self.changed.set()
