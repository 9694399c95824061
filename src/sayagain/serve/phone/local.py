"""A dialog through this machine's microphone and loudspeaker."""

import asyncio
from collections.abc import Callable

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import as_pcm
from sayagain.audio.devices import Microphone, play
from sayagain.audio.resample import RATE_HZ, Resampler
from sayagain.dialog.conversation import Conversation
from sayagain.dialog.requests import Bridge, Request
from sayagain.serve.phone.conductor import Conductor
from sayagain.serve.phone.leg import Leg
from sayagain.serve.phone.service import Service


class _Room(Leg):
    """A room's echo cannot be taken out, so nothing is heard while a prompt plays."""

    telephone = False
    rate_hz = RATE_HZ

    def play(self, samples: Floats) -> None:
        play(samples, wait=False)
        super().play(np.pad(samples, (0, RATE_HZ // 8)))

    def send(self, frame: bytes) -> None:
        pass

    def hang_up(self) -> None:
        self.lose()


async def converse(
    service: Service, talk: Conversation, microphone: Microphone, show: Callable[[Request], None]
) -> None:
    """The one person plays both parties."""
    loop, legs = asyncio.get_running_loop(), [_Room()]

    def listen() -> None:
        resampler = Resampler(microphone.sample_rate)
        for chunk in microphone:
            for piece in resampler.stream(chunk.samples.T):
                pcm = as_pcm(piece)
                for leg in legs:
                    loop.call_soon_threadsafe(leg.receive, pcm)

    async def dial(number: str) -> Leg:
        legs[1:] = [_Room()]
        return legs[-1]

    def on_request(request: Request) -> None:
        show(request)
        if isinstance(request, Bridge):
            legs[-1].lose()

    conductor = Conductor(service, talk, legs[0], dial)
    conductor.on_request = on_request
    listening = asyncio.create_task(asyncio.to_thread(listen))
    listening.add_done_callback(lambda _: legs[0].lose())
    try:
        await conductor.run()
    finally:
        microphone.close()
        service.detach(legs[0])
        await listening
