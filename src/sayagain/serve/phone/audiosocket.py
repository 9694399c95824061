"""Asterisk's AudioSocket: a type, a big-endian length and a payload, over TCP."""

import asyncio
import uuid
from collections.abc import Callable
from typing import cast

import numpy as np

from sayagain.audio.clip import as_floats, as_pcm
from sayagain.audio.resample import Resampler
from sayagain.serve.phone.exchange import Exchange
from sayagain.serve.phone.leg import Leg
from sayagain.signal.keytones import KEYS, LINE_HZ

_END, _ID, _KEY, _AUDIO, _ERROR = 0x00, 0x01, 0x03, 0x10, 0xFF
_RATES_HZ = dict(enumerate((8000, 12000, 16000, 24000, 32000, 44100, 48000, 96000, 192000), _AUDIO))
_GREETING_S = 5.0  # for a peer to name its call
_UNREAD = 160_000  # bytes, beyond what the system holds, that a stalled peer may leave


class AudioSocket(Leg, asyncio.Protocol):
    def __init__(self, exchange: Exchange, allows: Callable[[str], bool]) -> None:
        super().__init__()
        self._exchange, self._allows = exchange, allows
        self._data, self._named = bytearray(), False
        self._resampler: tuple[int, Resampler] | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._timer = asyncio.get_running_loop().call_later(_GREETING_S, self.hang_up)
        if not self._allows((transport.get_extra_info("peername") or [""])[0]):
            self.hang_up()

    def connection_lost(self, error: Exception | None) -> None:
        self._timer.cancel()
        self.lose()

    def data_received(self, data: bytes) -> None:
        self._data += data
        at, data = 0, bytes(self._data)
        while not self.gone and (end := at + 3 + int.from_bytes(data[at + 1 : at + 3])) <= len(
            data
        ):
            self._take(data[at], data[at + 3 : end])
            at = end
        del self._data[: len(data) if self.gone else at]

    def send(self, frame: bytes) -> None:
        if self._transport.is_closing() or self._transport.get_write_buffer_size() > _UNREAD:
            self.lose()
        else:
            self._transport.write(bytes([_AUDIO]) + len(frame).to_bytes(2) + frame)

    def hang_up(self) -> None:
        self.lose()
        if not self._transport.is_closing():
            self._transport.write(bytes([_END, 0, 0]))
            stalled = self._transport.get_write_buffer_size()
            (self._transport.abort if stalled else self._transport.close)()

    def _take(self, kind: int, payload: bytes) -> None:
        if not self._named:
            call_id = str(uuid.UUID(bytes=payload)) if (kind, len(payload)) == (_ID, 16) else None
            if not (call_id and self._exchange.has_room(call_id)):
                return self.hang_up()
            self._named = True
            self._timer.cancel()
            self._exchange.answer(call_id, "audiosocket", self)
        elif kind in (_END, _ERROR):
            self.lose()
        elif kind == _KEY and len(key := payload.decode("latin-1").upper()) == 1 and key in KEYS:
            self.press(key)
        elif kind in _RATES_HZ and (pcm := payload[: len(payload) // 2 * 2]):
            self.receive(pcm if kind == _AUDIO else self._narrowed(pcm, _RATES_HZ[kind]))
        return None

    def _narrowed(self, pcm: bytes, rate_hz: int) -> bytes:
        if not self._resampler or self._resampler[0] != rate_hz:
            self._resampler = rate_hz, Resampler(rate_hz, LINE_HZ)
        (narrow,) = self._resampler[1].stream(as_floats(np.frombuffer(pcm, "<i2"))[None])
        return as_pcm(narrow)
