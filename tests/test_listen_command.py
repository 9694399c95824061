"""`sayagain listen` and `enroll` on files, pipes, and a real virtual microphone."""

import json
import os
import pty
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from sayagain import Profile
from tests.conftest import COCKPIT, EXAMPLES, HEADING, RATE, run_cli, say, stream, wav
from tests.live import running, started


def pcm(samples):
    return (samples * 32767).astype("<i2").tobytes()


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_file_gives_a_line_for_each_utterance(write, tmp_path):
    file = write(wav(stream(1, "terrain on", 2, "good morning", 2, "map north")), "long.wav")
    done = run_cli("listen", COCKPIT, "--input", file, "--json", "--keep-rejected", tmp_path / "k")
    assert [line["text"] for line in lines(done)] == ["terrain on", "", "map north"]
    assert (done.returncode, len(list(tmp_path.glob("k/*.wav")))) == (0, 1)
    assert 'ChartLayer layer="terrain"' in run_cli("listen", COCKPIT, "--input", file).stdout


def test_standard_input_is_raw_or_a_recording():
    audio = stream(1, "terrain on", 1)
    floats = ["--format", "f32le", "--channels", 2]
    for data, options in [(np.repeat(audio, 2).tobytes(), floats), (wav(audio), [])]:
        done = run_cli("listen", COCKPIT, "--input", "-", "--json", *options, input=data)
        assert [line["text"] for line in lines(done)] == ["terrain on"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_result_is_flushed_at_once_and_a_signal_ends_cleanly(stop):
    with started("listen", COCKPIT, "--input", "-", "--json") as child:
        child.stdin.write(pcm(stream(1, "terrain on", 0.6)))
        child.stdin.flush()
        assert json.loads(child.out.next())["text"] == "terrain on"
        child.send_signal(stop)
        assert child.wait(10) == 0


def test_stations(write, grammar_of):
    one, two = stream(1, "terrain on", 4)[: 4 * RATE], stream(1, "good morning", 4)[: 4 * RATE]
    file = write(wav(np.column_stack([one, two])), "two.wav")
    station = f"2={grammar_of('good morning')}"
    done = run_cli("listen", COCKPIT, "--input", file, "--json", "--station", station)
    heard = sorted((line["channel"], line["text"]) for line in lines(done))
    assert heard == [(1, "terrain on"), (2, "good morning")]


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--input", "missing.wav"], 1, "missing.wav: cannot read"),
        (["--input", COCKPIT], 1, "not audio"),
        (["--input", HEADING, "--channel", 2], 1, "no channel 2"),
        (["--input", HEADING, "--pause", 99], 2, "from 0.2 to 10"),
        (["--input", HEADING, "--station", 1], 2, "its own channel"),
        (["--input", HEADING, "--push-to-talk", "f9"], 2, "needs live sound"),
    ],
)
def test_faults_are_named(options, status, words):
    done = run_cli("listen", COCKPIT, *options)
    assert (done.returncode, words in done.stderr) == (status, True)


def test_a_profile_keeps_a_slow_speakers_limits(tmp_path):
    run_cli("profile", "set", tmp_path / "p", "--pause", 3)
    assert "3 s, and last 40 s" in run_cli("profile", "set", tmp_path / "p", "--longest", 40).stdout
    assert "1.2 s" in run_cli("profile", "set", tmp_path / "p", "--reset").stdout


def test_the_autopilot_flies(write):
    file = write(wav(stream(1, "heading one two zero", 2, "good morning", 15)), "flight.wav")
    flown = subprocess.check_output([sys.executable, EXAMPLES / "autopilot.py", file], text=True)
    assert "Say again?" in flown
    assert flown.splitlines()[-1].startswith("120°")


def test_a_microphone_is_heard_and_its_loss_reported(pulse):
    assert "default microphone" in run_cli("devices", env=pulse.env).stdout
    assert "sayagain devices" in run_cli("listen", COCKPIT, "--device", "x", env=pulse.env).stderr
    with started("listen", COCKPIT, "--json", "--device", "default", env=pulse.env) as child:
        child.err.next("Listening to")
        child.err.next("only zeros")
        pulse.speak(say("terrain on"))
        assert json.loads(child.out.next())["text"] == "terrain on"
        pulse.server.kill()
        child.err.next("has stopped")
        assert child.wait(10) == 1


def test_a_slow_reader_gets_an_overrun_and_no_old_command(pulse):
    program = (
        "import sayagain, sys\n"
        f"listener = sayagain.Listener({str(COCKPIT)!r}, partials=False)\n"
        "with sayagain.Microphone() as microphone:\n"
        "    print('open', flush=True)\n"
        "    input()\n"
        "    for event in listener.listen(microphone):\n"
        "        print(getattr(event, 'code', getattr(event, 'text', '')), flush=True)\n"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with running(sys.executable, "-c", program, env=pulse.env, **pipes) as child:
        child.stdout.readline()
        pulse.speak(stream(0.5, "terrain on", 3))
        child.stdin.write("\n")
        pulse.speak(stream(1, "map north", 0.5))
        heard = [line.strip() for line in iter(child.stdout.readline, "map north\n")]
        assert "overrun" in heard
        assert "terrain on" not in heard


def test_a_terminal_shows_the_level_and_the_result(pulse):
    main, terminal = pty.openpty()
    command = [sys.executable, "-m", "sayagain", "listen", COCKPIT, "--sounds"]
    with running(*command, stdout=terminal, stderr=terminal, env=pulse.env | {"TERM": "xterm"}):
        shown = b""
        while b"Listening" not in shown:
            shown += os.read(main, 2**16)
        pulse.speak(stream(1, "terrain on", 1))
        while b"switch=" not in shown:
            shown += os.read(main, 2**16)
    assert "██".encode() in shown
    assert b"Warning" not in shown


def test_enrolling_at_the_microphone_stops_and_resumes(pulse, tmp_path):
    command = ["enroll", tmp_path / "p", "tomato", "sunshine", "--takes", 1]
    for word, status in (("tomato", "2/2"), ("sunshine", None)):
        with started(*command, env=pulse.env) as child:
            child.err.next(f"Say: {word}")
            time.sleep(0.5)
            pulse.speak(stream(0.5, word, 0.5))
            if status:
                child.err.next(status)
                child.send_signal(signal.SIGINT)
            assert child.wait(30) == 0
    assert Profile(tmp_path / "p").words == {"sunshine": 1, "tomato": 1}
    played = run_cli("profile", "play", tmp_path / "p", "tomato", env=pulse.env)
    assert (played.returncode, played.stdout) == (0, "1: tomato\n")
