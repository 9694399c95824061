"""`sayagain teams` from the command line, and its pages in Chromium."""

import csv
import json
import shlex
import signal
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect
from threadpoolctl import threadpool_limits

from sayagain import teams
from sayagain.cli import main
from tests.conftest import EXAMPLES, RATE, stream, wav
from tests.test_docs import blocks

TURNS, SCORES = EXAMPLES / "teams/turns.csv", EXAMPLES / "teams/scores.csv"
MISSION = EXAMPLES / "teams/mission.vtt"
MARKUP = "<img src=x onerror=alert(1)></script>"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    handler = signal.getsignal(signal.SIGTERM)
    with threadpool_limits(1):
        yield
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("teams") / "team.model"
    teams.train(teams.read_corpus(TURNS, SCORES), permutations=19).save(path)
    return path


def run(*arguments, status=0, group=("teams",), **options):
    done = CliRunner().invoke(
        main, [*group, *map(str, arguments)], catch_exceptions=False, **options
    )
    assert done.exit_code == status, done.output
    return done


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def live(*arguments, **options):
    command = [sys.executable, "-m", "sayagain", "teams", "live", "--json", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def test_the_manual_works_as_printed(capsys):
    for line in blocks("docs/teams.md", "sh")[0].splitlines():
        done = run(*shlex.split(line)[1:], group=())
    exec(blocks("docs/teams.md", "python")[0])
    for shown in (done.stdout, capsys.readouterr().out):
        assert "Like the known failure" in shown
        assert "The topic changed: landing" in shown


def test_evaluate_and_noise_print_one_object_and_draw_it(page, tmp_path):
    outputs = "--json", "--report", "r.html"
    (summary,) = lines(run("evaluate", TURNS, SCORES, *outputs, "--csv", "r.csv"))
    rows = csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines())
    pairs = np.array([(row["score"], row["predicted"]) for row in rows], float)
    assert summary["r"] == pytest.approx(np.corrcoef(pairs.T)[0, 1], abs=1e-3)
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator("circle")).to_have_count(summary["missions"])
    (study,) = lines(run("noise", TURNS, SCORES, *outputs, "--level", "57%", "--samples", 1))
    assert [level["name"] for level in study["levels"]] == ["57% LPC", "57% MELP"]
    assert study["verbatim"]["r"]["ridge"]["r"] == summary["r"]
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.get_by_role("img")).to_have_count(4)


def test_predict_goes_on_past_an_empty_mission(model, write, tmp_path):
    odd = write(MISSION.read_bytes(), "=1+1.vtt")
    done = run("predict", model, write("", "nil.txt"), odd, "--json", "--csv", "p.csv", status=1)
    (own,) = lines(done)
    assert own["low"] < own["score"] < own["high"]
    assert "empty missions have no prediction: 'nil'" in done.stderr
    assert f"\n'=1+1,{own['score']}," in (tmp_path / "p.csv").read_text()


@pytest.mark.parametrize(
    ("arguments", "status", "fault"),
    [
        (["evaluate", TURNS, "absent.csv"], 1, "cannot read the file"),
        (["evaluate", SCORES, TURNS], 1, "no row names the columns"),
        (["evaluate", TURNS, "s.csv", "--csv", "s.csv"], 2, "would be overwritten"),
        (["noise", TURNS, SCORES, "--level", "12%"], 2, "choose from"),
        (["predict", SCORES, MISSION], 1, "not a team model"),
        (["debrief", TURNS], 1, "there are 30 missions; give --mission one of 'A1'"),
        (["debrief", MISSION, "absent.wav"], 1, "absent.wav: cannot read"),
        (["debrief", MISSION, "--speaker", "A"], 2, "names its own speakers"),
        (["live", TURNS, "--idle", 0], 1, "a second mission begins"),
        (["live", "--follow"], 2, "give one transcript"),
    ],
)
def test_faults(arguments, status, fault):
    assert fault in run(*arguments, status=status).stderr


