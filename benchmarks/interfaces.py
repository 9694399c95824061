"""Every interface side by side: how long each takes, and whether the server lasts."""

import asyncio
import os
import statistics
import subprocess
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import aiohttp
import numpy as np

import sayagain
from benchmarks import clients
from benchmarks.asterisk import Server as Exchange
from benchmarks.servers import Server, free_port
from benchmarks.telephone import YES_NO, by_line, single_words
from sayagain.audio.clip import Clip
from sayagain.audio.files import read_audio
from sayagain.audio.resample import RATE_HZ

PROTOCOLS = clients.http, clients.websocket, clients.wyoming, clients.vosk
SOAK_S = 1800


def _ports():
    ports = {"wyoming": free_port(), "vosk": free_port()}
    return ports, [f"--{name}-port={port}" for name, port in ports.items()]


def _median_ms(work, clips):
    times_ms = []
    for clip in clips:
        started = time.perf_counter()
        work(clip)
        times_ms.append(1000 * (time.perf_counter() - started))
    return statistics.median(times_ms)


def interfaces(bench):
    """median milliseconds for a clip that is sent as fast as it is taken, a new connection each"""
    words, orders = bench.material("words", count=60), bench.material("coffee", count=20)
    long = replace(orders, files=[file.with_suffix(".long.wav") for file in orders.files[:5]])
    for source, file in zip(orders.files, long.files, strict=False):
        samples = np.pad(read_audio(source).mono(), 40 * RATE_HZ)
        samples += np.random.default_rng(0).normal(0, 1e-3, len(samples))
        file.write_bytes(Clip(samples[None] / 2).wav())
    for name, material in (("a word", words), ("an order", orders), ("an order in 90 s", long)):
        clips, (ports, options) = [file.read_bytes() for file in material.files], _ports()
        recognizer = sayagain.Recognizer(material.grammar)
        listener = sayagain.Listener(recognizer, partials=False)
        times_ms = {
            "library": _median_ms(recognizer.recognize, clips),
            "listener": _median_ms(
                lambda file, own=listener: list(own.listen(file)), material.files
            ),
            "command": _median_ms(
                lambda file, own=material: bench.results(replace(own, files=[file])),
                material.files[:5],
            ),
        }
        with Server(material.grammar, *options, stderr=subprocess.DEVNULL) as server:
            for protocol in PROTOCOLS:
                route = protocol, ports.get(protocol.__name__, server.http)
                times_ms[protocol.__name__] = _median_ms(
                    lambda clip, route=route: clients.through(*route, [clip]), clips
                )
        print(
            f"  {name}:", ", ".join(f"{own} {ms:.0f}" for own, ms in times_ms.items()), flush=True
        )


def soak(bench):
    """half an hour of every protocol, calls, bad files and clients that vanish; Linux"""
    material = bench.material("words", noise="babble", snr_db=12)
    clips, answers = [file.read_bytes() for file in material.files], single_words(bench)
    (ports, options), counts, rng = _ports(), Counter(), np.random.default_rng(0)

    async def visit(server, session):
        clip, kind = clips[rng.integers(len(clips))], rng.integers(len(PROTOCOLS) + 3)
        if kind < len(PROTOCOLS):
            port = ports.get(PROTOCOLS[kind].__name__, server.http)
            return bool((await PROTOCOLS[kind](session, port, clip))["text"]), PROTOCOLS[
                kind
            ].__name__
        if kind == len(PROTOCOLS):
            answer = await clients.http(session, server.http, rng.bytes(5000))
            return answer["status"] != "error", "bad file"
        if kind == len(PROTOCOLS) + 1:
            port = rng.choice([server.http, server.port, *ports.values()])
            _, writer = await asyncio.open_connection("127.0.0.1", int(port))
            writer.write(clip[: rng.integers(200)])
            writer.close()
            return False, "vanished"
        async with server.call(hiss=0.001) as call:
            await call.say(by_line(answers[rng.integers(len(answers))]))
            await asyncio.sleep(1.5)
        return any(turn["heard"] for turn in server.get(f"/calls/{call.id}")["turns"]), "call"

    async def visitors(server, seconds):
        async def visitor(session, until):
            while time.monotonic() < until:
                heard, kind = await asyncio.wait_for(visit(server, session), 60)
                counts.update({kind: 1, f"{kind} heard": int(heard)})
                await asyncio.sleep(rng.uniform(0, 1))

        async with aiohttp.ClientSession() as session:
            await asyncio.gather(*(visitor(session, time.monotonic() + seconds) for _ in range(8)))

    log = bench.scratch / "soak.log"
    inputs = YES_NO, bench.scratch / "soak.sqlite", material.grammar
    with log.open("w") as errors, Exchange(*inputs, *options, stderr=errors) as server:
        folder = Path(f"/proc/{server.process.pid}")
        for part in range(1, 7):
            asyncio.run(visitors(server, SOAK_S / 6))
            time.sleep(1)
            mb = int((folder / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6
            sizes = (len(list((folder / name).iterdir())) for name in ("fd", "task"))
            print(
                f"  after {part * SOAK_S / 360:.0f} minutes: {mb:.0f} MB,",
                "{} descriptors, {} threads".format(*sizes),
                flush=True,
            )
    faults = log.read_text().count('"level": "error"')
    print(f"  {dict(sorted(counts.items()))}; {faults} errors were logged")


SUITES = {suite.__name__: suite for suite in (interfaces, soak)}
