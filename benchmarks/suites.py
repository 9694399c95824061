"""The measurements. Each one's docstring is its heading."""

import statistics
import time
from dataclasses import replace

import numpy as np
import soundfile

import sayagain
from benchmarks.bench import score, share
from benchmarks.floor import network_floor
from benchmarks.measures import calibration_error


def orders(bench):
    """coffee orders in kitchen noise"""
    right = []
    for snr_db in range(6, 25, 3):
        material = bench.material("coffee", noise="kitchen", snr_db=snr_db)
        right += list(bench.compare(f"{snr_db} dB", material).right)
    print(f"  right, over all ratios: {share(right)}")


def words(bench):
    """ten commands, digits at 8 kHz, and digit strings"""
    for corpus in ("words", "digits", "strings"):
        bench.compare(corpus, bench.material(corpus))


def speed(bench):
    """CPU time of the whole process for each clip; all speakers, so ignore the accuracy"""
    single = bench.material("words", count=1000)
    bench.compare("1,000 words", single)
    bench.compare(
        "150 orders, 12 dB", bench.material("coffee", noise="kitchen", snr_db=12, count=150)
    )
    first = replace(single, rows=single.rows[:1], files=single.files[:1], held=[True])
    runs = [bench.ours(first)[1] for _ in range(5)]
    wall_s = statistics.median(done.wall_s for done in runs)
    print(f"  launch to exit with one word: {wall_s:.2f} s, {runs[0].peak_mb:.0f} MB")

    recognizer = sayagain.Recognizer(single.grammar, model=bench.network)
    times_ms = []
    for file in single.files:
        samples, rate_hz = soundfile.read(file, dtype="int16")
        started = time.perf_counter()
        recognizer.recognize(samples, sample_rate=rate_hz)
        times_ms.append((time.perf_counter() - started) * 1000)
    median, slow = np.percentile(times_ms, [50, 99])
    print(f"  library, one word at a time: median {median:.1f} ms, 99th percentile {slow:.1f} ms")
    costs = (f"{what} {ms:.2f} ms" for what, ms in network_floor(bench.network))
    print(f"  the network alone: {', '.join(costs)}")


def rejection(bench):
    """other speech and sounds that are accepted, and calibration"""
    for phone in (False, True):
        material = bench.material("words", grammar="words/yes-no.yaml", phone=phone, imposters=True)
        held = np.array(material.held)
        engines = {"sayagain": bench.ours} | ({} if bench.options.no_peer else {"peer": bench.peer})
        for name, engine in engines.items():
            scores, _ = engine(material)
            print(
                f"  yes/no{', telephone' * phone}, {name}: others accepted "
                f"{share(scores.accepted[~held])}, answers lost {share(~scores.right[held])}, "
                f"swapped {share((scores.accepted & ~scores.first_right)[held])}"
            )
    accepted = [
        bench.ours(bench.material(corpus, grammar=f"{owner}/grammar.yaml", imposters=True))[
            0
        ].accepted
        for corpus in ("reading", "sounds")
        for owner in ("coffee", "words", "strings")
    ]
    print(f"  reading and sounds, by three grammars: {share(np.concatenate(accepted))}")
    pooled = [
        bench.ours(bench.material("words", imposters=True, noise=noise, snr_db=10))[0]
        for noise in (None, "babble")
    ]
    confidence = np.concatenate([scores.confidence for scores in pooled])
    right = np.concatenate([scores.first_right for scores in pooled])
    print(
        f"  calibration error, words, clean and babble: {calibration_error(confidence, right):.3f}"
    )


def precision(bench):
    """first choice with int8 and with float32 weights"""
    exact = sayagain.load_network(bench.options.model, precision="float32")
    for corpus, noise in (("words", None), ("digits", None), ("coffee", "kitchen")):
        material = bench.material(corpus, noise=noise, snr_db=6)
        figures = []
        for name, network in (("int8", bench.network), ("float32", exact)):
            recognizer = sayagain.Recognizer(material.grammar, model=network)
            started = time.process_time()
            results = [recognizer.recognize(file).to_dict() for file in material.files]
            ms = (time.process_time() - started) / len(results) * 1000
            figures.append(f"{name} {share(score(material, results).first_right)}, {ms:.1f} ms")
        print(f"  {corpus + ', 6 dB' * bool(noise):18} {' | '.join(figures)}", flush=True)


SUITES = {suite.__name__: suite for suite in (orders, words, speed, rejection, precision)}