def test_a_briefing_needs_no_model_and_words_stay_text(page, write, tmp_path):
    rows = [f"{MARKUP},0,2,is {MARKUP} there?", "B,3,4,yes", f"{MARKUP},5,6,good", "B,50,51,hello?"]
    run("debrief", write("\n".join(["speaker,start,end,text", *rows]), "<b>.csv"))
    page.goto((tmp_path / "briefing.html").as_uri())
    expect(page.locator("h1")).to_have_text("Briefing: <b>")
    expect(page.locator(".member h2")).to_have_text([MARKUP, "B"])
    expect(page.locator("#answers td")).to_have_text(["", "1", "1", ""])
    expect(page.locator(".member").last).to_contain_text("1, 1 unanswered")
    expect(page.locator("img, button, #passages")).to_have_count(0)
    shown = run("live", write("A\x1b[2J: [red]hello", "odd.txt")).stdout
    assert shown.strip() == r"A\x1b[2J: [red]hello"


def test_from_recordings_to_a_briefing_that_plays(page, model, write, tmp_path, network):
    pilot = stream(0.5, "We missed the bridge, and the photo is no good.", 6)
    camera = stream(5, "Nobody told me the altitude.", 1)
    files = write(wav(pilot), "pilot.wav"), write(wav(camera), "camera")
    run("debrief", *files, "--model", model, "--speech-model", "tiny.en", "--transcript", "t.csv")
    (mission,) = teams.read_missions("t.csv")
    assert [turn.speaker for turn in mission.turns] == ["pilot", "camera"]
    page.goto((tmp_path / "briefing.html").as_uri())
    expect(page.locator("#similar .past")).to_have_count(5)
    button = page.locator(".member", has_text="the altitude").get_by_role("button").first
    button.click()
    expect(button).to_have_attribute("aria-pressed", "true")
    expect(button).to_have_attribute("aria-pressed", "false", timeout=20_000)
    played = "a => [a.played.start(0), a.played.end(0), a.duration]"
    start, end, length = page.locator("audio").evaluate(played)
    assert start == pytest.approx(5, abs=0.7)
    assert mission.turns[1].end < end < length == pytest.approx(len(pilot) / RATE, abs=1)


def test_live_gives_the_same_from_a_file_a_pipe_and_a_growing_file(model, write, tmp_path):
    whole = lines(run("live", MISSION, "--model", model, "--json"))
    assert whole[-1]["score"] == lines(run("predict", model, MISSION, "--json"))[0]["score"]
    data = MISSION.read_bytes()
    with live("-", "--model", model, stdin=subprocess.PIPE) as piped:
        piped.stdin.write(data[:300])
        piped.stdin.flush()
        assert json.loads(piped.stdout.readline()) == whole[0]
        piped.stdin.write(data[300:])
        piped.stdin.close()
        assert [json.loads(line) for line in piped.stdout] == whole[1:]
    path = write(data[:300], "growing.vtt")
    with live(path, "--follow", "--model", model, "-o", "end.html") as following:
        try:
            events = [json.loads(following.stdout.readline())]
            with path.open("ab") as file:
                file.write(data[300:] + b"\n")
            while events[-1].get("text") != "Touchdown. Engine off.":
                events.append(json.loads(following.stdout.readline()))
        finally:
            following.terminate()
        assert following.wait() == 0
    assert events == whole[: len(events)]
    assert "Touchdown" in (tmp_path / "end.html").read_text("utf-8")


def test_live_hears_a_microphone(pulse, network):
    with live("--speech-model", "tiny.en", "--speaker", "Pilot", env=pulse.env) as listening:
        try:
            assert any(b"Listening" in line for line in listening.stderr)
            pulse.speak(stream(1, "Nobody told me the altitude.", 1))
            turn = json.loads(listening.stdout.readline())
        finally:
            listening.terminate()
        assert listening.wait() == 0
    assert turn["speaker"] == "Pilot"
    assert "altitude" in turn["text"]
