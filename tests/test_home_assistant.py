"""Against Home Assistant Core itself, if its `hass` is on the path. It needs a newer Python."""

import contextlib
import json
import os

import httpx
from websockets.sync.client import connect

from benchmarks.servers import Server, free_port
from tests.conftest import stream
from tests.live import running, until

CONFIGURATION = """
homeassistant: {{name: Test, language: en, time_zone: UTC}}
http: {{server_host: 127.0.0.1, server_port: {port}}}
wyoming:
input_boolean: {{lamp: {{name: Reading Lamp}}}}
"""
SOUND = "format=wav; codec=pcm; sample_rate=16000; bit_rate=16; channel=1; language=en"


def token_of_a_new_owner(client):
    own = {"client_id": str(client.base_url)}
    owner = own | dict.fromkeys(("name", "username", "password"), "owner") | {"language": "en"}

    def code():
        with contextlib.suppress(httpx.HTTPError):
            return client.post("/api/onboarding/users", json=owner).raise_for_status().json()

    grant = own | {"grant_type": "authorization_code", "code": until(code, 900)["auth_code"]}
    return client.post("/auth/token", data=grant).json()["access_token"]


def expose(port, token, entity):
    with connect(f"ws://127.0.0.1:{port}/api/websocket", proxy=None) as socket:
        exposed = {"assistants": ["conversation"], "entity_ids": [entity], "should_expose": True}
        for message in (
            {"type": "auth", "access_token": token},
            {"id": 1, "type": "homeassistant/expose_entity", **exposed},
        ):
            socket.recv()
            socket.send(json.dumps(message))
        assert json.loads(socket.recv())["success"]


def test_a_spoken_command_turns_on_a_lamp(write):
    port, wyoming = free_port(), free_port()
    folder = write(CONFIGURATION.format(port=port), "hass/configuration.yaml").parent
    url, lamp = f"http://127.0.0.1:{port}", "/api/states/input_boolean.lamp"
    with (
        running("hass", "-c", folder),
        httpx.Client(base_url=url, trust_env=False, timeout=300) as client,
    ):
        token = token_of_a_new_owner(client)
        client.headers["Authorization"] = f"Bearer {token}"
        until(lambda: client.get(lamp).is_success, 300)
        expose(port, token, "input_boolean.lamp")
        options = "--stock", "en", "--wyoming-port", wyoming, "--home-assistant", url
        with Server(*options, env=os.environ | {"SAYAGAIN_HOME_ASSISTANT_TOKEN": token}) as server:
            until(lambda: server.get("/grammars")[0]["lists"].get("name"))
            flows = "/api/config/config_entries/flow"
            flow = client.post(flows, json={"handler": "wyoming"}).json()["flow_id"]
            client.post(f"{flows}/{flow}", json={"host": "127.0.0.1", "port": wyoming})
            until(lambda: client.get("/api/states/conversation.sayagain").is_success)

            sound = (stream(0.3, "turn on the reading lamp", 0.3) * 32767).astype("<i2").tobytes()
            heard = client.post(
                "/api/stt/stt.sayagain", content=sound, headers={"X-Speech-Content": SOUND}
            ).json()["text"]
            assert heard == "turn on the Reading Lamp"
            for agent, text, state in (
                ("home_assistant", heard, "on"),
                ("sayagain", "turn off the reading lamp", "off"),
            ):
                said = {"text": text, "language": "en", "agent_id": f"conversation.{agent}"}
                client.post("/api/conversation/process", json=said)
                assert client.get(lamp).json()["state"] == state
