"""When to act and when to ask again, on synthesised speech."""

import numpy as np
import pytest

from sayagain import Recognizer
from tests.conftest import EXAMPLES, RATE, hear, say


@pytest.fixture
def robot(write, network):
    path = write("""
intents:
  Stop: {urgent: true, data: [{sentences: [stop]}]}
  Door: {threshold: 1, data: [{sentences: [open the door]}]}
  Order: {data: [{sentences: ["bring me a {size} {drink}"]}]}
  Play: {data: [{sentences: ["play {song}"]}]}
  Code: {data: [{sentences: ["enter {code}"]}]}
  Call: {data: [{sentences: ["call {who}"]}]}
lists:
  size: {values: [small, large]}
  drink: {values: [coffee, lemonade, water]}
  song: {wildcard: true}
  code: {spelling: {min: 1, max: 8}}
  who: {values: []}
""")
    return Recognizer(path, model=network)


@pytest.mark.parametrize(
    "text",
    [
        "Don't stop.",
        "Stop the music.",
        "Bring me a large whiskey.",
        "Bring me a large wine.",
        "Bring me a small.",
    ],
)
def test_near_misses_are_not_forced(robot, text):
    assert hear(robot, text).status == "rejected"


def test_a_number_outside_the_range_is_not_forced(cockpit):
    assert hear(cockpit, "Heading four hundred.").status == "rejected"


@pytest.mark.parametrize(
    ("text", "slots"),
    [
        ("Stop, stop, stop!", {}),
        ("Um, bring, bring me a small coffee.", {"size": "small", "drink": "coffee"}),
        ("Bring me a, um, large water.", {"size": "large", "drink": "water"}),
        ("Play yellow submarine.", {"song": "yellow submarine"}),
        ("Enter bravo seven tango.", {"code": "B7T"}),
    ],
)
def test_hesitation_urgency_free_text_and_spelling(robot, text, slots):
    result = hear(robot, text)
    assert (result.status, result.slots) == ("accepted", slots)


def test_an_intents_threshold_is_lowered_only_by_zero(robot):
    statuses = [hear(robot, "Open the door.", threshold=t).status for t in (None, 0.1, 0)]
    assert statuses == ["rejected", "rejected", "accepted"]


def test_reasons(cockpit, grammar_of, network):
    assert hear(cockpit, "What shall we have for dinner tonight?").reason == "not_a_command"
    assert hear(cockpit, "Turn left heading.").reason == "cut_off"
    speech = say("Heading two seven zero.")
    drowned = speech + np.random.default_rng(0).normal(0, 0.35, len(speech))
    assert cockpit.recognize(drowned, sample_rate=RATE, effort="fast").reason == "too_noisy"
    path = grammar_of("call {who}", lists={"who": {"values": ["Catherine", "Katherine"]}})
    assert (
        hear(Recognizer(path, model=network), "Call Katherine.", threshold=0.98).reason
        == "too_close"
    )


def test_each_value_has_its_own_times_and_confidence(robot):
    head, tail = say("Bring me a large"), say("whiskey.")
    result = robot.recognize(np.concatenate([head[:-3000], tail[3000:]]), sample_rate=RATE)
    size, drink = result.slot_details["size"], result.slot_details["drink"]
    assert size.confidence > 0.5 > drink.confidence
    assert result.start < size.start < size.end <= drink.start <= drink.end
    assert drink.start == pytest.approx((len(head) - 3000) / RATE, abs=0.3)


def test_lists_change_from_one_utterance_to_the_next(robot):
    contacts = ["Maria", "Dr. O'Brien"]
    assert not hear(robot, "Call Jonathan.", lists={"who": contacts}).accepted
    contacts.append("Jonathan")
    assert hear(robot, "Call Jonathan.", lists={"who": contacts}).slots == {"who": "Jonathan"}
    assert not hear(robot, "Call Jonathan.").accepted


def test_a_directory(robot, network):
    words = [key.decode().strip() for key in network.vocabulary.keys if key[1:].isalpha()]
    result = hear(robot, "Call Jonathan.", lists={"who": sorted(set(words))})
    assert result.slots == {"who": "jonathan"}


def test_states(network):
    recognizer = Recognizer(EXAMPLES / "coler.yaml", model=network)
    assert not hear(recognizer, "Altitude.").accepted
    state = hear(recognizer, "Autopilot.").next_state
    assert hear(recognizer, "Banana.", state=state).next_state == state == "autopilot"
    assert hear(recognizer, "Altitude.", state=state).next_state == "setting"
