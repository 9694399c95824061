"""The server's HTTP and WebSocket interfaces, through real clients."""

import io
import json
import os
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import numpy as np
import pytest
import soundfile
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks.servers import Server
from sayagain.serve.catalog import Catalog
from tests.conftest import COCKPIT, CODES, HEADING, run_cli, say, stream, takes_of, wav
from tests.live import until

CALL = 'intents: {Call: {data: [{sentences: ["call {name}"]}]}}\nlists: {name: {values: [peter]}}'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(COCKPIT, "--profiles", tmp_path_factory.mktemp("profiles")) as server:
        yield server


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client:
        yield client


def heard(client, text, **params):
    return client.post("/recognize", content=wav(say(text)), params=params).json()


def socket_to(server, path, **options):
    return connect(f"ws://127.0.0.1:{server.http}{path}", proxy=None, **options)


def test_a_body_and_a_form_give_the_command_lines_result(client):
    expected = json.loads(run_cli("recognize", COCKPIT, HEADING, "--json").stdout)
    as_body = client.post("/recognize", content=HEADING.read_bytes()).json()
    as_form = client.post("/recognize", files={"audio": ("a.wav", HEADING.read_bytes())}).json()
    assert (as_body, as_form) == (expected | {"file": None}, expected | {"file": "a.wav"})
    assert heard(client, "good morning")["status"] == "rejected"
    assert heard(client, "good morning", threshold=0)["status"] == "accepted"
    assert client.post("/parse", json={"text": "gear up"}).json()["slots"] == {"position": "up"}
    assert (
        'sayagain_results_total{protocol="http",status="accepted"}' in client.get("/metrics").text
    )


def test_bad_requests_are_named(client):
    soundfile.write(bomb := io.BytesIO(), np.zeros((16_000 * 100, 8), "i2"), 16_000, format="FLAC")
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{HEADING}\n#EXT-X-ENDLIST\n".encode()
    for body, params, status, words in [
        (b"junk", {}, 400, "not audio"),
        (playlist, {}, 400, "not audio"),
        (bomb.getvalue(), {}, 400, "too many channels"),
        (HEADING.read_bytes(), {"grammar": "cokpit"}, 404, "cockpit"),
        (HEADING.read_bytes(), {"profile": "../x"}, 400, "letters"),
        (HEADING.read_bytes(), {"state": "x"}, 400, "no state"),
        (HEADING.read_bytes(), {"treshold": 1}, 422, "treshold"),
        (bytes(33 * 2**20), {}, 413, "32 MB"),
    ]:
        response = client.post("/recognize", content=body, params=params)
        assert (response.status_code, words in response.json()["detail"]) == (status, True)


def test_grammars_and_lists(client):
    assert client.put("/grammars/phone", content=CALL).json()["samples"] == ["call peter"]
    assert (
        client.put("/grammars/phone", content=CALL + "\ncolour: 1")
        .json()["detail"]
        .startswith("line 3")
    )
    assert client.put("/grammars/phone/lists/name", json=[{"in": "Susan", "out": 7}]).is_success
    assert not client.put("/grammars/phone/lists/name", json=[{"out": 1}]).is_success
    assert heard(client, "call Susan", grammar="phone")["slots"] == {"name": 7}
    client.delete("/grammars/phone/lists/name")
    assert heard(client, "call Peter", grammar="phone")["slots"] == {"name": "peter"}
    importing = f"#ABNF 1.0;\nlanguage en;\nroot $a;\n$a = $<{COCKPIT}>;"
    assert "outside" in client.put("/grammars/x", content=importing).json()["detail"]
    assert [client.delete(f"/grammars/{name}").status_code for name in ("phone", "cockpit")] == [
        204,
        400,
    ]


def test_an_edit_on_disk_is_followed_unless_it_is_faulty(write):
    path = write(CALL)
    with Server(path) as own, httpx.Client(base_url=own.url, trust_env=False) as client:
        path.write_text(CALL.replace("peter", "susan"))
        until(lambda: heard(client, "call Susan")["text"])
        path.write_text("intents: [")
        assert "not valid YAML" in until(lambda: client.get("/grammars").json()[0]["fault"])
        assert heard(client, "call Susan")["text"] == "call susan"


def test_enrolment_and_feedback(client):
    client.put("/grammars/codes", content="\n".join(CODES))
    for label, spoken in CODES.items():
        for take in takes_of(spoken):
            client.post("/profiles/ann/takes", params={"text": label}, content=wav(take))
    silent = client.post("/profiles/bob/takes", params={"text": "a"}, content=wav(np.zeros(9000)))
    assert (silent.status_code, client.get("/profiles").json()) == (400, ["ann"])
    assert heard(client, "tomato", grammar="codes", profile="ann")["text"] == "anna"
    taught = client.post(
        "/profiles/ann/feedback", params={"text": "anna"}, content=wav(say("tomato"))
    )
    assert client.post("/profiles/ann/undo").json() == taught.json()
    assert client.get("/profiles/ann/takes/1").content.startswith(b"RIFF")
    assert client.post("/profiles/ann/test").json()["first_choice"] == 12
    client.delete("/profiles/ann/takes/1")
    assert client.get("/profiles/ann").json()["words"]["anna"] == 2


