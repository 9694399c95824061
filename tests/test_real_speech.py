"""Floors on held-out real speech, loose enough for a small sample."""

import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import numpy as np
import pytest

from benchmarks.bench import Bench
from benchmarks.corpora import read_corpus
from benchmarks.voices import draws, pooled, recogniser, spoken, trials
from sayagain import Recognizer, evaluate
from sayagain.audio.files import read_audio
from sayagain.lab.corpus import Corpus
from sayagain.signal.noise import add_noise
from tests.conftest import RATE, SHARED, needs_shared

pytestmark = needs_shared
CORPORA = SHARED / "corpora"


@pytest.mark.parametrize(
    ("corpus", "floor"), [("words", 0.96), ("digits", 0.95), ("strings", 0.85)]
)
def test_first_choice(corpus, floor):
    rows = read_corpus(CORPORA / corpus, "held-out")
    run = evaluate(CORPORA / corpus / "grammar.yaml", Corpus(corpus, rows.__iter__), workers=1)
    assert run.summary["first_choice"]["rate"] > floor


def test_a_larger_network_keeps_its_place_in_a_sentence():
    recognizer = Recognizer(CORPORA / "strings" / "grammar.yaml", model="base.en")
    rows = read_corpus(CORPORA / "strings", "held-out")[:20]
    assert sum(recognizer.recognize(r.path, threshold=0).slots == r.slots for r in rows) >= 17


def test_orders_in_kitchen_noise(network):
    recognizer = Recognizer(CORPORA / "coffee" / "grammar.yaml", model=network)
    noise, rng = read_audio(CORPORA / "noise" / "kitchen.flac").mono(), np.random.default_rng(0)
    right = [
        recognizer.recognize(add_noise(row.samples(), noise, 9, rng), sample_rate=RATE).slots
        == row.slots
        for row in read_corpus(CORPORA / "coffee", "held-out")
    ]
    assert np.mean(right) > 0.95


@pytest.mark.parametrize("owner", ["coffee", "words", "strings"])
def test_reading_and_sounds_are_turned_away(network, owner):
    recognizer = Recognizer(CORPORA / owner / "grammar.yaml", model=network)
    rows = read_corpus(CORPORA / "reading", "held-out") + read_corpus(
        CORPORA / "sounds", "held-out"
    )
    accepted = [row.path.name for row in rows if recognizer.recognize(row.path).accepted]
    assert len(accepted) <= (owner == "strings")  # one sneeze passes for "two"


def test_the_benchmark_runs_both_programs():
    command = [sys.executable, "-m", "benchmarks", CORPORA / "coffee", "--limit", "3"]
    output = subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True)
    assert "right 100.0% (3/3)" in output
    assert "CPU ratio" in output


@pytest.mark.parametrize(
    ("corpus", "engine", "takes", "floor"),
    [
        ("arabic", "whisper", 3, 0.98),
        ("digits", "ames", 25, 0.92),
        ("digits", "tes", 25, 0.82),
        ("digits", "templates", 25, 0.97),
        ("digits", "hmm", 25, 0.97),
    ],
)
def test_first_choice_with_a_profile(network, tmp_path, corpus, engine, takes, floor):
    options = Namespace(corpora=CORPORA, part="held-out", model=network.name, limit=None)
    bench = Bench(options, tmp_path)
    draw = next(draws(bench, corpus, takes, engine=engine))
    recognizer = recogniser(bench, f"{corpus}/grammar.yaml", engine)
    scores = pooled(trials(recognizer, draw.profile, spoken(bench, draw.rest, None)))
    assert scores.first_right.mean() > floor
