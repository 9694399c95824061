"""Sound for a web page to hold."""

import base64
import io
from collections.abc import Iterable

import av

from sayagain.arrays import Floats
from sayagain.audio.resample import RATE_HZ


def base64_mp3(pieces: Iterable[Floats], bit_rate: int) -> str:
    """From (1, samples) pieces at 16 kHz. The rate is constant, so a browser seeks exactly."""
    with av.open(file := io.BytesIO(), "w", "mp3", options={"id3v2_version": "0"}) as container:
        stream = container.add_stream("mp3", RATE_HZ, {"compression_level": "7"}, layout="mono")
        stream.bit_rate = bit_rate
        for piece in pieces:
            frame = av.AudioFrame.from_ndarray(piece, "fltp", "mono")
            frame.sample_rate = RATE_HZ
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return base64.b64encode(file.getbuffer()).decode()
