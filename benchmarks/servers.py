"""`sayagain serve`, as a process on loopback."""

import contextlib
import itertools
import json
import random
import socket
import subprocess
import sys
import time
import urllib.request

_PORTS = iter(random.SystemRandom().sample(range(10_000, 32_000, 2), 11_000))


def free_port():
    """Free for TCP and UDP, and so is the next one, which baresip takes as well.

    It is below the ports that the system hands out, so no connection takes it in the meantime.
    """
    kinds = socket.SOCK_STREAM, socket.SOCK_DGRAM
    for port in _PORTS:
        with contextlib.suppress(OSError):
            for number, kind in itertools.product((port, port + 1), kinds):
                with socket.socket(type=kind) as probe:
                    probe.bind(("127.0.0.1", number))
            return port
    raise OSError("no port is free")


class Server:
    def __init__(self, *arguments, **popen):
        self.http = free_port()
        self.url = f"http://127.0.0.1:{self.http}"
        command = [sys.executable, "-m", "sayagain", "serve", "--port", self.http, *arguments]
        self.process = subprocess.Popen(list(map(str, command)), **popen)
        while self.process.poll() is None:
            with contextlib.suppress(OSError):
                self.get("/health")
                return
            time.sleep(0.1)
        raise RuntimeError("the server did not start")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self.process.kill()
        self.process.wait()

    def get(self, path, **headers):
        request = urllib.request.Request(self.url + path, headers=headers)
        with urllib.request.urlopen(request, timeout=10) as response:
            return json.load(response)
