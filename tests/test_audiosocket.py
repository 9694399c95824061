"""Calls through a stand-in for Asterisk."""

import asyncio
import json
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.error
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from benchmarks.asterisk import Server
from tests.conftest import EXAMPLES, run_cli, stream
from tests.live import started, until
from tests.test_keytones import narrow, tones

YES_NO = EXAMPLES / "yes-no.dialog.yaml"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(YES_NO, tmp_path_factory.mktemp("calls") / "calls.sqlite") as server:
        yield server


def spoken(text):
    return narrow(stream(text + "!" * (text == "yes")))  # Piper mumbles a bare "yes"


def together(server, *scripts, **options):
    """Each script is a call at the same time. Returns the calls' records."""

    async def one(script):
        async with server.call(**options) as call:
            await script(call)
            await call.until(lambda: False)
        return server.get(f"/calls/{call.id}")

    async def every():
        return await asyncio.gather(*map(one, scripts))

    return asyncio.run(every())


def answering(*texts):
    async def script(call):
        for text in texts:
            await call.prompted()
            await call.say(spoken(text))

    return script


def test_answers_retries_and_the_operator(server):
    scripts = [["yes"], ["nope"], ["what did you say", "no"], ["umbrella", "umbrella"], []]
    records = together(server, *(answering(*texts) for texts in scripts), hiss=0.001)
    assert [record["slots"].get("answer") for record in records] == ["yes", "no", "no", None, None]
    assert [record["outcome"] for record in records] == ["completed"] * 3 + ["operator"] * 2
    assert [turn["status"] for turn in records[4]["turns"]] == ["no_speech"] * 2
    assert server.get("/calls")["failures"]["question"]["ended operator"] == 2


def test_the_question_is_short_and_the_call_can_be_watched(server):
    async def script(call):
        await call.prompted()
        assert call.sounding_at - call.prompts[0] < 3
        assert server.get(f"/calls/{call.id.upper()}")["status"] == "active"
        await call.say(spoken("yes"))
        await call.until(lambda: len(call.prompts) > 1)
        assert server.get(f"/calls/{call.id}")["slots"] == {"answer": "yes"}
        call.transport.close()

    together(server, script)


@pytest.mark.parametrize("echo", [0, 0.3])
def test_barge_in_stops_the_prompt(tmp_path, write, echo):
    prompt = "Would you like to hear all about our many wonderful new offers on this fine day?"
    dialog = write(f"steps: {{answer: {{ask: '{prompt}', expect: yes_no}}}}")
    answer = spoken("yes")

    async def script(call):
        await call.until(lambda: call.prompts)
        await asyncio.sleep(1.2)
        await call.say(answer)
        await call.until(lambda: False)
        assert call.sounding_at - call.prompts[0] < 2.2

    with Server(dialog, tmp_path / "calls") as own:
        assert together(own, script, echo=echo)[0]["slots"] == {"answer": "yes"}


@pytest.mark.parametrize(
    "options", [{"echo": 1, "delay": 1}, {"echo": 0.2, "delay": 20, "hiss": 0.001}]
)
def test_the_prompts_echo_fires_nothing(server, options):
    async def script(call):
        await call.prompted()
        assert call.sounding_at - call.prompts[0] > 1.3
        await asyncio.sleep(1.5)
        await call.say(spoken("no"))

    (record,) = together(server, script, **options)
    assert [turn["heard"] for turn in record["turns"]] == ["no"]


@pytest.mark.parametrize("delay", [3, 30])
def test_a_speakerphone_does_not_answer_for_its_owner(tmp_path, write, delay):
    prompt = "Yes. That is all you need to say."
    dialog = write(f"steps: {{answer: {{ask: '{prompt}', expect: yes_no, timeout: 30}}}}")

    async def script(call):
        await asyncio.sleep(9)
        await call.say(spoken("no"))

    with Server(dialog, tmp_path / "calls") as own:
        (record,) = together(own, script, echo=0.5, delay=delay, room=20, hiss=0.001)
    assert [turn["heard"] for turn in record["turns"]] == ["no"]


def test_keys_count_once_however_they_come(tmp_path, write):
    dialog = write("steps: {n: {ask: [{tone: bong}, Dial], expect: {digits: {min: 2, max: 6}}}}")

    def keying(events, sound):
        async def script(call):
            await call.prompted()
            for key in "115#":
                call.press(key * events)
                await call.say(tones(key, 80) * sound)

        return script

    with Server(dialog, tmp_path / "calls") as own:
        records = together(own, keying(1, 0), keying(0, 1), keying(1, 1), echo=0.3)
    assert [record["slots"] for record in records] == [{"n": "115"}] * 3


