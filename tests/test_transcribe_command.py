"""`sayagain transcribe`, and the formats that it writes."""

import base64
import csv
import io
import json
import os

import pytest
from click.testing import CliRunner

from sayagain.audio.mp3 import base64_mp3
from sayagain.cli import main
from sayagain.transcription.formats import WRITERS
from sayagain.transcription.turns import Turn, Word
from tests.conftest import run_cli, stream, wav

READY = "tell me when you are ready"


def invoke(*arguments):
    arguments = ["transcribe", "--model", "tiny.en", *map(str, arguments)]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def written(kind, *turns):
    writer = WRITERS[kind](file := io.StringIO())
    for turn in turns:
        writer.write(turn, "=mission", "red")
    writer.end()
    return file.getvalue()


@pytest.fixture
def recording(write):
    return write(wav(stream(0.5, READY, 0.5)), "sortie.wav")


def test_one_run_writes_every_format(recording, tmp_path):
    paths = {kind: tmp_path / "out" / f"a{writer.suffix}" for kind, writer in WRITERS.items()}
    outputs = [part for path in paths.values() for part in ("-o", path)]
    options = ["--model", "tiny.en", "--speaker", "Zoë\x1b\n", "--team", "red", "--json"]
    done = run_cli("transcribe", recording, *options, *outputs)
    assert (done.returncode, done.stderr) == (0, "")
    turn, saved = json.loads(done.stdout), {k: p.read_text("utf-8-sig") for k, p in paths.items()}
    assert turn["text"].lower().rstrip(".") == READY
    assert [word["text"] for word in turn["words"]] == turn["text"].split()
    assert saved["text"] == f"Zoë: {turn['text']}\n"
    assert json.loads(saved["json"]) == [json.loads(saved["jsonl"])] == [turn]
    (row,) = csv.DictReader(io.StringIO(saved["csv"]))
    assert row == {name: str(turn[name]) for name in row}
    assert list(row.items())[:3] == [("mission", "sortie"), ("team", "red"), ("speaker", "Zoë")]
    assert saved["srt"].endswith(f"\nZoë: {turn['text']}\n\n")
    assert saved["vtt"].endswith(f"\n<v Zoë>{turn['text']}\n\n")
    assert sorted((tmp_path / "out").iterdir()) == sorted(paths.values())


def test_separate_recordings_go_on_past_one_that_cannot_be_read(recording, write, tmp_path):
    broken, output = write(b"not sound", "broken.wav"), tmp_path / "{name}.srt"
    done = invoke(broken, recording, "--separate", "--json", "-o", output)
    fault, turn = map(json.loads, done.stdout.splitlines())
    assert (done.exit_code, fault["reason"], turn["mission"]) == (1, "unreadable", "sortie")
    assert "broken.wav" in done.stderr
    assert [path.name for path in tmp_path.glob("*.srt*")] == ["sortie.srt"]


def test_damage_in_a_recording_loses_only_that_part(write, tmp_path):
    sound = base64.b64decode(base64_mp3([stream(1, READY, 6, READY, 1)[None]], 32_000))
    middle = len(sound) // 2
    damaged = write(sound[:middle] + bytes(2000) + sound[middle + 2000 :], "damaged.mp3")
    done = run_cli("transcribe", "--model", "tiny.en", damaged, "-o", tmp_path / "out.txt")
    assert (done.returncode, done.stderr.count("damaged.mp3 is damaged")) == (0, 1)
    assert (tmp_path / "out.txt").read_text().lower().count(READY) == 2


def test_a_failed_run_leaves_the_older_transcript(write, tmp_path):
    older = write("Ann: hello\n", "older.txt")
    done = invoke(write(b"", "empty.wav"), "-o", older)
    assert done.exit_code == 1
    assert "empty.wav: the file is empty" in done.stderr
    assert older.read_text() == "Ann: hello\n"
    assert len(list(tmp_path.iterdir())) == 2


def test_wrong_usage_is_refused_and_inputs_are_never_overwritten(recording, write, tmp_path):
    terms = write("medevac", "terms.txt")
    os.link(recording, alias := tmp_path / "alias.csv")
    for arguments, message in [
        (["--terms", terms, "-o", terms], "is an input"),
        (["-o", alias], "is an input"),
        (["-o", recording], "must end in .txt"),
        (["-o", terms, "-o", terms], "written twice"),
        (["--json", "--format", "csv"], "not both"),
        ([alias, "--separate", "--format", "srt"], "its own subtitles"),
        ([recording] * 16, "add --separate"),
    ]:
        done = invoke(recording, *arguments)
        assert (done.exit_code, done.stdout) == (2, "")
        assert message in done.stderr
    assert terms.read_text() == "medevac"


def test_words_stay_text():
    turn = Turn("@<b>", "=1 --> <i>&{\\an8}", 3661.5, 3662.0)
    assert written("csv", turn).splitlines()[1] == f"'=mission,red,'@<b>,3661.5,3662.0,'{turn.text}"
    assert written("vtt", turn) == (
        "WEBVTT\n\n01:01:01.500 --> 01:01:02.000\n<v @&lt;b&gt;>=1 --&gt; &lt;i&gt;&amp;{\\an8}\n\n"
    )
    _, timing, text = written("srt", turn).strip().split("\n")
    assert timing == "01:01:01,500 --> 01:01:02,000"
    assert not set(text) & set("<>{}")
    assert json.loads(written("json")) == []


def test_long_turns_become_short_cues_in_time_order():
    words = tuple(Word(f" word{n}", n / 2, n / 2 + 0.4) for n in range(40))
    text = "".join(word.text for word in words).strip()
    subtitles = written("vtt", Turn("A", text, 0, 20, words=words), Turn("B", "yes", 3, 4))
    cues = [cue.split("\n") for cue in subtitles.strip().split("\n\n")[1:]]
    assert cues == sorted(cues)
    assert cues[1][1] == "<v B>yes"
    lines = [line.removeprefix("<v A>") for cue in cues[:1] + cues[2:] for line in cue[1:]]
    assert " ".join(lines) == text
    assert max(map(len, lines)) <= 42
    assert max(map(len, cues)) == 3
