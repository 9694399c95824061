"""Wyoming, Home Assistant's names, and the behaviour of each of Vosk's clients."""

import asyncio
import json
import os
import socket
import threading

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect
from websockets.sync.server import serve
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.info import Describe, Info
from wyoming.intent import Intent, Recognize

from benchmarks.servers import Server, free_port
from sayagain.audio.resample import Resampler
from tests.conftest import COCKPIT, EXAMPLES, RATE, stream
from tests.live import until


def pcm(*parts, rate=8000):
    return (Resampler(RATE, rate).finish(stream(*parts)[None])[0] * 32767).astype("<i2").tobytes()


@pytest.fixture(scope="module")
def ports():
    ports = {"wyoming": free_port(), "vosk": free_port()}
    options = [item for name, port in ports.items() for item in (f"--{name}-port", port)]
    with Server(COCKPIT, EXAMPLES / "autopilot.yaml", *options):
        yield ports


def exchange(port, *messages):
    async def run():
        async with AsyncTcpClient("127.0.0.1", port) as client:
            for message in messages:
                await client.write_event(message.event())
            return await asyncio.wait_for(client.read_event(), 60)

    return asyncio.run(run())


def transcribed(port, text, **asked):
    data = pcm(0.3, text, 0.3, rate=RATE)
    chunks = (AudioChunk(RATE, 2, 1, data[at : at + 2048]) for at in range(0, len(data), 2048))
    messages = Transcribe(language="en", **asked), AudioStart(RATE, 2, 1), *chunks, AudioStop()
    return Transcript.from_event(exchange(port, *messages)).text


def test_wyoming_describes_transcribes_and_gives_intents(ports):
    port = ports["wyoming"]
    info = Info.from_event(exchange(port, Describe()))
    assert [(own.name, own.languages) for own in info.asr[0].models] == [
        ("cockpit", ["en"]),
        ("autopilot", ["en"]),
    ]
    assert [transcribed(port, text) for text in ("map north", "good morning")] == ["map north", ""]
    assert transcribed(port, "map north", name="autopilot") == ""
    assert exchange(port, AudioStop()).data["text"] == ""
    intent = Intent.from_event(exchange(port, Recognize("heading ninety")))
    assert (intent.name, intent.entities[0].value) == ("SetHeading", 90)
    assert exchange(port, Transcript("heading ninety")).data["name"] == "SetHeading"
    assert exchange(port, Recognize("good morning")).type == "not-recognized"


@pytest.mark.parametrize(
    "data",
    [
        b"junk\n",
        b"[]\n",
        b'{"type": "audio-chunk"}\n',
        b'{"type": "x", "payload_length": 9999999999}\n',
    ],
)
def test_wyoming_closes_on_nonsense(ports, data):
    with socket.create_connection(("127.0.0.1", ports["wyoming"]), 10) as client:
        client.sendall(data)
        assert client.recv(99) == b""


def test_home_assistants_exposed_names_are_followed(write):
    names, changed = {"light.a": "Reading Lamp", "lock.b": "Garden Gate"}, threading.Event()

    def home_assistant(peer):
        peer.send('{"type": "auth_required"}')
        assert json.loads(peer.recv())["access_token"] == "t"
        peer.send('{"type": "auth_ok"}')
        for asked in map(json.loads, peer):
            exposed = {key: {"conversation": key.startswith("light")} for key in names}
            result = {
                "homeassistant/expose_entity/list": {"exposed_entities": exposed},
                "get_states": [
                    {"entity_id": k, "attributes": {"friendly_name": v}} for k, v in names.items()
                ],
                "config/entity_registry/get_entries": {"light.a": {"aliases": ["Book Light"]}},
                "config/area_registry/list": [{"name": "Kitchen", "aliases": []}],
            }.get(asked["type"], [])
            peer.send(
                json.dumps({"id": asked["id"], "type": "result", "success": True, "result": result})
            )
            if (
                asked["type"] == "config/floor_registry/list"
                and "light.c" not in names
                and changed.wait(100)
            ):
                names["light.c"] = "Purple Lantern"
                peer.send('{"id": 1, "type": "event"}')

    own = write(
        'intents: {Party: {data: [{sentences: ["start the party in <area>"]}]}}',
        "custom_sentences/en/a.yaml",
    )
    port, env = free_port(), os.environ | {"SAYAGAIN_HOME_ASSISTANT_TOKEN": "t"}
    with serve(home_assistant, "127.0.0.1", 0) as stand_in:
        threading.Thread(target=stand_in.serve_forever, daemon=True).start()
        options = [
            "--stock",
            "en",
            "--home-assistant",
            f"http://127.0.0.1:{stand_in.socket.getsockname()[1]}",
        ]
        with Server(own.parent, "--wyoming-port", port, *options, env=env) as server:
            until(lambda: server.get("/grammars")[0]["lists"])
            said = [
                "turn on the book light",
                "start the party in the kitchen",
                "unlock the garden gate",
                "turn off the lights",
            ]
            assert [transcribed(port, text) for text in said] == [
                "turn on the Book Light",
                "start the party in the Kitchen",
                "",
                "turn off the lights",
            ]
            changed.set()
            until(
                lambda: transcribed(port, "turn off the purple lantern").endswith("Purple Lantern")
            )


