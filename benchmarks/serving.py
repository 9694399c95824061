"""Measurements of the server. Each one's docstring is its heading."""

import itertools
import json
import statistics
import subprocess
import time
import urllib.request
from pathlib import Path

import numpy as np

import sayagain
from benchmarks import clients
from benchmarks.bench import share
from benchmarks.corpora import read_corpus
from benchmarks.processes import run
from benchmarks.servers import Server, free_port
from sayagain.grammar.files import with_stock_sentences
from sayagain.lab.conditions import Condition
from sayagain.model.voices import VOICES, speak

ROOMS = (
    *("kitchen", "bedroom", "garage", "office", "hallway", "bathroom", "basement", "attic"),
    *("porch", "garden", "nursery", "pantry", "studio", "library", "balcony", "cellar"),
    *("lounge", "workshop", "laundry", "patio"),
)
THINGS = {
    "light": "lamp,ceiling light,spotlight,night light,desk lamp,floor lamp,chandelier,lantern",
    "switch": "heater,socket,kettle,printer,charger,pump,humidifier",
    "fan": "fan,extractor",
    "cover": "blinds,curtains,shutters",
    "lock": "door,safe",
    "media_player": "speaker,television,radio",
}
SAYINGS = {
    "light": ["turn on the {}", "switch off the {}", "set the {} brightness to forty percent"],
    "switch": ["turn on the {}", "turn the {} off"],
    "fan": ["turn off the {}"],
    "cover": ["open the {}", "close the {}"],
    "lock": ["lock the {}", "unlock the {}"],
    "media_player": ["pause the {}"],
}


def _server(*arguments):
    return Server(*arguments, stderr=subprocess.DEVNULL)


def _clips(material):
    return [file.read_bytes() for file in material.files]


def _memory_mb(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


async def _timed(session, port, wav):
    started = time.perf_counter()
    answer = await clients.http(session, port, wav)
    return "status" in answer, 1000 * (time.perf_counter() - started)


def protocols(bench):
    """coffee through each protocol: the same text as `recognize` gives"""
    material, ports = bench.material("coffee"), {"wyoming": free_port(), "vosk": free_port()}
    expected, options = bench.results(material)[0], (f"--{k}-port={v}" for k, v in ports.items())
    with _server(material.grammar, *options) as server:
        for protocol in (clients.http, clients.websocket, clients.wyoming, clients.vosk):
            port = ports.get(protocol.__name__, server.http)
            pairs = list(
                zip(clients.through(protocol, port, _clips(material)), expected, strict=True)
            )
            same = [got["text"] == own["text"] for got, own in pairs]
            meant = [got.get("slots", own["slots"]) == own["slots"] for got, own in pairs]
            print(f"  {protocol.__name__}: text {share(same)}, values {share(meant)}", flush=True)


def server_speed(bench):
    """HTTP beside the library and the batch command; the clients share the cores"""
    for corpus, count in (("words", 1500), ("coffee", 300)):
        material = bench.material(corpus, count=count)
        clips, recognizer = _clips(material), sayagain.Recognizer(material.grammar)

        async def added(session, port, wav, recognizer=recognizer):
            started = time.perf_counter()
            recognizer.recognize(wav)
            own_ms = 1000 * (time.perf_counter() - started)
            return (await _timed(session, port, wav))[1] - own_ms

        with _server(material.grammar) as server:
            added_ms = statistics.median(clients.through(added, server.http, clips[:200]))
            ratios = []
            for _ in range(3):
                batch = ("-m", "sayagain", "recognize", material.grammar, "--json")
                batch_s = (
                    run(*batch, *material.files).wall_s - run(*batch, material.files[0]).wall_s
                )
                started = time.perf_counter()
                clients.through(clients.http, server.http, clips, 32)
                ratios.append(batch_s / (time.perf_counter() - started))
        print(
            f"  {corpus}: {added_ms:.1f} ms added; 32 clients get {statistics.median(ratios):.0%} "
            f"of the batch's {len(clips) / batch_s:.0f} clips a second",
            flush=True,
        )


def overload(bench):
    """320 clients that send orders without a pause; Linux"""
    material = bench.material("coffee", count=300)
    clips = _clips(material)
    with _server(material.grammar) as server:
        for count, sent in ((32, clips), (320, clips * 20), (320, clips * 20), (32, clips)):
            answers = clients.through(_timed, server.http, sent, count)
            refused_ms = [ms for served, ms in answers if not served]
            waits = np.percentile(refused_ms or [0], [50, 99])
            print(
                f"  {count} clients: {len(refused_ms)} of {len(sent)} refused, after "
                f"{waits[0]:.0f} ms (99%: {waits[1]:.0f}); peak {_memory_mb(server):.0f} MB",
                flush=True,
            )


def stock(bench):
    """Home Assistant's stock sentences with 500 names, by Wyoming; synthesised commands"""
    things = [(kind, thing) for kind, own in THINGS.items() for thing in own.split(",")]
    names = [(f"{room} {own}", kind) for room, (kind, own) in itertools.product(ROOMS, things)]
    lists = {"name": [{"in": n, "context": {"domain": d}} for n, d in names], "area": ROOMS}
    rng, port = np.random.default_rng(0), free_port()
    reader = sayagain.Recognizer(with_stock_sentences("en"), model=bench.network)
    texts = [rng.choice(SAYINGS[kind]).format(name) for name, kind in rng.permutation(names)[:100]]
    spoken = [speak(text, VOICES[n % len(VOICES)]) for n, text in enumerate(texts)]
    others = [r.clip() for r in read_corpus(bench.options.corpora / "reading")]
    others += [r.clip() for r in read_corpus(bench.options.corpora / "coffee")[:50]]

    def meaning(text):
        result = reader.parse(text, lists=lists)
        return result.intent, result.slots

    def heard(clips):
        started = time.perf_counter()
        answers = clients.through(clients.wyoming, port, [clip.wav() for clip in clips])
        return [a["text"] for a in answers], 1000 * (time.perf_counter() - started) / len(clips)

    with _server("--stock", "en", "--wyoming-port", port) as server:
        for name, entries in lists.items():
            path, kind = f"/grammars/home-assistant/lists/{name}", "application/json"
            body = json.dumps(entries).encode()
            request = urllib.request.Request(
                server.url + path, body, {"Content-Type": kind}, method="PUT"
            )
            urllib.request.urlopen(request).close()
        print(f"  {len(names)} names; the first command takes {heard(spoken[:1])[1]:.0f} ms")
        for noise in (None, bench.noise("kitchen")):
            condition = Condition(noise=noise, snr_db=10)
            got, ms = heard([condition.apply(clip, rng) for clip in spoken])
            right = [bool(a) and meaning(a) == meaning(b) for a, b in zip(got, texts, strict=True)]
            wrong = sum(map(bool, got)) - sum(right)
            label = "10 dB kitchen" if noise else "quiet"
            print(f"  {label}: right {share(right)}, wrong {wrong}, {ms:.0f} ms")
        accepted = [bool(text) for text in heard(others)[0]]
        print(f"  other real speech accepted: {share(accepted)}; peak {_memory_mb(server):.0f} MB")


SUITES = {suite.__name__: suite for suite in (protocols, server_speed, overload, stock)}
