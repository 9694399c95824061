"""Measurements of listening to a stream. Each one's docstring is its heading."""

import itertools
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
from benchmarks.scenes import judged, matched, results_of, scene
from benchmarks.voices import recogniser
from sayagain.audio.clip import Clip
from sayagain.audio.files import read_audio
from sayagain.audio.resample import RATE_HZ, Resampler
from sayagain.lab.conditions import load_noise
from sayagain.lab.dashboard import CENTRE, MICROPHONES, TALKER, Dashboard
from sayagain.signal.detectors import BLOCK

COCKPIT = Path(sayagain.__file__).parent / "examples" / "cockpit.yaml"
DETECTORS = ("neural", "lamel")
NOISES = ("helicopter", "kitchen", "street", "cafe", "babble")


def _noise(bench, name):
    return load_noise(bench.noise(name))


def _rows(bench, corpus, recognizer=None, *, held=True):
    rows = read_corpus(bench.options.corpora / corpus, bench.options.part)
    if recognizer:
        rows = [r for r in rows if sayagain.parse(recognizer.grammar, r.text).accepted == held]
    return list(np.random.default_rng(0).permutation(rows))[: bench.options.limit]


def _compared(recognizer, samples, placed):
    """With the true endpoints, and with each detector."""
    rows, margin = [place.row for place in placed], RATE_HZ // 4
    spans = ((round(place.start_s * RATE_HZ), round(place.end_s * RATE_HZ)) for place in placed)
    true = [recognizer.recognize(Clip(samples[None, a - margin : b + margin])) for a, b in spans]
    yield "true ends", *judged(recognizer, rows, true, true)
    for detector in DETECTORS:
        found = results_of(
            sayagain.Listener(recognizer, endpoints=detector, partials=False), samples
        )
        yield detector, *judged(recognizer, rows, matched(placed, found), found)


def stream(bench):
    """100 orders among 50 read sentences, 1.5 s apart, at 10 dB; three shuffles"""
    recognizer = recogniser(bench, "coffee/grammar.yaml")
    for noise, seed in itertools.product(NOISES[:2], range(3)):
        rng = np.random.default_rng(seed)
        orders = rng.permutation(_rows(bench, "coffee"))[:100]
        rows = rng.permutation([*orders, *np.resize(_rows(bench, "reading"), 50)])
        outcomes = _compared(recognizer, *scene(rows, _noise(bench, noise), 10, 1.5, rng))
        parts = (f"{name} {right.sum()} right, {false} false" for name, _, right, false in outcomes)
        print(f"  {noise}: {' | '.join(parts)}", flush=True)


def endpoints(bench):
    """ten commands, 3 s apart at 10 dB: first choice, right, and false commands"""
    recognizer = recogniser(bench, "words/grammar.yaml")
    for noise in NOISES:
        rows, rng = _rows(bench, "words", recognizer), np.random.default_rng(2)
        outcomes = _compared(recognizer, *scene(rows, _noise(bench, noise), 10, 3, rng))
        parts = (f"{name} {a.mean():.1%} {b.mean():.1%} {false}" for name, a, b, false in outcomes)
        print(f"  {noise:10} {' | '.join(parts)}", flush=True)


def hour(bench):
    """false commands in an hour of noise, sounds and unrelated talk"""
    words, rng = recogniser(bench, "words/grammar.yaml"), np.random.default_rng(3)
    others = [*_rows(bench, "words", words, held=False), *_rows(bench, "arabic")]
    talk = [r for name in ("reading", "sounds", "entries", "strings") for r in _rows(bench, name)]
    parts = []
    for noise in NOISES:
        for snr_db in (10, 25):
            rows = rng.permutation([*rng.choice(talk, 70), *rng.choice(others, 40)])
            samples, _ = scene(rows, _noise(bench, noise), snr_db, 1.5, rng)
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
            rows, _noise(bench, "helicopter"), snr_db, 2, np.random.default_rng(4)
        )
        listener, results, given_s, clock_s = sayagain.Listener(recognizer), [], {}, 0.0
        for at in range(0, len(samples), BLOCK):
            started = time.perf_counter()
            events = listener.feed(samples[at : at + BLOCK])
            clock_s = max(clock_s, (at + BLOCK) / RATE_HZ) + time.perf_counter() - started
            results += [event for event in events if isinstance(event, sayagain.Result)]
            given_s |= {id(event): clock_s for event in events}
        own = zip(placed, matched(placed, results), strict=True)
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
    sounds |= {name: 0.3 * _noise(bench, name) for name in ("helicopter", "kitchen")}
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
    methods = {
        "centre": sayagain.Array(channel=CENTRE),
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
    dashboard = Dashboard(_noise(bench, "street"), rng := np.random.default_rng(7))
    talk = np.concatenate([row.samples() for row in _rows(bench, "reading")])
    for snr_db, talk_db in ((5, None), (10, 6), (15, 0)):
        other = None if talk_db is None else talk
        clips = [dashboard.record(r.samples(), snr_db, rng, other, talk_db) for r in rows]
        print(f"  {len(rows)} words, noise at {snr_db} dB, talker at {talk_db} dB")
        costs_s = {}
        for name, array in methods.items():
            recognizer = sayagain.Recognizer(grammar, model=bench.network, array=array)
            started, results = time.process_time(), list(map(recognizer.recognize, clips))
            costs_s[name] = time.process_time() - started
            ratio = costs_s[name] / costs_s["centre"]
            first, right, _ = judged(recognizer, rows, results, results)
            print(f"    {name:13} {share(~first)}, {share(~right)}, {ratio:.1f} times", flush=True)


SUITES = {s.__name__: s for s in (stream, endpoints, hour, latency, idle, endurance, arrays)}
