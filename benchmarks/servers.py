"""`sayagain serve`, as a process on loopback."""

import contextlib
import json
import socket
import subprocess
import sys
import time
import urllib.request


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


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
