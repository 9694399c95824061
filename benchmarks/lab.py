"""Measurements of the lab itself. Each one's docstring is its heading."""

import itertools
import json
import shutil
import statistics
import time

from benchmarks.corpora import read_corpus
from benchmarks.processes import run
from benchmarks.voices import draws


def _manifest(bench, rows, count):
    path = bench.scratch / f"{count}.csv"
    lines = (
        f"{r.path},{r.speaker},{r.text}\n" for r in itertools.islice(itertools.cycle(rows), count)
    )
    path.write_text("path,speaker,text\n" + "".join(lines))
    return path


def lab_speed(bench):
    """launch to exit on the 1,618 clips of words; medians of three"""
    folder = bench.options.corpora / "words"
    files, grammar = [row.path for row in read_corpus(folder)], folder / "grammar.yaml"
    commands = [
        ["recognize", grammar, *files, "--threads", 1],
        *(["evaluate", grammar, folder, "--workers", count] for count in (1, 2)),
    ]
    times = [[run("-m", "sayagain", *own, "--json").wall_s for own in commands] for _ in range(3)]
    added, doubled = (statistics.median(t[a] / t[b] for t in times) for a, b in ((1, 0), (1, 2)))
    print(
        f"  evaluate takes {added:.2f} of recognize's time; two cores give {doubled:.2f} times one"
    )


def lab_scale(bench):
    """digits over and over in 20 dB rotor noise, with the ames engine and a report"""
    from playwright.sync_api import sync_playwright

    draw, report = next(draws(bench, "digits", 25, engine="ames")), bench.scratch / "report.html"
    options = ["--engine", "ames", "--profile", draw.profile.path, "--noise", "rotor", "--snr", 20]
    for count in (10_000, 100_000):
        inputs = bench.options.corpora / "digits/grammar.yaml", _manifest(bench, draw.rest, count)
        done = run("-m", "sayagain", "evaluate", *inputs, *options, "--json", "--report", report)
        print(f"  {count:,} clips: {done.wall_s:.0f} s, {done.peak_mb:.0f} MB", flush=True)
    right = json.loads(done.lines[0])["right"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        page.goto(report.as_uri())
        page.get_by_role("button", name="Play").first.wait_for()
        print(
            "  its report has "
            f"{right['total'] - right['count']:,} errors in {report.stat().st_size / 1e6:.0f} MB, "
            f"and opens in {time.perf_counter() - started:.2f} s"
        )


SUITES = {suite.__name__: suite for suite in (lab_speed, lab_scale)}