def test_faults_harm_only_their_own_call(server):
    async def garbled(call):
        call.send(0x77, b"junk")
        call.send(0x10, b"odd")
        call.send(0x03, b"\xff\xfe")
        call.send(0x12, np.zeros(320, "<i2").tobytes())
        call.press("2")

    async def broken(call):
        call.transport.write(b"\x10\xff\xff\x00")
        call.transport.close()

    async def leaving(call):
        call.send(0x00)

    with socket.create_connection(("127.0.0.1", server.port)) as stranger:
        stranger.sendall(b"\x10\x00\x02ab")
        assert stranger.recv(9) == b"\0\0\0"
    together(server, broken, leaving)
    records = together(server, garbled, answering("yes"))
    assert [record["slots"] for record in records] == [{"answer": "no"}, {"answer": "yes"}]
    assert server.get("/health")["calls"] == 0


def test_http_is_for_this_machine(server):
    for path, headers, code in [
        ("/calls", {"Host": "evil.example"}, 403),
        ("/calls", {"Origin": "http://evil.example"}, 403),
        ("/calls/x", {}, 404),
    ]:
        with pytest.raises(urllib.error.HTTPError) as error:
            server.get(path, **headers)
        assert error.value.code == code


def test_the_limit_a_kill_and_a_webhook_that_comes_back(tmp_path):
    posts, file = [], tmp_path / "calls"

    class Handler(BaseHTTPRequestHandler):
        working = False

        def do_POST(self):
            record = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            posts.extend([record] * self.working)
            self.send_response(204 if self.working else 500)
            self.end_headers()

    async def two(own):
        async with own.call() as first, own.call() as second:
            await second.until(lambda: False)
            first.press("1")
            await first.until(lambda: False)
            own.process.kill()
        return first.id, second.frames

    with HTTPServer(("127.0.0.1", 0), Handler) as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        options = ["--max-calls", 1, "--webhook", f"http://127.0.0.1:{receiver.server_port}/"]
        with Server(YES_NO, file, *options) as own:
            call_id, refused_frames = asyncio.run(two(own))
        Handler.working = True
        with Server(YES_NO, file, *options) as own:
            assert until(lambda: posts) == [own.get(f"/calls/{call_id}")]
        receiver.shutdown()
    assert (refused_frames, posts[0]["slots"]) == (0, {"answer": "yes"})
    assert "1 call: 100% automated" in run_cli("calls", "--calls", file).stdout


def test_sigterm_lets_a_call_finish(tmp_path):
    with Server(YES_NO, tmp_path / "calls") as own:

        async def run():
            async with own.call() as call:
                await call.prompted()
                own.process.send_signal(signal.SIGTERM)
                await call.say(spoken("yes"))
                await call.until(lambda: False)
            return call.id

        call_id = asyncio.run(run())
        assert own.process.wait(10) == 0
    assert '"completed"' in run_cli("calls", call_id, "--calls", tmp_path / "calls").stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([EXAMPLES / "billing.dialog.yaml", "--audiosocket-port", 9], "AudioSocket cannot"),
        ([EXAMPLES / "billing.dialog.yaml", "--sip-port", 9], "--sip-proxy"),
        ([YES_NO, "--audiosocket-port", 9, "--host", "0.0.0.0"], "SAYAGAIN_TOKEN"),
    ],
)
def test_what_cannot_work_is_refused_at_the_start(options, words, tmp_path):
    assert words in run_cli("serve", "--calls", tmp_path / "calls", "--dialog", *options).stderr


def test_recorded_prompts_need_no_synthesiser():
    program = (
        "import sys, sayagain; sys.modules['piper'] = None\n"
        "from sayagain.dialog.speaker import Speaker\n"
        "Speaker(sayagain.Dialog(sys.argv[1]), 8000)"
    )
    recorded, other = (
        subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
        for path in (YES_NO, EXAMPLES / "directory.dialog.yaml")
    )
    assert (recorded.returncode, "has no recording" in other.stderr) == (0, True)


def test_the_directory_at_the_microphone(pulse):
    with started("dialog", EXAMPLES / "directory.dialog.yaml", "--json", env=pulse.env) as child:
        for prompt, wait_s, answer in (("Which", 5, "forecast"), ("another", 2.5, "nope")):
            child.err.next(prompt)
            time.sleep(wait_s)
            pulse.speak(stream(0.3, answer, 0.3))
        assert json.loads(child.out.next())["slots"]["topic"] == "weather"
