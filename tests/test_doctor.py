"""`sayagain doctor`, and completion in a shell."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from sayagain.checkup import check_level
from tests.conftest import RATE, run_cli, say, stream
from tests.live import started


def test_a_working_microphone_passes(pulse):
    with started("doctor", "--json", "--seconds", 3, env=pulse.env) as doctor:
        doctor.err.next("Say a few words")
        pulse.speak(stream(0.3, "gear up", 0.5, "gear down", 0.5))
        assert json.loads(doctor.out.next("level"))["ok"]
        assert doctor.wait(30) == 0


def test_faults_are_all_named():
    done = run_cli("doctor", "--model", "no such model", "--device", "no such device")
    assert done.returncode == 1
    assert [line.split()[1] for line in done.stdout.splitlines() if "FAULT" in line] == [
        "model",
        "microphone",
    ]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (np.zeros_like, "muted"),
        (lambda speech: (20 * speech).clip(-1, 1), "down"),
        (lambda speech: speech / 1000, "microphone up"),
        (lambda speech: np.random.default_rng(0).normal(0, 0.1, len(speech)), "no speech"),
    ],
)
def test_a_bad_level_says_what_to_do(change, words):
    finding = check_level(change(say("gear up")), RATE)
    assert (finding.ok, words in finding.detail) == (False, True)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("rec", "recognize record"), ("listen --effort b", "balanced"), ("teams tr", "train")],
)
def test_bash_completes(typed, offered):
    script = f"""
        PATH="{Path(sys.executable).parent}:$PATH"
        eval "$(_SAYAGAIN_COMPLETE=bash_source sayagain)"
        COMP_WORDS=(sayagain {typed}); COMP_CWORD={len(typed.split())}
        _sayagain_completion sayagain; echo "${{COMPREPLY[@]}}"
    """
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == offered