def vosk(ports, path="", **options):
    return connect(f"ws://127.0.0.1:{ports['vosk']}/{path}", proxy=None, **options)


def streamed(client, data, size=3200):
    """One answer for each frame."""
    replies = []
    for at in range(0, len(data), size):
        client.send(data[at : at + size])
        replies.append(client.recv(20))
    return replies


def finals(replies):
    return [json.loads(reply) for reply in replies if '"partial"' not in reply]


def test_asterisk_sends_no_config_and_must_never_get_a_guess(ports):
    with vosk(ports, subprotocols=["ws"]) as client:
        assert client.subprotocol == "ws"
        replies = streamed(client, pcm(1, "map north", 2, "good morning", 2, "terrain on", 1))
        client.send('{"eof" : 1}')
    assert [final["text"] for final in finals(replies)] == ["map north", "", "terrain on"]
    assert {json.loads(reply).get("partial", "") for reply in replies} == {""}
    with vosk(ports, "?unknown=[unk]") as client:
        assert finals(streamed(client, pcm(1, "good morning", 2)))[0]["text"] == "[unk]"


def test_freeswitch_pings_closes_abruptly_and_gets_the_intent(ports):
    with vosk(ports, "autopilot") as client:
        assert client.ping().wait(5)
        (final,) = finals(streamed(client, pcm(1, "heading two seven zero", 1)))
        client.socket.shutdown(socket.SHUT_RDWR)
    assert (final["intent"], final["slots"]) == ("Heading", {"heading": 270})
    assert [word["word"] for word in final["result"]] == final["text"].split()
    assert final["result"][0]["start"] == pytest.approx(1, abs=0.2)


def test_jigasi_sends_a_float_rate_and_eof(ports):
    with vosk(ports) as client:
        client.send(
            '{"config": {"sample_rate": 48000.0, "model": "/no/such", "max_alternatives": 2}}'
        )
        streamed(client, pcm(0.5, "map north", rate=48_000), 9601)
        client.send('{"eof" : 1}')
        final = json.loads(client.recv(20))
        assert final["text"] == final["alternatives"][0]["text"] == "map north"
        with pytest.raises(ConnectionClosed):
            client.recv(5)


def test_a_phrase_list_is_the_grammar_and_reset_keeps_the_socket(ports):
    with vosk(ports) as client:
        client.send(
            json.dumps({"config": {"phrase_list": ["one two three four", "partial", "[unk]"]}})
        )
        texts = []
        for text in ("three one four", "partial", "good morning everybody"):
            streamed(client, pcm(0.5, text))
            client.send('{"reset" : 1}')
            texts += [final["text"] for final in finals([client.recv(20)])]
    assert texts == ["three one four", "partial", "[unk]"]


def test_a_web_page_cannot_use_the_vosk_port(ports):
    with pytest.raises(InvalidStatus, match="403"):
        vosk(ports, origin="https://evil.example")
