from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sayagain
from sayagain import OptionError, Recognizer
from tests.conftest import COCKPIT, HEADING, RATE, hear, say

COMMANDS = [
    ("Heading two seven zero.", "SetHeading", {"heading": 270}),
    ("Turn left heading zero nine zero.", "Turn", {"side": "left", "heading": 90}),
    (
        "Climb to five thousand five hundred feet.",
        "SetAltitude",
        {"direction": "climb", "altitude": 5500},
    ),
    ("Frequency one two one point five.", "TuneRadio", {"megahertz": 121, "decimals": "5"}),
    ("Engage autopilot.", "Autopilot", {"switch": "on", "system": "autopilot"}),
    ("Landing gear down.", "Gear", {"position": "down"}),
    ("Go around.", "GoAround", {}),
]
NOISE = np.random.default_rng(0).normal(0, 0.1, 3 * RATE)


def assert_unusable(result, status):
    assert (result.status, result.accepted) == (status, False)
    assert (result.text, result.intent, result.slots) == ("", None, {})
    assert result.reason
    assert result.detail


@pytest.mark.parametrize(("text", "intent", "slots"), COMMANDS)
def test_cockpit_commands(cockpit, text, intent, slots):
    result = hear(cockpit, text)
    assert (result.status, result.intent, result.slots) == ("accepted", intent, slots)
    assert (result.text, result.reason) == (text.lower().rstrip("."), None)


def test_the_one_call_form():
    result = sayagain.recognize(COCKPIT, HEADING)
    assert (result.file, result.slots) == (str(HEADING), {"heading": 270})


def test_words_that_no_dictionary_has(grammar_of, network):
    names = ["Zorblat", "Quindlemere", "Vashtorik"]
    path = grammar_of("call {name}", lists={"name": {"values": names}})
    recognizer = Recognizer(path, model=network)
    assert [hear(recognizer, f"Call {n}.", threshold=0).slots["name"] for n in names] == names


def test_alternatives_differ_in_meaning_and_are_ordered(grammar_of, network):
    values = [{"in": "(yes|yeah|yep)", "out": True}, {"in": "(no|nope)", "out": False}, "maybe"]
    path = grammar_of("{answer}", lists={"answer": {"values": values}})
    result = hear(Recognizer(path, model=network), "Yes.")
    answers = [alternative.slots["answer"] for alternative in result.alternatives]
    confidences = [alternative.confidence for alternative in result.alternatives]
    assert answers[0] is True
    assert len(answers) == len(set(answers)) > 1
    assert confidences == sorted(confidences, reverse=True)
    assert result.confidence == confidences[0] <= sum(confidences) <= 1


@pytest.mark.parametrize("text", ["What shall we have for dinner tonight?", "Banana."])
def test_other_speech_is_rejected_unless_the_threshold_is_zero(cockpit, text):
    result = hear(cockpit, text)
    assert_unusable(result, "rejected")
    assert hear(cockpit, text, threshold=0).text == result.alternatives[0].text


def test_two_commands_in_one_clip_are_not_cut_to_one(cockpit):
    both = np.concatenate([say("Landing gear down."), say("Heading two seven zero.")])
    assert_unusable(cockpit.recognize(both, sample_rate=RATE), "rejected")


@pytest.mark.parametrize(
    ("samples", "status"),
    [
        (np.zeros(RATE), "no_speech"),
        (np.full(RATE, 0.5), "no_speech"),
        (NOISE, "no_speech"),
        (np.sin(np.arange(2 * RATE) * 0.02) + NOISE[: 2 * RATE] / 50, "no_speech"),
        (NOISE[:800], "too_short"),
        (np.pad(NOISE[:100], RATE), "too_short"),
        (np.zeros(301 * RATE, np.int16), "too_long"),
    ],
)
def test_clips_with_no_command_even_at_threshold_zero(cockpit, samples, status):
    assert_unusable(cockpit.recognize(samples, sample_rate=RATE, threshold=0), status)


@pytest.mark.parametrize(("repeats", "threshold"), [(9, None), (20, 0)])
def test_long_speech_is_too_long(cockpit, repeats, threshold):
    talk = np.tile(say("What shall we have for dinner tonight?"), repeats)
    samples = np.concatenate([say("Go around."), talk])
    assert_unusable(cockpit.recognize(samples, sample_rate=RATE, threshold=threshold), "too_long")


def test_a_command_is_found_and_timed_in_long_silence(cockpit):
    speech = say("Heading two seven zero.")
    loud = np.flatnonzero(np.abs(speech) > 0.02) / RATE
    samples = np.pad(speech, (40 * RATE, 20 * RATE))
    samples += np.random.default_rng(1).normal(0, 1e-3, len(samples))
    result = cockpit.recognize(samples, sample_rate=RATE)
    assert result.slots == {"heading": 270}
    assert (result.start, result.end) == pytest.approx((40 + loud[0], 40 + loud[-1]), abs=0.15)


def test_results_depend_on_neither_order_nor_threads(cockpit, network):
    texts = [text for text, _, _ in COMMANDS] + ["Banana."]
    expected = [hear(cockpit, text) for text in texts]
    fresh = Recognizer(COCKPIT, model=network)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda text: hear(fresh, text), texts[::-1] * 3)) == expected[::-1] * 3
    two_threads = Recognizer(COCKPIT, threads=2)
    assert [hear(two_threads, text) for text in texts] == expected


def test_changing_a_result_changes_no_later_one(write, network):
    path = write("intents: {Go: {data: [{sentences: [go around], slots: {flaps: [1]}}]}}")
    recognizer = Recognizer(path, model=network)
    hear(recognizer, "Go around.").slots["flaps"].append(2)
    assert hear(recognizer, "Go around.").slots == {"flaps": [1]}


def test_wrong_arguments(cockpit):
    with pytest.raises(OptionError, match="sample_rate"):
        cockpit.recognize(np.zeros(RATE))
    with pytest.raises(OptionError, match="only for arrays"):
        cockpit.recognize(b"\0" * RATE, sample_rate=RATE)
    with pytest.raises(OptionError, match="0 to 1"):
        cockpit.recognize(HEADING, threshold=float("nan"))
