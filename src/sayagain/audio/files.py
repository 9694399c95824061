"""Reads recordings with PyAV. The format is told from the content, never from the name."""

import io
import math
import os
import re
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import Any, BinaryIO, cast

import av
import numpy as np
from numpy.typing import ArrayLike

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip, as_floats
from sayagain.audio.resample import MAX_CHANNELS, RATE_HZ, Resampler, check_length
from sayagain.errors import AudioError, OptionError

MAX_BYTES = 512 * 2**20

_OPTIONS = {
    # Only formats that hold their own sound: a playlist could open other files, or the network.
    "format_whitelist": "wav,w64,flac,mp3,ogg,mov,matroska,aac,aiff,au,caf,amr,asf",
    # Or FFmpeg searches 16-bit WAV for hidden surround streams, at a third of a word's cost.
    "max_probe_packets": "1",
}
_SUFFIX = re.compile(
    r"\.(wave?|w64|flac|mp[34]|og[ag]|opus|m4a|mov|3gp|webm|mk[av]|aac|aif[cf]?|au|caf|amr|wma)"
)
_SAMPLE_TYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}

AudioFile = str | os.PathLike[str] | bytes | BinaryIO
"""A path, the bytes of a file, or a file opened for reading bytes."""
OnDamage = Callable[[], None]
"""Told of each part that cannot be decoded, which then becomes silence and is no error."""


def read_audio(source: AudioFile, most_samples: float = math.inf) -> Clip:
    """Decode a whole recording. Raises `AudioError`, with a stable `code`, if it cannot."""
    data = _read_bytes(source)
    if not data:
        raise AudioError("empty", "the file is empty")
    if len(data) > MAX_BYTES:
        raise AudioError("unsupported", f"the file is larger than {MAX_BYTES >> 20} MB")
    if data.startswith(b"RIFX"):
        raise AudioError("unsupported", "big-endian WAV (RIFX) is not supported; save it as WAV")
    resampler, duration_s = None, 0.0
    for piece, rate_hz in decode(io.BytesIO(data)):
        resampler = resampler or Resampler(rate_hz)
        duration_s += piece.shape[1] / rate_hz
        check_length(duration_s)
        if duration_s * len(piece) * max(RATE_HZ, rate_hz / 3) > most_samples:
            raise AudioError("unsupported", "it has too many channels for its length; send less")
        resampler.add(piece)
    if resampler is None:
        raise AudioError("empty", "the file has no samples")
    return Clip(resampler.finish())


def as_clip(audio: AudioFile | ArrayLike | Clip, sample_rate: float | None) -> Clip:
    """From a recording in any of the forms that callers give."""
    if isinstance(audio, Clip):
        return audio
    if isinstance(audio, str | os.PathLike | bytes) or hasattr(audio, "read"):
        if sample_rate is not None:
            raise OptionError(
                "sample_rate is only for arrays; for raw samples pass numpy.frombuffer(data, '<i2')"
            )
        return read_audio(cast(AudioFile, audio))
    if sample_rate is None:
        raise OptionError("an array needs its rate: pass sample_rate=, in hertz")
    return Clip.from_array(audio, sample_rate)


def named_as_audio(path: PurePath) -> bool:
    """For telling recordings from the other files beside them."""
    return bool(_SUFFIX.fullmatch(path.suffix.lower()))


def _read_bytes(source: AudioFile) -> bytes:
    try:
        if isinstance(source, bytes):
            return source
        if isinstance(source, str | os.PathLike):
            with open(source, "rb") as file:
                return _read_bytes(file)
        pieces: list[bytes] = []
        size = 0
        while size <= MAX_BYTES and (piece := source.read(2**18)):
            pieces.append(piece)
            size += len(piece)
        return b"".join(pieces)
    except OSError as error:
        raise read_error(error) from error


def read_error(error: OSError) -> AudioError:
    code = "not_found" if isinstance(error, FileNotFoundError) else "unreadable"
    return AudioError(code, f"cannot read the file: {error.strerror or error}")


def decode(file: Any, on_damage: OnDamage | None = None) -> Iterator[tuple[Floats, int]]:
    """Each frame as (channels, samples), with its rate. `file` needs only a `read`."""
    kind = "not audio in a known format, or is damaged"
    try:
        for frame in _frames(file, on_damage):
            kind = "damaged"
            yield frame
    except av.FFmpegError as error:
        raise AudioError("unreadable", f"the file is {kind} ({error.strerror})") from error


def _frames(file: Any, on_damage: OnDamage | None) -> Iterator[tuple[Floats, int]]:
    with av.open(file, "r", options=_OPTIONS, metadata_errors="ignore") as container:
        if not container.streams.audio:
            raise AudioError("unreadable", "the file has no audio track")
        form, padded = None, False
        for packet in container.demux(container.streams.audio[0]):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                if form and on_damage:
                    on_damage()
                    lost_s = min((packet.duration or 0) * (packet.time_base or 0), 1)
                    yield np.zeros((form[0], 1 + int(lost_s * form[1])), np.float32), form[1]
                elif not (padded := bool(form) and not any(bytes(packet))):
                    raise
                continue
            for frame in frames:
                if padded:  # zeros are harmless only at the end
                    raise AudioError("unreadable", "the file is damaged")
                channels = frame.layout.nb_channels
                form = form or (channels, frame.sample_rate)
                if form != (channels, frame.sample_rate):
                    raise AudioError("unsupported", "the rate or channel count changes in mid-file")
                if channels > MAX_CHANNELS:
                    raise AudioError("unsupported", f"it has more than {MAX_CHANNELS} channels")
                if frame.samples:
                    yield as_floats(_samples(frame, channels)), frame.sample_rate


def _samples(frame: av.AudioFrame, channels: int) -> np.ndarray:
    if frame.format.is_planar and channels > 1:
        # PyAV cannot list the planes of eight or more channels, so interleave them first.
        (frame,) = av.AudioResampler(frame.format.packed, threads=1).resample(frame)
    kind = _SAMPLE_TYPES[frame.format.packed.name]
    plane = cast(bytes, frame.planes[0])
    samples = np.frombuffer(plane, kind, frame.samples * channels).reshape(-1, channels).T
    return samples / 2.0**63 if kind == "i8" else samples
