"""Choosing, fetching and caching networks."""

import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sayagain import ModelError, Recognizer, load_network
from sayagain.model.cache import CONVERTER_VERSION, cache_folder
from sayagain.model.hub import fetch
from tests.conftest import COCKPIT, HEADING, hear, run_cli

GERMAN = Path(__file__).with_name("german.flac")


def recognise_with(cache, *flags, **environment):
    environment = os.environ | {"SAYAGAIN_CACHE": str(cache)} | environment
    return run_cli(
        "recognize", COCKPIT, HEADING, "--json", "--effort=fast", *flags, env=environment
    )


@pytest.fixture
def filled_cache(network, tmp_path):
    (archive,) = cache_folder().glob(f"openai--whisper-tiny.en/*.v{CONVERTER_VERSION}.int8.zip")
    copy = tmp_path / "networks" / archive.parent.name / archive.name
    copy.parent.mkdir(parents=True)
    return shutil.copy(archive, copy)


@pytest.fixture
def no_hub(tmp_path):
    """An empty hub cache, and for the hub a local port that refuses connections."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{closed.getsockname()[1]}"
        yield {"HF_ENDPOINT": endpoint, "HF_HUB_CACHE": str(tmp_path / "hub")}


def test_two_first_runs_at_once_leave_one_network(network, tmp_path):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(recognise_with, [tmp_path] * 2)
    assert json.loads(first.stdout)["slots"] == {"heading": 270}
    assert second.stdout == first.stdout
    (archive,) = (p for p in tmp_path.glob("networks/*/*") if p.name != "lock")
    assert archive.name.startswith(f"{fetch('openai/whisper-tiny.en').name}.v")


def test_a_cached_network_needs_no_hub(filled_cache, tmp_path, no_hub):
    assert json.loads(recognise_with(tmp_path, **no_hub).stdout)["status"] == "accepted"
    assert not (tmp_path / "hub").exists()


def test_first_use_without_the_internet_says_what_to_do(tmp_path, no_hub):
    done = recognise_with(tmp_path, **no_hub)
    assert (done.returncode, done.stdout) == (1, "")
    assert "needs the internet" in done.stderr


@pytest.mark.parametrize(
    "damage", [lambda b: b[:5000], lambda b: b[: 9**7] + b"xx" + b[9**7 + 2 :]]
)
def test_a_damaged_cache_mends_itself(filled_cache, tmp_path, damage):
    broken = damage(filled_cache.read_bytes())
    filled_cache.write_bytes(broken)
    assert json.loads(recognise_with(tmp_path).stdout)["slots"] == {"heading": 270}
    assert filled_cache.read_bytes() != broken


def test_a_cache_that_cannot_be_written_is_named(write):
    done = recognise_with(write("", "a file"))
    assert done.returncode == 1
    assert "SAYAGAIN_CACHE" in done.stderr


def test_a_folder_needs_no_hub(tmp_path, no_hub):
    done = recognise_with(tmp_path, "--model", fetch("openai/whisper-tiny.en"), **no_hub)
    assert json.loads(done.stdout)["slots"] == {"heading": 270}


def test_unusable_models(tmp_path, monkeypatch):
    monkeypatch.setenv("SAYAGAIN_CACHE", str(tmp_path))
    folder = tmp_path / "model"
    with pytest.raises(ModelError, match="no model or folder"):
        load_network(folder)
    folder.mkdir()
    with pytest.raises(ModelError, match=r"lacks config\.json"):
        load_network(folder)
    for file in fetch("openai/whisper-tiny.en").iterdir():
        with file.open("rb") as source:
            (folder / file.name).write_bytes(source.read(3_000_000))
    with pytest.raises(ModelError, match="damaged"):
        load_network(folder)


def test_another_language_gets_a_multilingual_network(grammar_of):
    path = grammar_of("(öffne|schließe) die Tür {3..7,4:door}", "Licht (an|aus)", language="de")
    result = Recognizer(path).recognize(GERMAN, threshold=0)  # spoken by eSpeak NG
    assert (result.text, result.slots) == ("öffne die Tür sieben", {"door": 7})


def test_a_multilingual_network_speaks_english():
    result = hear(Recognizer(COCKPIT, model="tiny"), "Heading two seven zero.")
    assert result.slots == {"heading": 270}


@pytest.mark.parametrize(
    ("model", "language", "words"),
    [("tiny.en", "de", "only English"), ("tiny", "tlh", "not speak")],
)
def test_a_network_that_cannot_speak_the_language(grammar_of, model, language, words):
    with pytest.raises(ModelError, match=words):
        Recognizer(grammar_of("ja", language=language), model=model)


def python(code, **environment):
    environment = {n: v for n, v in os.environ.items() if not n.startswith("ORT_")} | environment
    return subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=50
    )


def test_a_hub_that_never_answers_is_given_up(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        done = python(
            "from sayagain.model import hub; hub._ANSWER_S = 0.1; hub.fetch('openai/whisper-tiny')",
            HF_ENDPOINT=f"http://127.0.0.1:{silent.getsockname()[1]}",
            HF_HUB_CACHE=str(tmp_path),
            HF_HUB_DISABLE_TELEMETRY="1",
        )
    assert "needs the internet" in done.stderr


def test_the_runtime_reports_to_nobody(tmp_path):
    """Its telemetry would begin by storing an id for the machine."""
    code = "import sayagain.runtime, os; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    assert python(code, HOME=str(tmp_path), XDG_CACHE_HOME=str(tmp_path)).stdout == "1\n"
    assert not list(tmp_path.iterdir())
