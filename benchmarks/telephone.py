"""Measurements of dialogs and calls. Each one's docstring is its heading."""

import asyncio
import os
import subprocess
import time
from collections import Counter
from pathlib import Path

import numpy as np

import sayagain
from benchmarks.asterisk import Server
from benchmarks.bench import share
from benchmarks.corpora import read_corpus
from benchmarks.scenes import trimmed
from benchmarks.voices import draws
from sayagain.audio.resample import RATE_HZ, Resampler
from sayagain.audio.telephone import telephone
from sayagain.dialog.requests import Ask, Do, transcript
from sayagain.lab.conditions import Condition

YES_NO = Path(sayagain.__file__).parent / "examples" / "yes-no.dialog.yaml"
CALLS = 96


def single_words(bench, answers=True):
    rows = read_corpus(bench.options.corpora / "words", bench.options.part)
    return [row for row in rows if row.text and (row.text in ("yes", "no")) == answers]


def by_line(row):
    return Resampler(RATE_HZ, 8000).finish(telephone(trimmed(row.samples()))[None])[0]


def _server(bench, *options):
    return Server(YES_NO, bench.scratch / "calls.sqlite", *options, stderr=subprocess.DEVNULL)


def _cpu_s(server):
    ticks = Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def calls(bench):
    """96 AudioSocket calls at once, placed within some seconds; the callers share the cores"""
    rng = np.random.default_rng(0)

    async def one(server, sound, delay_s):
        await asyncio.sleep(delay_s)
        async with server.call(hiss=0.001) as call:
            await call.prompted()
            await call.say(sound)
            await call.until(lambda: len(call.prompts) > 1)
            await asyncio.sleep(2)
        return call

    async def every(server, sounds, spread_s):
        return await asyncio.gather(*(one(server, s, rng.uniform(0, spread_s)) for s in sounds))

    with _server(bench) as server:
        for answers, spread_s in ((True, 2), (True, 0.5), (True, 0), (False, 2)):
            rows = rng.permutation(single_words(bench, answers))[:CALLS]
            sounds, started_s, started = list(map(by_line, rows)), _cpu_s(server), time.monotonic()
            made = asyncio.run(every(server, sounds, spread_s))
            load = (_cpu_s(server) - started_s) / (time.monotonic() - started)
            firsts = [(server.get(f"/calls/{call.id}")["turns"] or [{}])[0] for call in made]
            heard = [
                turn.get("heard", "").replace("yeah", "yes").replace("nope", "no")
                for turn in firsts
            ]
            right = [text == row.text for text, row in zip(heard, rows, strict=True)]
            wrong = sum(map(bool, heard)) - sum(right)
            waits_ms = [1000 * (call.prompts[-1] - call.said_at) for call in made]
            median, slow = np.percentile(waits_ms, [50, 95])
            print(
                f"  {'answers' if answers else 'other words'} within {spread_s} s: "
                f"right {share(right)}, wrong {wrong}; next prompt after {median:.0f} ms, "
                f"95% {slow:.0f} ms; {load:.0%} of a core",
                flush=True,
            )


def many_calls(bench):
    """5,000 calls, 100 at a time, that speak, press a key or hang up; Linux"""
    sounds = list(map(by_line, single_words(bench)))

    async def one(server, number):
        async with server.call() as call:
            speech = np.pad(sounds[number % len(sounds)], (2000, 10_000)) * 32767
            if number % 3 == 0:
                call.send(0x10, speech.astype("<i2").tobytes())
            call.press("1" * (number % 3 == 1))
            await asyncio.sleep(0.9)

    async def wave(server):
        await asyncio.gather(*(one(server, number) for number in range(100)))

    with _server(bench) as server:
        folder = Path(f"/proc/{server.process.pid}")
        for number in range(1, 51):
            asyncio.run(wave(server))
            while server.get("/health")["calls"]:
                time.sleep(0.02)
            if number in (5, 25, 50):
                mb = (
                    int((folder / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6
                )
                counts = (len(list((folder / name).iterdir())) for name in ("fd", "task"))
                print(
                    f"  after {number * 100:,}: {mb:.0f} MB",
                    "{} descriptors, {} threads".format(*counts),
                )
        print(f"  outcomes: {server.get('/calls')['outcomes']}")


def entry(bench):
    """1,000 digits with read-back in 6 dB babble; the yes and no are other speakers' recordings"""
    path = bench.scratch / "entry.yaml"
    path.write_text("steps: {digit: {ask: Digit, expect: {digits: 1}, confirm: always}}")
    dialog, condition = sayagain.Dialog(path), Condition(noise=bench.noise("babble"), snr_db=6)
    grammars = dialog.steps["digit"].asking.question.grammar, dialog.yes_no.grammar
    recognizers = {own: sayagain.Recognizer(own, model=bench.network) for own in grammars}
    answers = {
        text: [row for row in single_words(bench) if row.text == text] for text in ("yes", "no")
    }
    for takes in (0, 3, 10):
        counts, speakers = Counter(), list(draws(bench, "digits", takes or 1))
        for number in range(bench.options.limit or 1000):
            draw, talk = speakers[number % len(speakers)], dialog.start()
            meant = draw.rest[number // len(speakers) % len(draw.rest)]
            said = [meant, *draw.rng.permutation([r for r in draw.rest if r.text == meant.text])]
            while request := talk.request:
                if not isinstance(request, Ask):
                    talk.reply(request.work() if isinstance(request, Do) else True)
                    continue
                if entering := request.question is not dialog.yes_no:
                    row = said.pop(0)
                else:
                    offered = [part.text for part in request.prompt if part.kind == "value"]
                    row = draw.rng.choice(answers["yes" if offered == [meant.text] else "no"])
                    counts["asked again"] += "yes or no" in transcript(request.prompt)
                profile = draw.profile if takes and entering else None
                recognizer = recognizers[request.question.grammar]
                talk.reply(
                    recognizer.recognize(condition.apply(row.clip(), draw.rng), profile=profile)
                )
            got, counts["entries"] = talk.log.slots.get("digit"), counts["entries"] + 1
            counts["operator"] += got is None
            counts["wrong"] += got not in (
                None,
                sayagain.parse(grammars[0], meant.text).slots["value"],
            )
            counts["extra"] += talk.log.extra_turns
        total, power = counts["entries"], counts["extra"] - counts["asked again"]
        print(
            f"  {takes} takes of each: wrong {counts['wrong']} of {total:,}, to the operator "
            f"{counts['operator']}; overhead {power / total:.1%}, and "
            f"{counts['extra'] / total:.1%} with read-backs that were repeated",
            flush=True,
        )


SUITES = {suite.__name__: suite for suite in (calls, many_calls, entry)}
