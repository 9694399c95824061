"""Every feature but recognition, through each interface that has it, at two sizes."""

import csv
import json
import random
import subprocess
import time
from pathlib import Path

import httpx
import numpy as np

import sayagain
from benchmarks.corpora import read_corpus
from benchmarks.processes import run
from benchmarks.servers import Server
from sayagain import teams
from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ
from sayagain.grammar.check import check
from sayagain.serve.phone.calls import Calls


def _command(*arguments):
    return lambda: run("-m", "sayagain", *arguments)


def _sheet(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def _names(count):
    rng = np.random.default_rng(0)
    syllables = [a + b for a in "bdfgklmnprstv" for b in "aeiou"]
    return [" ".join(map("".join, rng.choice(syllables, (2, 3)))) for _ in range(count)]


def _grammars(bench, folder, times, http):
    names = _names(100 * times)
    intents = {
        f"Do{n}": {"data": [{"sentences": [f"[please] {name} (up|down) [by] {{0..100:n}}"]}]}
        for n, name in enumerate(names)
    }
    intents["Call"] = {"data": [{"sentences": ["call {name}"]}]}
    (path := folder / "large.yaml").write_text(json.dumps({"intents": intents}))
    text, people = f"{names[-1]} up by ten", _names(1000 * times)
    yield (
        f"load {len(names):,} intents, and parse",
        {
            "library": lambda: sayagain.parse(path, text),
            "command": _command("parse", path, text),
            "HTTP": lambda: (
                http.put("/grammars/large", content=path.read_bytes()),
                http.post("/parse?grammar=large", json={"text": text}),
            ),
        },
    )
    yield (
        "check them",
        {
            "library": lambda: check(sayagain.load_grammar(path)),
            "command": _command("check", path),
        },
    )
    (listed := folder / "names.txt").write_text("\n".join(people))
    clip = Path(sayagain.__file__).parent / "examples" / "heading.wav"
    recognizer = sayagain.Recognizer(path, model=bench.network)
    yield (
        f"fill a list with {len(people):,} names, and recognise",
        {
            "library": lambda: recognizer.recognize(clip, lists={"name": people}),
            "command": _command("recognize", path, clip, "--list", f"name={listed}"),
            "HTTP": lambda: (
                http.put("/grammars/large/lists/name", json=people),
                http.post("/recognize?grammar=large", content=clip.read_bytes()),
            ),
        },
    )


def _profiles(bench, folder, times, http):
    rows = read_corpus(bench.options.corpora / "digits")[:: 60 // times][: 30 * times]
    manifest = _sheet(folder / "takes.csv", ["path", "text"], [(r.path, r.text) for r in rows])
    profile, route = folder / "a.profile", f"/profiles/p{times}"
    yield (
        f"enrol {len(rows)} takes",
        {
            "library": lambda: sayagain.enroll(profile, manifest, model=bench.network),
            "command": _command("enroll", folder / "b.profile", "--manifest", manifest),
            "HTTP": lambda: [
                http.post(
                    f"{route}/takes", params={"text": row.text}, content=row.path.read_bytes()
                )
                for row in rows
            ],
        },
    )
    yield (
        "test them",
        {
            "library": lambda: sayagain.leave_one_out(profile, model=bench.network),
            "command": _command("profile", "test", profile),
            "HTTP": lambda: http.post(f"{route}/test"),
        },
    )


def _lab(bench, folder, times, http):
    words = bench.options.corpora / "words"
    grammar, rows = words / "grammar.yaml", [row for row in read_corpus(words) if row.text]
    rows = random.Random(0).sample(rows, 100 * times)
    manifest = _sheet(folder / "clips.csv", ["path", "text"], [(r.path, r.text) for r in rows])
    files = [
        ("files", (f"{r.text}/{n}{r.path.suffix}", r.path.read_bytes())) for n, r in enumerate(rows)
    ]

    def upload():
        http.put("/grammars/words", content=grammar.read_bytes())
        route = "/evaluations/" + http.post("/evaluations?grammar=words", files=files).json()["id"]
        while http.get(route).json()["status"] == "running":
            time.sleep(0.1)
        http.get(f"{route}/report")

    report = folder / "report.html"
    yield (
        f"evaluate {len(rows):,} words, with a report",
        {
            "library": lambda: sayagain.evaluate(grammar, manifest, workers=1).write_report(report),
            "command": _command("evaluate", grammar, manifest, "--workers", 1, "--report", report),
            "HTTP": upload,
        },
    )


def _dialogs(bench, folder, times, http):
    steps = {
        f"s{n}": {"ask": f"Is it {name}?", "expect": {"choice": [name, "something else"]}}
        for n, name in enumerate(_names(50 * times))
    }
    (path := folder / "menu.dialog.yaml").write_text(json.dumps({"steps": steps}))
    yield (
        f"check a dialog of {len(steps)} questions",
        {
            "library": lambda: sayagain.Dialog(path),
            "command": _command("dialog", path, "--check", "--draw", folder / "menu.svg"),
        },
    )
    talk = sayagain.Dialog(path).start()
    talk.end("hung_up")
    calls, count = Calls(folder / "calls"), 2000 * times
    for n in range(count):
        calls.add({"id": str(n), "dialog": path.name} | talk.log.to_dict(), unsent=False)
    yield f"sum up {count:,} calls", {"command": _command("calls", "--calls", folder / "calls")}


def _speech(bench, folder, times, http):
    read = np.concatenate([r.samples() / 2 for r in read_corpus(bench.options.corpora / "reading")])
    (path := folder / "talk.wav").write_bytes(Clip(read[None, : 30 * times * RATE_HZ]).wav())
    transcriber = sayagain.Transcriber()
    yield (
        f"transcribe {30 * times} s",
        {
            "library": lambda: list(transcriber.turns([path])),
            "command": _command("transcribe", path),
        },
    )


def _teams(bench, folder, times, http):
    home, path = bench.options.corpora / "teams" / "maptask", folder / "team.model"
    corpus = teams.read_corpus(home / "turns.csv", home / "scores.csv")
    (model := teams.train(corpus, permutations=19)).save(path)
    turns = [turn for own in corpus.missions for turn in own.turns][: 500 * times]
    rows = [(turn.speaker, 3 * n, turn.text) for n, turn in enumerate(turns)]
    said, page = _sheet(folder / "said.csv", ["speaker", "start", "text"], rows), folder / "b.html"
    (mission,) = teams.read_missions(said)
    yield (
        f"debrief {len(rows):,} turns",
        {
            "library": lambda: teams.debrief(mission, model).write(page),
            "command": _command("teams", "debrief", said, "--model", path, "-o", page),
        },
    )
    yield (
        "follow them live",
        {
            "library": lambda: list(teams.follow(mission.turns, model)),
            "command": _command("teams", "live", said, "--model", path),
        },
    )


def features(bench):
    """seconds, at a usual size and at ten times that"""
    hooks = {"response": [httpx.Response.raise_for_status]}
    with (
        Server("--profiles", bench.scratch, "--threads", 1, stderr=subprocess.DEVNULL) as server,
        httpx.Client(base_url=server.url, timeout=None, event_hooks=hooks) as http,
    ):
        for jobs in (_grammars, _profiles, _lab, _dialogs, _speech, _teams):
            for times in (1, 10):
                (folder := bench.scratch / f"{jobs.__name__}{times}").mkdir()
                for name, ways in jobs(bench, folder, times, http):
                    figures = (f"{way} {_seconds(work):.2f}" for way, work in ways.items())
                    print(f"  {name}:", ", ".join(figures), flush=True)


def _seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


SUITES = {"features": features}
