import json
import re
import subprocess
import sys

import pytest

from tests.conftest import COCKPIT, HEADING, run_cli

pytestmark = pytest.mark.usefixtures("network")

CONTRACT = "file status text intent slots confidence start end reason alternatives"


@pytest.mark.parametrize("threads", [1, 2])
def test_one_json_line_for_each_file_and_the_batch_goes_on(write, threads):
    files = [HEADING, write(b"", "empty.wav"), "missing.wav", HEADING]
    done = run_cli("recognize", COCKPIT, *files, "--json", "--threads", threads)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, done.stderr) == (1, "")
    assert [line["file"] for line in lines] == list(map(str, files))
    assert [line["reason"] for line in lines] == [None, "empty", "not_found", None]
    assert all(set(CONTRACT.split()) <= set(line) for line in lines)
    assert lines[0] == lines[3]
    assert lines[0]["alternatives"][0]["slots"] == lines[0]["slots"] == {"heading": 270}


def test_standard_input():
    done = run_cli("recognize", COCKPIT, "-", "--json", input=HEADING.read_bytes())
    assert (done.returncode, json.loads(done.stdout)["text"]) == (0, "heading two seven zero")


def test_a_rejection_is_a_result():
    done = run_cli("recognize", COCKPIT, HEADING, "--threshold", "1")
    assert done.returncode == 0
    assert "rejected" in done.stdout
    assert "nearest: heading two seven zero" in done.stdout


def test_the_table_shows_names_as_text(write):
    odd = write(HEADING.read_bytes(), "[bold]x\x1b[31m.wav")
    done = run_cli("recognize", COCKPIT, odd, "missing.wav")
    assert re.search(r"\[bold\]x\\x1b\[31m.wav +accepted +\d\.\d\d +heading two", done.stdout)
    assert "SetHeading heading=270" in done.stdout
    assert "1 accepted, 1 error" in done.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["-", "-"],
        ["x", "--threshold", "2"],
        ["x", "--threshold", "nan"],
        ["x", "--threads", "0"],
    ],
)
def test_wrong_usage(arguments):
    done = run_cli("recognize", COCKPIT, *arguments)
    assert (done.returncode, done.stdout) == (2, "")


def test_a_faulty_grammar(write):
    path = write("intents:\n  Go: {data: [{sentences: ['go (']}]}")
    done = run_cli("recognize", path, HEADING, "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert f"{path}:2: " in done.stderr


def test_examples_are_copied_and_never_overwritten(tmp_path):
    edited = tmp_path / "examples" / "cockpit.yaml"
    run_cli("examples", cwd=tmp_path)
    edited.write_text("mine")
    assert run_cli("examples", cwd=tmp_path).returncode == 0
    assert edited.read_text() == "mine"
    assert (tmp_path / "examples" / "heading.wav").read_bytes() == HEADING.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], "numpy"), (["recognize", COCKPIT, HEADING], "torch|onnx|huggingface_hub")],
)
def test_only_what_is_needed_is_imported(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "sayagain", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "click" in imports
    assert not re.search(rf"\| +({unwanted})$", imports, re.MULTILINE)