def test_a_websocket_gives_the_listeners_events(server, write):
    audio = (stream(1, "set heading two seven zero", 2, "good morning", 0.1) * 32767).astype("<i2")
    listed = run_cli("listen", COCKPIT, "--input", write(wav(audio), "a.wav"), "--json").stdout
    with socket_to(server, "/listen") as socket:
        for at in range(0, len(data := audio.tobytes()), 999):
            socket.send(data[at : at + 999])
        socket.send('{"type": "finish"}')
        events = [json.loads(message) for message in iter(socket.recv, '{"type":"done"}')]
        socket.send('{"type": "change", "state": "x"}')
        assert "no state" in json.loads(socket.recv())["detail"]
    assert {event["type"] for event in events} == {"ready", "speech", "partial", "result"}
    expected = [json.loads(line) | {"file": None, "type": "result"} for line in listed.splitlines()]
    assert [event for event in events if event["type"] == "result"] == expected


def test_a_stream_keeps_to_its_intents_when_a_list_changes(server, client):
    other = CALL.replace("{Call:", '{Stop: {data: [{sentences: ["stop the engine"]}]}, Call:')
    client.put("/grammars/narrowed", content=other).raise_for_status()
    with socket_to(server, "/listen?grammar=narrowed&intent=Call&partials=false") as socket:
        socket.recv()
        client.put("/grammars/narrowed/lists/name", json=["mary"]).raise_for_status()
        socket.send((stream(0.5, "stop the engine", 0.1) * 32767).astype("<i2").tobytes())
        socket.send('{"type": "finish"}')
        events = [json.loads(message) for message in iter(socket.recv, '{"type":"done"}')]
    client.delete("/grammars/narrowed")
    assert [event["status"] for event in events if event["type"] == "result"] == ["rejected"]


def test_a_grammar_named_by_a_relative_path_is_loaded_once(write, monkeypatch, caplog):
    monkeypatch.chdir(write(CALL, "call.yaml").parent)
    options = {"model": None, "stock": None, "threshold": None, "effort": "fast"}
    with closing(Catalog([Path("call.yaml")], **options)) as catalog, caplog.at_level("INFO"):
        catalog.get("call")
    assert "reloaded" not in caplog.text


def test_another_web_site_cannot_use_it(server, client):
    for headers in (
        {"Origin": "http://evil.example"},
        {"Origin": "null"},
        {"Host": "evil.example"},
    ):
        assert client.post("/recognize", content=b"x", headers=headers).status_code == 403
    with pytest.raises(InvalidStatus, match="403"):
        socket_to(server, "/listen", origin="http://evil.example")


def test_a_token_is_needed_once_it_is_set():
    with Server(env=os.environ | {"SAYAGAIN_TOKEN": "t0ken"}) as own:
        assert httpx.get(f"{own.url}/grammars", trust_env=False).status_code == 401
        assert own.get("/grammars", Authorization="Bearer t0ken")[0]["name"] == "cockpit"
        with pytest.raises(InvalidStatus, match="401"):
            socket_to(own, "/listen?token=wrong")
        with socket_to(own, "/listen?token=t0ken") as socket:
            assert "ready" in socket.recv()


def test_past_its_limit_it_refuses_at_once_and_recovers(server, client):
    head = b"POST /recognize HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"
    stalled = [socket.create_connection(("127.0.0.1", server.http)) for _ in range(140)]
    for own in stalled:
        own.sendall(head)
    assert until(lambda: client.post("/recognize", content=b"x").status_code == 503)
    assert client.get("/health").is_success
    for own in stalled:
        own.close()
    until(lambda: client.post("/recognize", content=HEADING.read_bytes()).is_success)
    with ThreadPoolExecutor(16) as pool:
        texts = set(
            pool.map(
                lambda _: client.post("/recognize", content=HEADING.read_bytes()).json()["text"],
                range(32),
            )
        )
    assert texts == {"heading two seven zero"}


def test_the_docs_need_no_internet(client):
    links = re.findall(r'(?:src|href)="([^"]+)"', client.get("/docs").text)
    assert links
    assert all(link.startswith("/") and client.get(link).is_success for link in links)


def test_generated_requests_never_fail_the_server(tmp_path):
    with Server("--profiles", tmp_path) as own:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{own.url}/openapi.json"]
        command += [
            "--checks",
            "not_a_server_error,status_code_conformance,response_schema_conformance",
        ]
        command += ["--max-examples", "15", "--seed", "1", "--phases", "examples,coverage,fuzzing"]
        done = subprocess.run(
            [*command, "--exclude-path", "/evaluations"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout[-3000:]
