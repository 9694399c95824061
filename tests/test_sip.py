"""SIP calls with Debian's baresip and sipp, on loopback."""

import asyncio
import contextlib
import hashlib
import json
import os
import random
import re
import socket
import sqlite3
import struct
import subprocess
import time
from types import SimpleNamespace

import aiosipua
import av
import numpy as np
import pytest
import soundfile

from benchmarks.asterisk import Server
from benchmarks.servers import free_port
from sayagain import Recognizer
from sayagain.serve.phone.sip import Account, Sip
from tests.conftest import EXAMPLES, stream
from tests.live import running, until
from tests.test_keytones import narrow, tones

YES_NO = EXAMPLES / "yes-no.dialog.yaml"


@pytest.fixture
def serve(tmp_path):
    return lambda dialog, *options, **popen: Server(
        dialog, tmp_path / "calls", *options, transport="--sip-port", **popen
    )


@pytest.fixture
def records(tmp_path):
    def records():
        with contextlib.closing(sqlite3.connect(tmp_path / "calls")) as database:
            return [json.loads(text) for (text,) in database.execute("SELECT record FROM calls")]

    return records


@contextlib.contextmanager
def phone(folder, user, port, sound, codec="PCMU", dial=None):
    """A baresip that says the `sound`, answers at once, and records what it hears."""
    folder.mkdir()
    soundfile.write(folder / "says.wav", np.pad(sound, (0, 8000 * 60)), 8000, "PCM_16")
    settings = [
        f"sip_listen 127.0.0.1:{port}",
        "net_interface 127.0.0.1",
        f"audio_source aufile,{folder}/says.wav",
        "audio_player aubridge,nowhere",
        "audio_alert aubridge,nowhere",
        f"snd_path {folder}",
        "module_path /usr/lib/baresip/modules",
        *(f"module {name}.so" for name in ("g711", "aufile", "aubridge", "sndfile")),
        *(f"module_app {name}.so" for name in ("account", "menu")),
    ]
    (folder / "config").write_text("\n".join(settings) + "\n")
    account = f"<sip:{user}@127.0.0.1:{port}>;regint=0;answermode=auto;audio_codecs={codec}\n"
    (folder / "accounts").write_text(account)
    command = ["baresip", "-f", folder, *(["-e", f"/dial {dial}"] if dial else [])]
    with (folder / "log").open("w") as log, running(*command, stdout=log, stderr=log) as child:
        yield child
        child.terminate()
        child.wait(10)


def heard_by(folder):
    (file,) = folder.glob("*dec.wav")
    return soundfile.read(file, dtype="float32")[0]


@pytest.mark.parametrize(("codec", "word"), [("PCMU", "yes!"), ("PCMA", "no")])
def test_a_whole_call(serve, records, tmp_path, grammar_of, network, codec, word):
    with serve(YES_NO) as server:
        address = f"sip:ivr@127.0.0.1:{server.port}"
        with phone(tmp_path / "a", "ann", free_port(), narrow(stream(2.5, word)), codec, address):
            (record,) = until(records)
    assert (record["outcome"], record["slots"], record["caller"]) == (
        "completed",
        {"answer": word.strip("!")},
        "ann",
    )
    listener = Recognizer(grammar_of("please say yes or no"), model=network)
    assert listener.recognize(heard_by(tmp_path / "a")[:18_000], sample_rate=8000).accepted


def test_a_collect_call_is_bridged(serve, records, tmp_path, grammar_of, network):
    port = free_port()
    keys = np.concatenate([np.zeros(16_000), tones("11#", 80, 80)])
    caller = np.concatenate([keys, narrow(stream(3, "Mary Johnson", *[1.5, "good morning"] * 9))])
    with (
        serve(EXAMPLES / "billing.dialog.yaml", "--sip-proxy", f"127.0.0.1:{port}") as server,
        phone(tmp_path / "joe", "5145550123", port, narrow(stream(6.5, "yeah"))) as joe,
        phone(
            tmp_path / "mary",
            "mary",
            free_port(),
            caller,
            dial=f"sip:5145550123@127.0.0.1:{server.port}",
        ),
    ):
        until(
            lambda: (
                "established" in (tmp_path / "joe" / "log").read_text()
                or list(tmp_path.glob("joe/*dec.wav"))
            )
        )
        time.sleep(15)
        joe.terminate()
        (record,) = until(records)
    assert (record["outcome"], record["slots"]) == (
        "connected",
        {"method": "[secret]", "accepted": "yes"},
    )
    sound = heard_by(tmp_path / "joe")
    question = "you have a collect call from Mary Johnson will you pay for the call"
    recognizer = Recognizer(grammar_of(question, "good morning [good morning]"), model=network)
    assert recognizer.recognize(sound[: 8000 * 6], sample_rate=8000).text == question
    assert "morning" in recognizer.recognize(sound[-8000 * 3 :], sample_rate=8000, threshold=0).text
    assert np.abs(sound[-8000 * 3 :]).max() > 0.1


