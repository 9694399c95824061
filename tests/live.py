"""Real servers for the tests to talk to, each private to the test run."""

import contextlib
import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
import time

import pytest

from tests.conftest import wav

# A run in the background ignores Ctrl-C, and its children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


@contextlib.contextmanager
def running(*command, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    with subprocess.Popen(list(map(str, command)), **options) as child:
        try:
            yield child
        finally:
            child.kill()


class Lines:
    """Of a child's pipe, as they come."""

    def __init__(self, pipe):
        self._lines = queue.SimpleQueue()
        threading.Thread(target=lambda: [self._lines.put(x) for x in pipe], daemon=True).start()

    def next(self, containing=""):
        while containing not in (line := self._lines.get(timeout=60).decode()):
            assert "Traceback" not in line
        return line


@contextlib.contextmanager
def started(*arguments, env=None):
    """The command line, with `out` and `err` to read and `stdin` to write."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with running(sys.executable, "-m", "sayagain", *arguments, env=env, **pipes) as child:
        child.out, child.err = Lines(child.stdout), Lines(child.stderr)
        yield child


class Pulse:
    """A PulseAudio server whose microphone hears what is `spoken`."""

    def __init__(self, server, env):
        self.server, self.env = server, env

    def speak(self, samples):
        subprocess.run(["paplay", "-d", "room"], input=wav(samples), env=self.env, check=True)


@pytest.fixture
def pulse(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pulse")
    (folder / "alsa.conf").write_text("pcm.default { type pulse }\nctl.default { type pulse }\n")
    env = os.environ | {
        "PULSE_SERVER": f"unix:{folder}/socket",
        "PULSE_SOURCE": "room.monitor",
        "PULSE_SINK": "speaker",
        "ALSA_CONFIG_PATH": str(folder / "alsa.conf"),
    }
    modules = [
        f"module-native-protocol-unix socket={folder}/socket auth-anonymous=1",
        *(f"module-null-sink sink_name={name} norewinds=1" for name in ("room", "speaker")),
    ]
    command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={m}" for m in modules)]
    own = env | {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
    with running(*command, env=own, stderr=subprocess.DEVNULL) as server:
        listing = ["pactl", "list", "short", "sinks"]
        until(lambda: b"speaker" in subprocess.run(listing, env=env, capture_output=True).stdout)
        yield Pulse(server, env)


@pytest.fixture
def screen():
    """The name of a new X display."""
    with running("Xvfb", "-displayfd", 1, "-nolisten", "tcp", stdout=subprocess.PIPE) as server:
        yield f":{server.stdout.readline().decode().strip()}"


@contextlib.contextmanager
def chromium():
    """Gives what opens a page in Debian's Chromium, with some flags."""
    from playwright.sync_api import sync_playwright

    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield lambda *flags: playwright.chromium.launch(executable_path=path, args=flags).new_page()


@pytest.fixture
def page():
    with chromium() as launch:
        yield launch()
