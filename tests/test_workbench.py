"""The workbench in Chromium, with a recording as its microphone."""

import csv
import re

import pytest
from playwright.sync_api import expect

from benchmarks.servers import Server
from tests.conftest import COCKPIT, HEADING, say, stream, wav
from tests.live import chromium

expect.set_options(timeout=40_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(COCKPIT, "--profiles", tmp_path_factory.mktemp("profiles")) as server:
        yield server


@pytest.fixture
def opened(server, write):
    """Gives the page at a view, with a microphone that says some parts over and over."""
    faults = []
    with chromium() as launch:

        def opened(view, *parts):
            sound = write(wav(stream(*parts or [1])), "microphone.wav")
            fakes = [f"--use-fake-{kind}-for-media-stream" for kind in ("ui", "device")]
            page = launch(*fakes, f"--use-file-for-fake-audio-capture={sound}")
            page.on("pageerror", lambda error: faults.append(error))
            page.on(
                "request",
                lambda r: r.url.startswith((server.url, "data:", "blob:")) or faults.append(r),
            )
            page.goto(f"{server.url}/#{view}")
            expect(page.locator("#samples li")).not_to_have_count(0)
            return page

        yield opened
    assert faults == []


def hold(page, seconds):
    page.keyboard.down(" ")
    page.wait_for_timeout(1000 * seconds)
    page.keyboard.up(" ")


def test_one_click_to_a_first_command(opened):
    page = opened("try", 1, "heading two seven zero", 2)
    page.get_by_role("button", name="Listen").click()
    expect(page.locator("#verdict")).to_contain_text("heading two seven zero")
    expect(page.locator("#details")).to_contain_text("270")
    expect(page.get_by_role("img", name="with speech from")).to_be_visible()


def test_a_held_key_a_file_and_a_rejection(opened, write):
    page = opened("try", 0.5, "map north", 9)
    hold(page, 2.5)
    expect(page.locator("#verdict")).to_contain_text("map north")
    page.get_by_label("Open a file").set_input_files(write(wav(say("good morning")), "a.wav"))
    expect(page.locator("#verdict")).to_contain_text("Say again")
    page.get_by_label("Open a file").set_input_files(COCKPIT)
    expect(page.get_by_role("alert")).to_contain_text("not audio")


def test_the_editor_shows_faults_in_place_and_text_stays_text(opened):
    page = opened("try")
    page.locator("#source").fill("intents:\n  A:\n    dta: []")
    expect(page.locator("#fault")).to_contain_text("did you mean 'data'")
    expect(page.locator("#gutter b")).to_contain_text("3")
    hostile = "<img src=x onerror=alert(1)>"
    page.locator("#source").fill(
        f'intents: {{"{hostile}": {{data: [{{sentences: ["heading {{0..360:h}}"]}}]}}}}'
    )
    expect(page.locator("#fault")).to_contain_text("cockpit-draft")
    page.get_by_label("Open a file").set_input_files(HEADING)
    expect(page.locator("#verdict")).to_contain_text(hostile)


def test_enrolment_prompts_redoes_and_finds_words_that_are_alike(opened):
    page = opened("enrol", 0.3, "tomato", 0.8)
    page.get_by_label("Name").fill("ann")
    page.get_by_label("Takes of each").fill("2")
    page.get_by_label("Words, one").fill("one\nother")
    page.get_by_role("button", name="Start").click()
    for word in ("one", "other", "one", "other"):
        expect(page.locator("#prompt")).to_have_text(f"Say: {word}")
        hold(page, 1.4)
    expect(page.locator("#prompt")).to_contain_text("Every word")
    page.get_by_role("button", name="Play take 1 of one").click()
    page.get_by_role("button", name="Redo take 1 of one").click()
    expect(page.locator("#prompt")).to_have_text("Say: one")
    hold(page, 1.4)
    expect(page.locator("#prompt")).to_contain_text("Every word")
    expect(page.get_by_role("button", name="Play take")).to_have_count(4)
    page.get_by_role("button", name="confusable").click()
    expect(page.locator("#alike")).to_contain_text("one / other")


def test_a_dialog_by_typing_and_by_voice(opened):
    page = opened("dialogs", 0.5, "nope", 9)
    expect(page.locator("#map svg")).to_be_visible()
    page.get_by_role("button", name="Call").click()
    page.get_by_label("Your answer").fill("weather")
    page.keyboard.press("Enter")
    expect(page.locator("#map .here")).to_have_attribute("data-step", "more")
    page.locator("#dialog-hold").focus()
    hold(page, 2)
    expect(page.locator("#outcome")).to_contain_text("ended as completed")


def test_the_lab_runs_on_a_folder_and_opens_its_report(opened, write, tmp_path):
    write(wav(say("map north")), "corpus/audio/a.wav")
    write(
        f"path,text\naudio/a.wav,map north\naudio/a.wav,map south\n{HEADING},heading 270",
        "corpus/manifest.csv",
    )
    page = opened("evaluate")
    page.get_by_label("A folder").set_input_files(tmp_path / "corpus")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#lab-result")).to_contain_text(
        "33.3% right"
    )  # no file of the server's is read
    with page.expect_popup() as report:
        page.get_by_role("link", name="Open the report").click()
    expect(report.value.get_by_role("button", name="Play")).to_have_count(1)


def test_the_workload_experiment(opened):
    page = opened("workload", 1.5, "four five six", 1)
    page.get_by_label("Participant").fill("2")
    page.get_by_label("Seconds for").fill("5")
    page.locator("#noise").select_option("rotor")
    expect(page.get_by_label("Its volume")).to_have_value("-40")
    page.get_by_role("button", name="Begin").click()
    expect(page.locator("#task")).to_contain_text("Type:")
    page.keyboard.type("".join(re.findall(r"\d", page.locator("#task").inner_text())))
    expect(page.locator("#task")).to_have_text("Done")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    rows = list(csv.DictReader(download.value.path().open()))
    assert (rows[0]["medium"], rows[0]["right"]) == ("keyboard", "true")
    assert (rows[-1]["medium"], rows[-1]["entered"]) == ("voice", "456")
    assert {float(row["normalised_error"]) for row in rows} == {1}  # the stick was idle
