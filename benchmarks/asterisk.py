"""A stand-in for Asterisk, written from AudioSocket's description. It shares no code with us."""

import asyncio
import struct
import time
import uuid

import numpy as np

from benchmarks import servers

FRAME = 320


class Server(servers.Server):
    """One that takes calls."""

    def __init__(self, dialog, calls, *options, transport="--audiosocket-port", **popen):
        self.port = servers.free_port()
        super().__init__(
            "--dialog", dialog, "--calls", calls, transport, self.port, *options, **popen
        )

    def call(self, **options):
        return Call(self.port, **options)


class Call(asyncio.Protocol):
    """It sends a frame for each that it gets, with so much `echo` of that one, so much later.

    With a `room`, the echo rings for so many frames, and is distorted as by a small loudspeaker.
    """

    def __init__(self, port, echo=0.0, delay=5, hiss=0.0, room=0):
        self.id, self._port, self._echo = str(uuid.uuid4()), port, echo
        self._data, self._mouth = b"", bytearray()
        self._line = [np.zeros(FRAME // 2)] * delay
        self._hiss = np.random.default_rng(0).normal(0, hiss * 32767, (50, FRAME // 2))
        decay = np.logspace(0, -3, room * FRAME // 2)
        self._room = (
            np.random.default_rng(0).normal(size=len(decay)) * decay / np.linalg.norm(decay)
        )
        self._played = np.zeros(len(decay) + FRAME // 2 - 1)
        self.sounding_at = self.said_at = 0.0
        self.prompts = []
        """When each began, after 0.6 s of silence."""
        self.frames = 0

    async def __aenter__(self):
        loop = asyncio.get_running_loop()
        self.ended = loop.create_future()
        self.transport, _ = await loop.create_connection(lambda: self, "127.0.0.1", self._port)
        self.send(0x01, uuid.UUID(self.id).bytes)
        return self

    async def __aexit__(self, *_):
        self.transport.close()

    def send(self, kind, payload=b""):
        self.transport.write(struct.pack(">BH", kind, len(payload)) + payload)

    def connection_lost(self, error):
        self.ended.set_result(None)

    def data_received(self, data):
        self._data += data
        while len(self._data) >= 3 + FRAME:
            assert self._data[:3] == b"\x10\x01\x40"
            frame, self._data = self._data[3 : 3 + FRAME], self._data[3 + FRAME :]
            now, self.frames = time.monotonic(), self.frames + 1
            if frame.count(0) < FRAME:
                self.prompts += [now] * (now - self.sounding_at > 0.6)
                self.sounding_at = now
            own = bytes(self._mouth[:FRAME]).ljust(FRAME, b"\0")
            self.said_at = now if self._mouth else self.said_at
            del self._mouth[:FRAME]
            mixed = np.frombuffer(own, "<i2") + self._hiss[self.frames % 50]
            if self._echo:
                self._line.append(np.frombuffer(frame, "<i2"))
                mixed += self._echo * self._rung(self._line.pop(0))
            self.send(0x10, mixed.clip(-32768, 32767).astype("<i2").tobytes())

    def _rung(self, samples):
        if not len(self._room):
            return samples
        self._played = np.append(self._played[len(samples) :], samples.clip(-8000, 8000))
        return np.convolve(self._played, self._room, "valid")

    async def until(self, condition, seconds=30):
        async with asyncio.timeout(seconds):
            while not (condition() or self.ended.done()):
                await asyncio.sleep(0.05)

    async def prompted(self):
        """Until a prompt has played since the last answer, and stopped."""
        since = self.said_at
        await self.until(lambda: since < self.sounding_at < time.monotonic() - 0.6)

    async def say(self, samples):
        """At 8 kHz."""
        self._mouth += (samples * 32767).astype("<i2").tobytes()
        await self.until(lambda: not self._mouth)

    def press(self, keys):
        self.said_at = time.monotonic()
        for key in keys:
            self.send(0x03, key.encode())
