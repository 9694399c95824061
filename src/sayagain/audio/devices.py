"""Microphones and loudspeakers, through PortAudio."""

import contextlib
import importlib
import queue
import time
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple, Self

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.resample import RATE_HZ, Resampler
from sayagain.audio.streams import Chunk
from sayagain.errors import AudioError

_BLOCK_S = 0.032
_BACKLOG_S = 2.0  # of audio waits for a slow reader; what is older is lost, and reported
_VANISHED_S = 3.0


class Device(NamedTuple):
    number: int
    name: str
    inputs: int
    outputs: int
    rate_hz: int
    default: bool
    """Whether it is the default microphone."""


def devices() -> list[Device]:
    audio = _portaudio()
    return [
        Device(
            number,
            found["name"],
            found["max_input_channels"],
            found["max_output_channels"],
            round(found["default_samplerate"]),
            number == audio.default.device[0],
        )
        for number, found in enumerate(audio.query_devices())
    ]


def play(samples: Floats, device: str | int | None = None, *, wait: bool = True) -> None:
    """Mono samples at 16 kHz."""
    audio = _portaudio()
    try:
        rate_hz = round(audio.query_devices(_named(device), "output")["default_samplerate"])
        converted = Resampler(RATE_HZ, to_hz=rate_hz).finish(samples[None])
        audio.play(converted.T, rate_hz, device=_named(device), blocking=wait)
    except (audio.PortAudioError, ValueError) as error:
        raise AudioError("device", f"cannot play sound: {error}; see `sayagain devices`") from error


class Microphone:
    """Iterating gives `Chunk`s at the device's own `sample_rate`, until it is closed.

    Raises:
        AudioError: If the device cannot be opened, or stops giving sound.
    """

    def __init__(self, device: str | int | None = None, channels: int = 1) -> None:
        audio = _portaudio()
        self._waiting: queue.Queue[tuple[int, bool, Floats, float]] = queue.Queue(
            int(_BACKLOG_S / _BLOCK_S)
        )
        self._heard = self._read = 0
        self._closed = False
        try:
            found = audio.query_devices(_named(device), "input")
            self.name: str = found["name"]
            self.sample_rate: int = round(found["default_samplerate"])
            self._stream = audio.InputStream(
                self.sample_rate,
                round(self.sample_rate * _BLOCK_S),
                _named(device),
                channels,
                "float32",
                callback=self._arrived,
            )
            self._stream.start()
        except (audio.PortAudioError, ValueError) as error:
            why = "there is none" if device is None and audio.default.device[0] < 0 else error
            raise AudioError(
                "device", f"cannot open the microphone: {why}; `sayagain devices` lists them"
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Chunk]:
        last = time.monotonic()
        while not self._closed:
            try:
                at, overran, samples, heard_at = self._waiting.get(timeout=0.2)
            except queue.Empty:
                if not self._closed and time.monotonic() - last > _VANISHED_S:
                    raise AudioError(
                        "device", f"the microphone '{self.name}' has stopped; was it unplugged?"
                    ) from None
                continue
            lost_s = (at - self._read) / self.sample_rate or _BLOCK_S * overran
            self._read = at + len(samples)
            yield Chunk(samples, self.sample_rate, lost_s, heard_at)
            last = time.monotonic()

    def close(self) -> None:
        self._closed = True
        self._stream.close()

    def _arrived(self, samples: Floats, count: int, times: Any, status: Any) -> None:
        if self._waiting.full():
            with contextlib.suppress(queue.Empty):
                self._waiting.get_nowait()
        overran = status.input_overflow
        self._waiting.put_nowait((self._heard, overran, np.array(samples), time.monotonic()))
        self._heard += count


def _named(device: str | int | None) -> str | int | None:
    return int(device) if isinstance(device, str) and device.isdecimal() else device


def _portaudio() -> ModuleType:
    try:
        return importlib.import_module("sounddevice")
    except OSError as error:
        raise AudioError(
            "device", f"{error}; install it, for example with `apt install libportaudio2`"
        ) from error
