"""`listen --actions`, against a real X server, HTTP server and MQTT broker."""

import ctypes
import json
import os
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import paho.mqtt.client as mqtt
import pytest
from Xlib import X, display

from sayagain import ActionError, load_grammar
from sayagain.actions.buttons import button
from sayagain.actions.plan import read_plan
from tests.conftest import COCKPIT, run_cli, stream, wav
from tests.live import running, started, until


@pytest.fixture
def act(write):
    """Runs some actions on a heading, talk, and "terrain on"."""
    file = write(wav(stream(1, "heading two seven zero", 2, "good morning", 2, "terrain on")), "a")

    def act(actions, *options, grammar=COCKPIT, **run):
        path = write(json.dumps(actions))
        return run_cli("listen", grammar, "--input", file, "--actions", path, *options, **run)

    return act


def test_a_program_gets_its_arguments_with_no_shell(act, write, tmp_path):
    grammar = write(
        'intents: {ChartLayer: {data: [{sentences: ["terrain {layer}"]}]}}\n'
        'lists: {layer: {values: [{in: on, out: "$(touch x); {text}"}]}}'
    )
    program = [sys.executable, "-c", "import sys; open('ran', 'a').write(sys.argv[1])", "{layer}"]
    assert "Would run" in act({"ChartLayer": {"run": program}}, "--dry-run", grammar=grammar).stderr
    assert not (tmp_path / "ran").exists()
    act({"ChartLayer": {"run": program}}, grammar=grammar)
    assert until(lambda: (tmp_path / "ran").read_text()) == "$(touch x); {text}"


def test_a_webhook_gets_the_result_and_a_failure_is_reported(act):
    posts = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            posts.append((self.path, self.headers["X-Key"], body["slots"]))
            self.send_response(500 if "Set" in self.path else 204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{{intent}}"
        done = act({"*": {"webhook": url, "headers": {"X-Key": "k"}}})
        server.shutdown()
    assert posts == [
        ("/SetHeading", "k", {"heading": 270}),
        ("/ChartLayer", "k", {"layer": "terrain", "switch": "on"}),
    ]
    assert "Could not post" in done.stderr


def test_mqtt(act, write):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = write(f"listener {port} 127.0.0.1\nallow_anonymous true\n", "mosquitto.conf")
    client, messages, ready = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2), [], threading.Event()
    client.on_message = lambda *given: messages.append((given[2].topic, given[2].payload))
    client.on_connect = lambda *_: client.subscribe("#")
    client.on_subscribe = lambda *_: ready.set()
    with running("mosquitto", "-c", settings, stderr=subprocess.DEVNULL):
        client.connect_async("127.0.0.1", port)
        client.loop_start()
        until(ready.is_set)
        act(
            {
                "ChartLayer": {
                    "mqtt": f"mqtt://127.0.0.1:{port}/plane/{{intent}}",
                    "payload": "{switch}",
                }
            }
        )
        assert until(lambda: messages) == [("plane/ChartLayer", b"on")]
    client.loop_stop()


def test_keys_are_pressed_by_their_codes(act, screen):
    server = display.Display(screen)
    server.screen().root.change_attributes(event_mask=X.KeyPressMask | X.KeyReleaseMask)
    server.sync()
    layer = [
        {"when": {"switch": way}, "keys": keys} for way, keys in [("off", "u"), ("on", "ctrl+g")]
    ]
    act(
        {"SetHeading": {"keys": "{heading}"}, "ChartLayer": layer},
        env=os.environ | {"DISPLAY": screen},
    )
    server.sync()
    events = [server.next_event() for _ in range(server.pending_events())]
    pressed, released = (
        [event.detail - 8 for event in events if event.type == kind]
        for kind in (X.KeyPress, X.KeyRelease)
    )
    assert (pressed, released) == ([3, 8, 11, 29, 34], [3, 8, 11, 34, 29])


def test_a_global_key_is_the_talk_switch(pulse, screen):
    env = pulse.env | {"DISPLAY": screen}
    with started("listen", COCKPIT, "--json", "--push-to-talk", "f9", env=env) as child:
        child.err.next("Listening to")
        pulse.speak(stream(1, "map north", 1.5))
        subprocess.run(["xdotool", "keydown", "F9"], env=env, check=True)
        pulse.speak(stream(0.2, "terrain on"))
        subprocess.run(["xdotool", "keyup", "F9"], env=env, check=True)
        assert json.loads(child.out.next())["text"] == "terrain on"


def test_a_joystick_button_is_the_talk_switch(monkeypatch):
    monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
    import pygame

    (library,) = Path(pygame.__file__).parents[1].glob("pygame_ce.libs/libSDL2-*")
    sdl = ctypes.CDLL(str(library))
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
    pygame.joystick.init()
    number = sdl.SDL_JoystickAttachVirtual(0, 0, 4, 0)
    stick, seen = ctypes.c_void_p(sdl.SDL_JoystickOpen(number)), []
    with button(f"button:{number + 1}:3") as held:
        for index, down in ((0, 1), (2, 1), (2, 0)):
            sdl.SDL_JoystickSetVirtualButton(stick, index, down)
            time.sleep(0.01)
            seen.append(held())
        sdl.SDL_JoystickDetachVirtual(number)
        with pytest.raises(ActionError, match="unplugged"):
            held()
    assert seen == [False, True, False]


@pytest.mark.parametrize(
    ("actions", "words"),
    [
        ("Gaer: {keys: g}", "no intent 'Gaer'.*Gear"),
        ("Gear: {keys: ctl+g}", "no key 'ctl'"),
        ("Gear: {keys: g, run: [x]}", "just one of"),
        ("Gear: {keys: '{postion}'}", "no value 'postion'"),
        ("Gear: {run: echo hello}", "list it and each argument apart"),
        ("Gear: {webhook: 'file:///x'}", "must start with http"),
        ("Gear: {mqtt: 'mqtt://localhost'}", "add the topic"),
        ("", "actions.yaml"),
    ],
)
def test_faults_are_found_before_anyone_speaks(write, actions, words):
    with pytest.raises(ActionError, match=words):
        read_plan(write(actions, "actions.yaml"), [load_grammar(COCKPIT)])
