"""What comes down one line, as keys and as the listener's events."""

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import as_floats
from sayagain.listening.events import Event
from sayagain.listening.listener import Listener
from sayagain.signal.echo import RECENT, EchoGuard, room_echo_s
from sayagain.signal.keytones import KeyTones

_PIECE = 640  # samples


class Ear:
    """It does the heavy work, so it runs off the event loop; one thread at a time."""

    def __init__(self, listener: Listener, *, telephone: bool) -> None:
        self.listener, self._telephone = listener, telephone
        self._echo, self._tones = EchoGuard(), KeyTones()
        self._recent = np.zeros(RECENT, np.float32)

    def hear(self, pcm: bytes, sent: bytes | None) -> tuple[str, list[Event]]:
        samples, keys = _floats(pcm), ""
        if self._telephone:
            source = None if sent is None else _floats(sent)
            pieces = (samples[at : at + _PIECE] for at in range(0, len(samples), _PIECE))
            samples = np.concatenate([self._echo.clean(piece, source) for piece in pieces])
            self._recent = np.concatenate([self._recent, samples])[-RECENT:]
            keys = self._tones.hear(samples)
        return keys, self.listener.feed(samples)

    def echo_s(self, sent: bytes) -> float | None:
        """Its delay, if what was last heard is a room's echo of what was last sent."""
        return room_echo_s(self._recent, _floats(sent))


def _floats(pcm: bytes) -> Floats:
    return as_floats(np.frombuffer(pcm, "<i2"))