def test_a_transfer_rings_the_operator(serve, records, tmp_path, write):
    port = free_port()
    dialog = write(f"steps: {{a: {{say: Hold on.}}, b: {{transfer: 'sip:desk@127.0.0.1:{port}'}}}}")
    with (
        serve(dialog) as server,
        phone(tmp_path / "desk", "desk", port, np.zeros(8)),
        phone(
            tmp_path / "a", "ann", free_port(), np.zeros(8), dial=f"sip:ivr@127.0.0.1:{server.port}"
        ),
    ):
        assert until(records)[0]["outcome"] == "transferred"
        until(lambda: list(tmp_path.glob("desk/*dec.wav")))


def test_load_and_the_limit_with_sipp(serve, records, tmp_path):
    with serve(YES_NO, "--max-calls", 40) as server:

        def sipp(count, rate):
            command = [
                "sipp",
                f"127.0.0.1:{server.port}",
                "-sn",
                "uac",
                "-i",
                "127.0.0.1",
                "-mi",
                "127.0.0.1",
            ]
            command += [
                "-p",
                free_port(),
                "-m",
                count,
                "-r",
                rate,
                "-l",
                count,
                "-d",
                1500,
                "-nostdin",
            ]
            with running(*command, stdout=subprocess.DEVNULL, cwd=tmp_path) as child:
                return child.wait(60)

        assert sipp(60, 20) == 0
        until(lambda: len(records()) == 60)
        descriptors = len(os.listdir(f"/proc/{server.process.pid}/fd"))
        assert sipp(60, 200) == 1
        until(lambda: len(records()) == 100 and not server.get("/health")["calls"])
        assert len(os.listdir(f"/proc/{server.process.pid}/fd")) <= descriptors + 1


def udp():
    own = socket.socket(type=socket.SOCK_DGRAM)
    own.bind(("127.0.0.1", 0))
    own.settimeout(10)
    return own


