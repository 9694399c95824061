"""Enrolment, and the file that holds it."""

import json
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from sayagain import Profile, ProfileError, Prompter, Recognizer, enroll, leave_one_out
from tests.conftest import CODES, RATE, hear, run_cli, say, takes_of, wav

WRITER = """
import sys, numpy as np, sayagain
rng = np.random.default_rng(int(sys.argv[2]))
for _ in range(int(sys.argv[3])):
    burst = rng.standard_normal(8000) * np.hanning(8000) ** 4
    sayagain.enroll(sys.argv[1], {"hiss": burst}, sample_rate=16000, engine="ames")
    print(flush=True)
"""


def start_writer(profile, seed, count):
    command = [sys.executable, "-c", WRITER, profile.path, str(seed), str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def test_a_manifest_creates_a_profile_and_another_extends_it(write, tmp_path, grammar_of):
    path = tmp_path / "new" / "me.profile"
    for label in ("anna", "boris"):
        write(wav(say(CODES[label], 1.1)), f"audio/{label}.wav")
        manifest = write(f"path,text\naudio/{label}.wav,{label}\n", "takes.csv")
        done = run_cli("enroll", path, "--manifest", manifest, "--json")
    assert json.loads(done.stdout)["words"] == {"anna": 1, "boris": 1}
    assert path.stat().st_mode & 0o077 == 0
    audio = write(wav(say(CODES["boris"])), "said.wav")
    done = run_cli("recognize", grammar_of("anna", "boris"), audio, "--profile", path, "--json")
    assert json.loads(done.stdout)["text"] == "boris"


def test_folders_are_named_by_word(write, tmp_path):
    write(wav(say("gear up")), "takes/gear_up/1.WAV")
    write(b"not audio", "takes/gear_up/notes.txt")
    done = run_cli("enroll", tmp_path / "p", "--folder", tmp_path / "takes", "--engine", "ames")
    assert (done.returncode, Profile(tmp_path / "p").words) == (0, {"gear up": 1})


@pytest.mark.parametrize(
    "table",
    [
        "\ufeffPath;Text\r\n\r\n1.wav;Café\r\n;\r\n".encode(),
        'My takes\n\nTEXT\tnote\tPATH\n"café"\t\t 1.wav \n'.encode("utf-16"),
        "sep=;\npath;text\n.\\1.wav;café".encode(),
    ],
)
def test_manifests_as_spreadsheets_save_them(write, tmp_path, table):
    write(wav(say("cafe")), "1.wav")
    assert enroll(tmp_path / "p", write(table, "m.csv"), engine="ames").profile.words == {"café": 1}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("1.wav,yes\n", "names the columns"),
        ("path,text\n", "no rows"),
        ("path,text\n1.wav,yes, please\n", "m.csv:2: the row has more cells"),
        ("path,text,text\n1.wav,yes,no\n", "two columns"),
    ],
)
def test_faulty_manifests_name_the_cause(write, tmp_path, table, cause):
    with pytest.raises(ProfileError, match=cause):
        enroll(tmp_path / "p", write(table, "m.csv"), engine="ames")
    assert not (tmp_path / "p").exists()


def test_bad_takes_are_named(profile, network, write):
    files = {
        "silent": np.zeros(RATE),
        "clipped": (say("tomato", 0.95) * 10).clip(-1, 1),
        "duplicate": say("tomato", 0.95).clip(-0.99, 0.99),
        "mislabelled": say("helicopter"),
        "unlike": say("six"),
    }
    paths = {code: write(wav(samples), f"{code}.wav") for code, samples in files.items()}
    report = enroll(profile, {"anna": [*paths.values(), paths["duplicate"]]}, model=network)
    remarks = {(remark.code, Path(remark.file).stem) for remark in report.skipped + report.warnings}
    assert remarks == {(code, code) for code in files}
    assert len(report.added) == 4


def test_words_said_alike_get_a_warning(profile, network):
    again = {"elena": [say("tomato", 0.9), say("tomato", 1.2)]}
    (remark,) = enroll(profile, again, sample_rate=RATE, model=network).warnings
    assert (remark.code, "'anna' and 'elena'" in remark.message) == ("alike", True)


