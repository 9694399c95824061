"""What users store. Earlier code wrote the files in `stored`: add to them, and never change one."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from sayagain import Profile, Recognizer, compare, load_grammar
from sayagain.serve.phone.calls import Calls
from tests.conftest import COCKPIT, EXAMPLES, HEADING, hear, run_cli

MAIN = "from sayagain.cli import main; main()"


@pytest.fixture(autouse=True)
def _among_copies(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("stored"), tmp_path / "stored"))
    Path("words.txt").write_text("anna\nboris\n")


def test_a_profile_of_format_1(network):
    assert Profile("v1.profile").words == {"anna": 1, "boris": 1}
    recognizer = Recognizer("words.txt", model=network, profile="v1.profile")
    assert hear(recognizer, "sunshine").text == "boris"


def test_a_threshold_of_format_1():
    shutil.copy("v1.threshold", "words.txt.threshold")
    assert load_grammar("words.txt").threshold == 0.83


def test_a_lab_run_of_format_1():
    assert compare("v1.run.json", "v1.run.json")
    assert "100" in run_cli("compare", "v1.run.json", "v1.run.json").stdout


def test_a_team_model_of_format_1():
    done = run_cli("teams", "predict", "v1.model", EXAMPLES / "teams/mission.vtt", "--json")
    assert [json.loads(done.stdout)[key] for key in ("low", "score", "high")] == [37, 51, 66]


def test_calls_of_format_1():
    calls = Calls(Path("v1.calls"))
    assert calls.get("first")["slots"] == {"answer": "yes"}
    assert (calls.summary()["automated"], len(calls.unsent(0))) == (1, 1)


def cut_short(code, *arguments, size, killed, **options):
    """No file may grow past `size`: the write fails as on a full disk, or the writer is killed."""
    limit = f"import resource, signal; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
    action = f"signal.signal(signal.SIGXFSZ, signal.{'SIG_DFL' if killed else 'SIG_IGN'})"
    command = [sys.executable, "-B", "-c", f"{limit}\n{action}\n{code}", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == (-signal.SIGXFSZ if killed else 1), done.stderr
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize("killed", [False, True])
class TestAWriteThatIsCutShort:
    def test_leaves_a_team_model(self, killed):
        before, data = Path("v1.model").read_bytes(), EXAMPLES / "teams"
        command = "teams", "train", data / "turns.csv", data / "scores.csv", "-o", "v1.model"
        cut_short(MAIN, *command, size=20_000, killed=killed)
        assert Path("v1.model").read_bytes() == before

    def test_leaves_a_lab_run(self, killed, write):
        before = Path("v1.run.json").read_bytes()
        manifest = write(f"path,text\n{HEADING},heading 270\n", "manifest.csv")
        command = "evaluate", COCKPIT, manifest, "--workers", 1, "--save", "v1.run.json"
        cut_short(MAIN, *command, size=9000, killed=killed)
        assert Path("v1.run.json").read_bytes() == before

    def test_leaves_every_call_that_was_stored(self, killed):
        code = """if True:
            import pathlib, sayagain.serve.phone.calls as own
            calls = own.Calls(pathlib.Path("v1.calls"))
            try:
                for number in range(1000):
                    calls.add(calls.get("first") | {"id": str(number)}, unsent=False)
                    print(number, flush=True)
            except own.DialogError:
                raise SystemExit(1)
        """
        stored = cut_short(code, size=100_000, killed=killed).stdout.split()
        calls = Calls(Path("v1.calls"))
        assert stored
        assert all(calls.get(name) for name in ["first", *stored])

    def test_leaves_no_network_in_the_cache(self, killed, network, tmp_path, monkeypatch):
        monkeypatch.setenv("SAYAGAIN_CACHE", str(tmp_path / "cache"))
        cut_short(MAIN, "fetch", "--effort", "fast", size=10**6, killed=killed)
        assert not list(tmp_path.rglob("*.zip"))
