"""The measurements. Each one's docstring is its heading."""

import statistics
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pocketsphinx
import soundfile

import sayagain
from benchmarks.bench import score, share
from benchmarks.floor import network_floor
from benchmarks.jsgf import to_jsgf
from sayagain.lab.rates import calibration_error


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


def values(bench):
    """the confidence of single values, and orders for things that are off the menu"""
    material = bench.material("coffee", noise="babble", snr_db=9)
    recognizer = sayagain.Recognizer(material.grammar, model=bench.network)
    confidence, right = [], []
    for row, file in zip(material.rows, material.files, strict=True):
        result = recognizer.recognize(file, threshold=0)
        confidence += [result.slot_details[name].confidence for name in result.slots]
        right += [row.slots.get(name) == value for name, value in result.slots.items()]
    error = calibration_error(confidence, right)
    print(f"  values in 9 dB babble: right {share(right)}, calibration error {error:.3f}")
    drinks = [value.spoken.text for value in recognizer.grammar.lists["coffeeDrink"].values]
    for noise in (None, "kitchen"):
        material = bench.material("coffee", noise=noise, snr_db=12)
        accepted = [
            recognizer.recognize(
                file, lists={"coffeeDrink": [d for d in drinks if d != row.slots["coffeeDrink"]]}
            ).accepted
            for row, file in zip(material.rows, material.files, strict=True)
        ]
        print(f"  drink not on the menu{', 12 dB' * bool(noise)}: accepted {share(accepted)}")


def formats(bench):
    """coffee at 9 dB through each grammar format, and spelled entries"""
    material = bench.material("coffee", noise="kitchen", snr_db=9)
    native = sayagain.load_grammar(material.grammar)
    jsgf = bench.scratch / "coffee.gram"
    jsgf.write_text(to_jsgf(native))
    rhino = bench.options.corpora.glob("../samples/grammars/rhino/*.yaml")
    for name, path in [
        ("native", material.grammar),
        ("JSGF", jsgf),
        *(("Rhino", p) for p in rhino),
    ]:
        results, done = bench.results(replace(material, grammar=path))
        if name == "JSGF":  # it has no tags, so the text is the result
            for best in (result["alternatives"][0] for result in results if result["alternatives"]):
                best |= sayagain.parse(native, best["text"]).to_dict()["alternatives"][0]
        ms = done.cpu_s / len(results) * 1000
        print(f"  {name:18} right {share(score(material, results).right)}, {ms:.1f} ms", flush=True)
    material = bench.material("entries", grammar=Path(__file__).with_name("entries.yaml"))
    bench.compare("entries", material, peer=False)


def directory(bench):
    """a list of 86,000 words from PocketSphinx's dictionary, beside the ten commands"""
    material = bench.material("words")
    source = Path(pocketsphinx.get_model_path("en-us/cmudict-en-us.dict"))
    entries = [line.split(maxsplit=1) for line in source.read_text().splitlines()]
    spoken = {row.text for row in material.rows}
    sounds = {sound for word, sound in entries if word in spoken}
    homophones = {word.partition("(")[0] for word, sound in entries if sound in sounds}
    others = sorted({word for word, _ in entries if word.isalpha()} - homophones)
    listed = [
        *spoken,
        *np.random.default_rng(0).choice(others, 86_000 - len(spoken), replace=False),
    ]
    path = bench.scratch / "directory.yaml"
    head = 'intents: {Say: {data: [{sentences: ["{word}"]}]}}\nlists:\n  word:\n    values:\n'
    path.write_text(head + "".join(f"      - {word}\n" for word in sorted(listed)))
    large = replace(material, grammar=path)
    first = replace(large, rows=large.rows[:1], files=large.files[:1], held=[True])
    print(f"  launch to exit with one word: {bench.ours(first)[1].wall_s:.2f} s")
    bench.compare("ten words", material, peer=False)
    bench.compare("86,000 words", large, peer=False)


SUITES = {
    suite.__name__: suite
    for suite in (orders, words, speed, rejection, values, formats, directory, precision)
}
