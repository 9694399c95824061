"""Measurements of listening to a stream. Each one's docstring is its heading."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import sayagain
from benchmarks.bench import share
from benchmarks.corpora import read_corpus
from benchmarks.scenes import Placed, judged, noise_named, results_of, scene
from benchmarks.voices import recogniser
from sayagain.audio.clip import Clip
from sayagain.audio.files import read_audio
from sayagain.audio.resample import RATE_HZ, Resampler
from sayagain.signal.detectors import BLOCK

COCKPIT = Path(sayagain.__file__).parent / "examples" / "cockpit.yaml"
DETECTORS = ("neural", "lamel")
NOISES = ("helicopter", "kitchen", "street", "cafe", "babble")


def _rows(bench, corpus, recognizer=None, *, held=True):
    rows = read_corpus(bench.options.corpora / corpus, bench.options.part)
    if recognizer:
        rows = [r for r in rows if sayagain.parse(recognizer.grammar, r.text).accepted == held]
    return list(np.random.default_rng(0).permutation(rows))[: bench.options.limit]


def _right(placed, own):
    first = np.array([bool(r and p.is_first_choice(r)) for p, r in zip(placed, own, strict=True)])
    return first, first & [bool(result and result.accepted) for result in own]


def stream(bench):
    """100 orders among 50 read sentences, 1.5 s apart, at 10 dB"""
    recognizer, rng = recogniser(bench, "coffee/grammar.yaml"), np.random.default_rng(1)
    rows = [*_rows(bench, "coffee")[:100], *np.resize(_rows(bench, "reading"), 50)]
    for noise in NOISES[:2]:
        samples, placed = scene(rng.permutation(rows), noise_named(bench, noise), 10, 1.5, rng)
        for detector in DETECTORS:
            listener = sayagain.Listener(recognizer, endpoints=detector, partials=False)
            started = time.process_time()
            own, false = judged(placed, results_of(listener, samples))
            load = (time.process_time() - started) / len(samples) * RATE_HZ
            right = _right(placed, own)[1].sum()
            print(f"  {noise}, {detector}: right {right}, false {len(false)}, {load:.1%} of a core")


def endpoints(bench):
    """ten commands, 3 s apart at 10 dB: first choice, right, and false commands"""
    recognizer = recogniser(bench, "words/grammar.yaml")
    for noise in NOISES:
        rows, rng = _rows(bench, "words", recognizer), np.random.default_rng(2)
        samples, placed = scene(rows, noise_named(bench, noise), 10, 3, rng)
        spans = [
            (round((p.start_s - 0.25) * RATE_HZ), round((p.end_s + 0.25) * RATE_HZ)) for p in placed
        ]
        true = [recognizer.recognize(samples[a:b], sample_rate=RATE_HZ) for a, b in spans]
        first, right = _right(placed, true)
        wrong = sum(result.accepted for result in true) - right.sum()
        line = f"  {noise:10} true ends {first.mean():.1%} {right.mean():.1%} {wrong}"
        for detector in DETECTORS:
            listener = sayagain.Listener(recognizer, endpoints=detector, partials=False)
            own, false = judged(placed, results_of(listener, samples))
            first, right = _right(placed, own)
            line += f" | {detector} {first.mean():.1%} {right.mean():.1%} {len(false)}"
        print(line, flush=True)


def hour(bench):
    """false commands in an hour of noise, sounds and unrelated talk"""
    words, rng = recogniser(bench, "words/grammar.yaml"), np.random.default_rng(3)
    others = [*_rows(bench, "words", words, held=False), *_rows(bench, "arabic")]
    talk = [r for name in ("reading", "sounds", "entries", "strings") for r in _rows(bench, name)]
    parts = []
    for noise in NOISES:
        for snr_db in (10, 25):
            rows = rng.permutation([*rng.choice(talk, 70), *rng.choice(others, 40)])
            samples, _ = scene(rows, noise_named(bench, noise), snr_db, 1.5, rng)
            parts.append(np.resize(samples, 360 * RATE_HZ))
    corpora = bench.options.corpora
    for path in (corpora / "coffee/grammar.yaml", corpora / "words/grammar.yaml", COCKPIT):
        woken = bench.scratch / "woken.yaml"
        woken.write_text(path.read_text() + "\nwake: hey computer\n")
        line = f"  {path.parent.name if path != COCKPIT else 'cockpit':8}"
        for label, grammar in (("with a wake phrase", woken), ("without", path)):
            listener = sayagain.Listener(recogniser(bench, grammar), partials=False)
            started, results = time.process_time(), results_of(listener, parts)
            false = [result.text for result in results if result.accepted]
            load = (time.process_time() - started) / 3600
            line += f" | {label}: {len(false)} of {len(results)} utterances, {load:.1%} of a core"
            line += f" {sorted(set(false))[:8]}" * bool(false)
        print(line, flush=True)


def latency(bench):
    """from the end of speech to the result: the audio that had to pass, and the work on it"""
    for corpus, snr_db in (("words", 40), ("words", 10), ("coffee", 10)):
        recognizer = recogniser(bench, f"{corpus}/grammar.yaml")
        rows = _rows(bench, corpus, recognizer if corpus == "words" else None)[:150]
        samples, placed = scene(
            rows, noise_named(bench, "helicopter"), snr_db, 2, np.random.default_rng(4)
        )
        listener, results, given_s, clock_s = sayagain.Listener(recognizer), [], {}, 0.0
        for at in range(0, len(samples), BLOCK):
            started = time.perf_counter()
            events = listener.feed(samples[at : at + BLOCK])
            clock_s = max(clock_s, (at + BLOCK) / RATE_HZ) + time.perf_counter() - started
            results += [event for event in events if isinstance(event, sayagain.Result)]
            given_s |= {id(event): clock_s for event in events}
        own = zip(placed, judged(placed, results)[0], strict=True)
        waits_ms = [1000 * (given_s[id(r)] - p.end_s) for p, r in own if r and r.accepted]
        median, slow = np.percentile(waits_ms, [50, 95])
        print(f"  {corpus}, {snr_db} dB: median {median:.0f} ms, 95th percentile {slow:.0f} ms")


def idle(bench):
    """CPU of the whole process while nobody speaks: 48 kHz through a pipe in real time; Linux"""
    rate_hz, size, rng = 48_000, 1536, np.random.default_rng(5)
    command = [
        sys.executable,
        "-m",
        "sayagain",
        "listen",
        COCKPIT,
        "--input",
        "-",
        "--rate",
        "48000",
    ]
    sounds = {"quiet": rng.normal(0, 3e-4, 40 * RATE_HZ).astype("f")}
    sounds["steady noise"] = np.convolve(rng.normal(0, 0.01, 40 * RATE_HZ), np.ones(30)).astype("f")
    sounds |= {name: 0.3 * noise_named(bench, name) for name in ("helicopter", "kitchen")}
    for name, sound in sounds.items():
        samples = Resampler(RATE_HZ, rate_hz).finish(np.resize(sound, (1, 40 * RATE_HZ)))[0]
        pcm, used = (samples * 32767).astype("<i2"), []
        with subprocess.Popen(
            command, 0, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
        ) as child:
            started = time.monotonic()
            for at in range(0, len(pcm), size):
                time.sleep(max(0, started + at / rate_hz - time.monotonic()))
                child.stdin.write(pcm[at : at + size].tobytes())
                if at >= 10 * rate_hz and (not used or at + size >= len(pcm)):
                    ticks = Path(f"/proc/{child.pid}/stat").read_text().split()[13:15]
                    used.append(sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"))
        print(f"  {name}: {(used[1] - used[0]) / 30:.2%} of a core", flush=True)


def endurance(bench):
    """ten hours at 44.1 kHz, with the same command in every minute"""
    rng, minute = np.random.default_rng(6), np.zeros(60 * RATE_HZ, "f")
    heading = read_audio(COCKPIT.with_name("heading.wav")).samples[0]
    minute[20 * RATE_HZ :][: len(heading)] = heading
    minute = Resampler(RATE_HZ, 44_100).finish(
        minute[None] + rng.normal(0, 0.003, len(minute)).astype("f")
    )[0]
    chunks = np.array_split(minute[: 60 * 44_100], 599)
    listener = sayagain.Listener(recogniser(bench, COCKPIT), sample_rate=44_100)
    starts, peaks_mb = [], []
    for event in listener.listen(chunk for _ in range(600) for chunk in chunks):
        if isinstance(event, sayagain.Result) and event.accepted:
            starts.append(event.slot_details["heading"].start % 60)
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            peaks_mb.append(pages * resource.getpagesize() / 1e6)
    drift_ms = 1000 * (np.mean(starts[-60:]) - np.mean(starts[:60]))
    print(f"  accepted {len(starts)} of 600; times drift {drift_ms:.1f} ms from first hour to last")
    print(f"  memory after one hour {peaks_mb[59]:.1f} MB, after ten {peaks_mb[-1]:.1f} MB")


def arrays(bench):
    """seven simulated microphones: first-choice errors, commands not right, and CPU"""
    from benchmarks.dashboard import CENTRE, MICROPHONES, TALKER, Dashboard

    methods = {
        "centre": sayagain.Array(channel=CENTRE + 1),
        "adaptive": sayagain.Array(),
        "sum": sayagain.Array("sum"),
        "delay": sayagain.Array("delay"),
        "geometry": sayagain.Array("delay", microphones=MICROPHONES, talker=TALKER),
        "ica": sayagain.Array("ica"),
        "vote": sayagain.Array("vote"),
        "vote, 3 best": sayagain.Array("vote", nbest=3),
    }
    grammar = bench.options.corpora / "words/grammar.yaml"
    rows = _rows(bench, "words", recogniser(bench, grammar))
    dashboard = Dashboard(np.random.default_rng(7))
    diffuse = dashboard.diffuse(noise_named(bench, "street"))
    talk = np.concatenate([row.samples() for row in _rows(bench, "reading")])
    for snr_db, talk_db in ((5, None), (10, 6), (15, 0)):
        other = None if talk_db is None else talk
        clips = [
            Clip(dashboard.record(r.samples(), diffuse, snr_db, other, talk_db).T) for r in rows
        ]
        print(f"  {len(rows)} words, noise at {snr_db} dB, talker at {talk_db} dB")
        costs_s = {}
        for name, array in methods.items():
            recognizer = sayagain.Recognizer(grammar, model=bench.network, array=array)
            started, results = time.process_time(), list(map(recognizer.recognize, clips))
            costs_s[name] = time.process_time() - started
            ratio = costs_s[name] / costs_s["centre"]
            first, right = _right([Placed(row, 0, 0) for row in rows], results)
            print(f"    {name:13} {share(~first)}, {share(~right)}, {ratio:.1f} times", flush=True)


SUITES = {s.__name__: s for s in (stream, endpoints, hour, latency, idle, endurance, arrays)}
