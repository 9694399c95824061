"""One clip through each of the server's protocols, by clients that share no code with it."""

import asyncio
import json

import aiohttp
from wyoming.asr import Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient

_HEADER, _FRAME = 44, 3200


def _frames(wav):
    return (wav[at : at + _FRAME] for at in range(_HEADER, len(wav), _FRAME))


async def http(session: aiohttp.ClientSession, port, wav):
    async with session.post(f"http://127.0.0.1:{port}/recognize", data=wav) as response:
        return await response.json()


async def websocket(session, port, wav):
    """The accepted result, or else the last."""
    async with session.ws_connect(f"ws://127.0.0.1:{port}/listen?partials=false") as socket:
        for frame in _frames(wav):
            await socket.send_bytes(frame)
        await socket.send_json({"type": "finish"})
        results = []
        while (event := await socket.receive_json())["type"] != "done":
            results += [event] * (event["type"] == "result")
    return _chosen(results)


async def vosk(session, port, wav):
    async with session.ws_connect(f"ws://127.0.0.1:{port}") as socket:
        await socket.send_json({"config": {"sample_rate": 16_000}})
        replies = []
        for frame in _frames(wav):
            await socket.send_bytes(frame)
            replies.append(await socket.receive_json())
        await socket.send_str(json.dumps({"eof": 1}))
        replies.append(await socket.receive_json())
    return _chosen([reply for reply in replies if "text" in reply])


async def wyoming(session, port, wav):
    form = 16_000, 2, 1
    chunks = (AudioChunk(*form, frame) for frame in _frames(wav))
    async with AsyncTcpClient("127.0.0.1", port) as client:
        for message in (AudioStart(*form), *chunks, AudioStop()):
            await client.write_event(message.event())
        return {"text": Transcript.from_event(await client.read_event()).text}


def _chosen(results):
    return max(results, key=lambda result: bool(result["text"]), default={"text": ""})


def through(protocol, port, clips, clients=1):
    """Each clip's answer, from some clients at once."""

    async def run():
        turns = asyncio.Semaphore(clients)
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:

            async def one(clip):
                async with turns:
                    return await protocol(session, port, clip)

            return await asyncio.gather(*map(one, clips))

    return asyncio.run(run())