def test_the_prompter_cycles_asks_again_and_resumes(tmp_path, network):
    def prompter():
        return Prompter(tmp_path / "p", ["left", "right"], takes=2, model=network)

    first = prompter()
    assert first.offer(np.zeros(RATE), sample_rate=RATE).code == "silent"
    asked = []
    for own, slowness in [(first, 1.0), (first, 1.0), (prompter(), 1.1), (prompter(), 1.1)]:
        asked.append(own.word)
        assert own.offer(say(own.word, slowness), sample_rate=RATE) is None
    assert (asked, prompter().word) == (["left", "right", "left", "right"], None)


def test_listing_removing_and_exporting(profile, tmp_path):
    listed = json.loads(run_cli("profile", "list", profile.path, "--json").stdout)
    assert listed["words"] == dict.fromkeys(CODES, 3)
    run_cli("profile", "remove", profile.path, "Boris", "--take", listed["takes"][0]["id"])
    assert profile.words == {"anna": 2, "carla": 3, "dmitri": 3}
    assert "no word 'zed'" in run_cli("profile", "remove", profile.path, "anna", "zed").stderr
    manifest = run_cli("profile", "export", profile.path, tmp_path / "out").stdout.strip()
    assert enroll(tmp_path / "copy", manifest, engine="ames").profile.words == profile.words


def test_leaving_one_out_finds_the_mislabelled_take(profile, network):
    (odd,) = enroll(profile, {"anna": say("sunshine")}, sample_rate=RATE, model=network).added
    wrong = [t for t in leave_one_out(profile, model=network).trials if not t.first_right]
    assert [(trial.take.id, trial.heard) for trial in wrong] == [(odd.id, "carla")]


def test_a_profile_survives_a_change_of_model(profile, grammar_of):
    recognizer = Recognizer(grammar_of(*CODES), model="tiny", profile=profile)
    assert hear(recognizer, CODES["carla"]).text == "carla"


def test_two_writers_lose_nothing(profile):
    writers = [start_writer(profile, seed, 15) for seed in (1, 2)]
    for writer in writers:
        writer.communicate()
    assert profile.words == dict.fromkeys(CODES, 3) | {"hiss": 30}


def test_a_kill_loses_nothing_that_was_stored(profile):
    for seed in range(3):
        before = len(profile.takes)
        with start_writer(profile, seed, 10_000) as writer:
            writer.stdout.readline()
            time.sleep(0.02 * seed)
            writer.kill()
            reported = 1 + len(writer.stdout.readlines())
        assert len(Profile(profile.path).takes) - before in (reported, reported + 1)


def test_a_full_disk_loses_nothing(profile, write):
    size = profile.path.stat().st_size

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size + 5000, size + 5000))

    files = [write(wav(take), f"more/elena/{i}.wav") for i, take in enumerate(takes_of("pepper"))]
    done = run_cli(
        "enroll", profile.path, "--folder", files[0].parents[1], preexec_fn=fill_the_disk
    )
    assert (done.returncode, "is it full?" in done.stderr) == (1, True)
    assert Profile(profile.path).words == dict.fromkeys(CODES, 3)


def test_damage_is_reported_and_the_file_left_untouched(profile):
    whole, rng = profile.path.read_bytes(), np.random.default_rng(0)
    sound = {take.id: take.pcm for take in profile.takes}
    damaged = [whole[: len(whole) // 2], whole[:50], b"x", b"path,text\n" * 512]
    for at in rng.integers(len(whole), size=60):
        damaged.append(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
    refused = 0
    for data in damaged:
        profile.path.write_bytes(data)
        try:  # a change in unused space is harmless
            assert {take.id: take.pcm for take in Profile(profile.path).takes} == sound
        except ProfileError:
            refused += 1
            with pytest.raises(ProfileError):
                enroll(profile.path, {"anna": say("tomato")}, sample_rate=RATE, engine="ames")
        assert profile.path.read_bytes() == data
    assert refused > 50


def test_a_newer_profile_is_refused(profile, write):
    with closing(sqlite3.connect(profile.path)) as database:
        database.execute("PRAGMA user_version = 99")
    before = profile.path.read_bytes()
    done = run_cli("profile", "remove", profile.path, "anna")
    assert (done.returncode, "upgrade sayagain" in done.stderr) == (1, True)
    assert profile.path.read_bytes() == before