def test_bad_packets_lost_packets_and_key_events(serve, records, write):
    dialog = write(
        "steps: {answer: {ask: Well, expect: yes_no}, n: {ask: Keys, expect: {digits: 3}}}"
    )
    codec = av.CodecContext.create("pcm_mulaw", "w")
    codec.sample_rate, codec.layout, codec.format = 8000, "mono", "s16"
    frame = av.AudioFrame.from_ndarray(
        (narrow(stream(1.5, "yes!", 1)) * 32767).astype("i2")[None], "s16", "mono"
    )
    frame.sample_rate = 8000
    sound = b"".join(map(bytes, codec.encode(frame)))
    with serve(dialog) as server, udp() as signalling, udp() as media:
        sdp = (
            "v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=-\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n"
            f"m=audio {media.getsockname()[1]} RTP/AVP 0 96\r\na=rtpmap:96 telephone-event/8000\r\n"
        )
        lines = [
            "INVITE sip:ivr@127.0.0.1 SIP/2.0",
            f"Via: SIP/2.0/UDP 127.0.0.1:{signalling.getsockname()[1]};branch=z9hG4bK1",
            *("From: <sip:a@127.0.0.1>;tag=1", "To: <sip:ivr@127.0.0.1>", "Call-ID: one"),
            *("CSeq: 1 INVITE", "Content-Type: application/sdp", f"Content-Length: {len(sdp)}"),
        ]
        invite = "\r\n".join([*lines, "", sdp])
        for message in ("\0junk", invite[:90], invite, invite):
            signalling.sendto(message.encode(), ("127.0.0.1", server.port))
        _, address = media.recvfrom(999)
        packets = [
            struct.pack(">BBHII", 0x80, 0, (65_500 + n) % 65_536, 160 * n, 7)
            + sound[160 * n :][:160]
            for n in range(len(sound) // 160)
        ]
        rng = random.Random(0)
        for n in range(0, len(packets) - 1, 5):
            packets[n : n + 2] = packets[n + 1], packets[n]
        for n, packet in enumerate(packets):
            for data in [packet] * (0 if n % 17 == 9 else rng.choice([1, 1, 2])) + [
                rng.randbytes(n % 30)
            ]:
                media.sendto(data, address)
            time.sleep(0.02)
        for n, (key, end) in enumerate(
            (key, end) for key in enumerate([1, 1, 5]) for end in (0, 128, 128)
        ):
            header = struct.pack(">BBHII", 0x80, 96, 200 + n, 90_000 + 900 * key[0], 7)
            media.sendto(header + struct.pack(">BBH", key[1], end, 320), address)
        assert [record["slots"] for record in until(records)] == [{"answer": "yes", "n": "115"}]


def test_registration_answers_a_challenge(serve):
    with udp() as registrar:
        options = ["--sip-proxy", f"127.0.0.1:{registrar.getsockname()[1]}", "--sip-user", "ivr"]
        with serve(YES_NO, *options, env=os.environ | {"SAYAGAIN_SIP_PASSWORD": "pw"}):
            data, address = registrar.recvfrom(9999)
            echoed = re.findall(r"(?:Via|From|To|Call-ID|CSeq): .*\r\n", data.decode())
            challenge = 'WWW-Authenticate: Digest realm="r", nonce="n"\r\nContent-Length: 0\r\n\r\n'
            registrar.sendto(
                f"SIP/2.0 401 Unauthorized\r\n{''.join(echoed)}{challenge}".encode(), address
            )
            while "Authorization" not in (text := registrar.recv(9999).decode()):
                pass

    def md5(text):
        return hashlib.md5(text.encode()).hexdigest()

    assert md5(f"{md5('ivr:r:pw')}:n:{md5('REGISTER:' + text.split()[1])}") in text


SDP = "v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=-\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n"
ROUTES = ["<sip:near.invalid;lr>", "<sip:far.invalid;lr>"]


class Proxy:
    """The far end of a `Sip` that runs no dialog. Every call's sound comes to its own port."""

    def __init__(self, own, port):
        self.own, self.port, self.legs = own, port, []
        self.address = own.getsockname()

    def send(self, *lines, sdp=False):
        body = f"{SDP}m=audio {self.address[1]} RTP/AVP 0\r\n" * sdp
        lines += ("Content-Type: application/sdp",) * sdp + (f"Content-Length: {len(body)}",)
        self.own.sendto("\r\n".join([*lines, "", body]).encode(), ("127.0.0.1", self.port))

    def ask(self, method, number, *lines, tag="", sdp=False):
        self.send(
            f"{method} sip:ivr@127.0.0.1 SIP/2.0",
            f"Via: SIP/2.0/UDP 127.0.0.1:{self.address[1]};branch=z9hG4bK{number}",
            *("From: <sip:a@127.0.0.1>;tag=1", f"To: <sip:ivr@127.0.0.1>{tag and ';tag='}{tag}"),
            *("Call-ID: one", f"CSeq: {number} {method}", *lines),
            sdp=sdp,
        )

    def reply(self, request, status, *lines, sdp=False):
        echoed = [f"{n}: {request.get_header(n)}" for n in ("Via", "From", "Call-ID", "CSeq")]
        to = f"To: {request.get_header('To')};tag=9"
        self.send(f"SIP/2.0 {status} Any", *echoed, to, *lines, sdp=sdp)

    async def next(self, cseq):
        while True:
            message = aiosipua.SipMessage.parse(await asyncio.to_thread(self.own.recv, 9999))
            if message.get_header("CSeq") == cseq and getattr(message, "status_code", 0) != 100:
                return message


def with_proxy(talk):
    async def run():
        with udp() as own:
            proxy = Proxy(own, free_port())
            exchange = SimpleNamespace(
                has_room=lambda _: True, answer=lambda *given, **_: proxy.legs.append(given[2])
            )
            account = Account(proxy.address, "ivr", "pw")
            sip = Sip(exchange, ("127.0.0.1", proxy.port), account, lambda _: True)
            await sip.start()
            await talk(sip, proxy)
            await sip.stop()

    asyncio.run(run())


def test_calling_through_proxies_that_repeat_a_challenge():
    async def talk(sip, proxy):
        ringing = asyncio.create_task(sip.dial("100"))
        first = await proxy.next("1 INVITE")
        challenge = 'Proxy-Authenticate: Digest realm="r", nonce="n"'
        proxy.reply(first, 407, challenge)
        assert (await proxy.next("1 ACK")).get_header("Via") == first.get_header("Via")
        second = await proxy.next("2 INVITE")
        proxy.reply(first, 407, challenge)
        recorded = [f"Record-Route: {route}" for route in ROUTES[::-1]]
        proxy.reply(second, 200, "Contact: <sip:desk@phone.invalid>", *recorded, sdp=True)
        (await ringing).hang_up()
        for request in (await proxy.next("2 ACK"), await proxy.next("3 BYE")):
            assert (request.uri, request.headers.get("Route")) == ("sip:desk@phone.invalid", ROUTES)

    with_proxy(talk)


def test_answering_through_proxies():
    async def talk(sip, proxy):
        proxy.ask("INVITE", 1, f"Record-Route: {', '.join(ROUTES)}", sdp=True)
        answer = await proxy.next("1 INVITE")
        assert answer.headers.get("Record-Route") == ROUTES
        proxy.ask("ACK", 1, tag=answer.to_addr.tag)
        proxy.ask("INVITE", 2, tag=answer.to_addr.tag, sdp=True)
        for _ in ("lost", "repeated"):
            assert (await proxy.next("2 INVITE")).status_code == 200
        proxy.legs[0].hang_up()
        assert (await proxy.next("1 BYE")).headers.get("Route") == ROUTES

    with_proxy(talk)


def test_a_cancel_that_crosses_the_answer_does_not_hide_the_bye():
    async def talk(sip, proxy):
        proxy.ask("INVITE", 1, sdp=True)
        tag = (await proxy.next("1 INVITE")).to_addr.tag
        proxy.ask("CANCEL", 1)
        proxy.ask("BYE", 2, tag=tag)
        assert (await proxy.next("2 BYE")).status_code == 200
        assert proxy.legs[0].gone
        proxy.legs[0].hang_up()

    with_proxy(talk)
