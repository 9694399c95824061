"""Accuracy against noise and against CPU, for each effort."""

from dataclasses import replace

import soundfile

from benchmarks.processes import run
from sayagain.lab.rates import calibration_error

CONDITIONS = (
    *(("coffee", "babble", snr_db) for snr_db in (12, 9, 6, 3)),
    ("coffee", "cafe", 6),
    ("coffee", "kitchen", 0),
    ("coffee", "helicopter", 0),
    ("words", "babble", 6),
    ("words", "cafe", 6),
)


def _measure(bench, effort):
    run("-m", "sayagain", "fetch", "--model", bench.options.model, "--effort", effort)
    for corpus, noise, snr_db in CONDITIONS:
        material = replace(bench.material(corpus, noise=noise, snr_db=snr_db), effort=effort)
        scores, done = bench.ours(material)
        audio_s = sum(soundfile.info(file).duration for file in material.files)
        print(
            f"  {corpus}, {snr_db} dB {noise}: first choice {scores.first_right.mean():.1%}, "
            f"right {scores.right.mean():.1%}, "
            f"wrong {(scores.accepted & ~scores.first_right).mean():.1%} of {len(material.files)}, "
            f"calibration error {calibration_error(scores.confidence, scores.first_right):.3f}, "
            f"{done.cpu_s / len(material.files) * 1000:.0f} ms, "
            f"{done.cpu_s / audio_s:.3f} of real time, {done.peak_mb:.0f} MB",
            flush=True,
        )
    material = bench.material("words", noise="babble", snr_db=6, imposters=True)
    scores, _ = bench.ours(replace(material, effort=effort))
    print(
        "  words and imposters, 6 dB babble: "
        f"wrong {(scores.accepted & ~scores.first_right).mean():.1%} of {len(material.files)}, "
        f"calibration error {calibration_error(scores.confidence, scores.first_right):.3f}"
    )


def effort_fast(bench):
    """in babble and loud noise, with one pass"""
    _measure(bench, "fast")


def effort_balanced(bench):
    """in babble and loud noise, by default"""
    _measure(bench, "balanced")


def effort_max(bench):
    """in babble and loud noise, with small.en in the second pass"""
    _measure(bench, "max")


SUITES = {suite.__name__: suite for suite in (effort_fast, effort_balanced, effort_max)}
