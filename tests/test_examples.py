"""The default engine with a profile, and what the profile learns in use."""

import numpy as np
import pytest

from sayagain import OptionError, Profile, ProfileError, Recognizer, enroll
from sayagain.profiles.profile import LEARNT_IN_USE, LEARNT_KEPT
from tests.conftest import CODES, RATE, hear, say, takes_of

NAMES = {"name": {"values": [*CODES, "peter"]}}


@pytest.fixture
def recognizer(grammar_of, network, profile):
    sentences = "{name}", "call {name} [at home]", "{name:first} {name:second} {name:third}"
    grammar = grammar_of(*sentences, "hang up", lists=NAMES)
    return Recognizer(grammar, model=network, profile=profile)


def test_the_examples_decide_where_the_label_is_not_what_is_spoken(recognizer):
    assert [hear(recognizer, spoken).text for spoken in CODES.values()] == list(CODES)


@pytest.mark.parametrize("text", ["peter", "hang up", "call peter at home"])
def test_words_with_no_example_still_work(recognizer, text):
    assert hear(recognizer, text).text == text


@pytest.mark.parametrize("text", ["umbrella", "call umbrella", "the tomato is on the table"])
def test_other_speech_is_rejected(recognizer, text):
    assert hear(recognizer, text).status == "rejected"


def test_an_enrolled_name_inside_a_sentence(recognizer):
    result = hear(recognizer, "call helicopter at home")
    assert (result.text, result.slots) == ("call boris at home", {"name": "boris"})
    assert result.start < result.slot_details["name"].start < result.slot_details["name"].end


def test_a_connected_string(recognizer):
    assert hear(recognizer, "marmalade helicopter tomato").text == "dmitri boris anna"
    assert hear(recognizer, "sunshine tomato marmalade", threshold=0).text == "carla anna dmitri"


def test_a_list_of_foreign_names_costs_the_other_commands_nothing(grammar_of, network, profile):
    grammar = grammar_of("{name}", "cancel", lists={"name": {"values": list(CODES)}})
    assert hear(Recognizer(grammar, model=network, profile=profile), "cancel").text == "cancel"


def test_the_profile_is_an_argument_of_each_call(grammar_of, network, profile, tmp_path):
    swapped = {"anna": takes_of("helicopter"), "boris": takes_of("tomato")}
    other = enroll(tmp_path / "other", swapped, sample_rate=RATE, model=network).profile
    shared = Recognizer(grammar_of(*CODES), model=network)
    texts = [hear(shared, "tomato", profile=own).text for own in (profile, other.path, None)]
    assert texts == ["anna", "boris", ""]


def test_a_correction_teaches_and_can_be_undone(recognizer, profile):
    for slowness in (0.9, 1.15):
        result = recognizer.recognize(say("strawberry", slowness), sample_rate=RATE)
        result.correct("anna")
    assert hear(recognizer, "strawberry").text == "anna"
    assert len(Profile(profile.path).undo(2)) == 2
    assert hear(recognizer, "strawberry").status == "rejected"
    assert profile.undo() == []


def test_a_correction_replaces_a_confirmation(recognizer, profile):
    result = hear(recognizer, "tomato")
    result.confirm()
    result.correct("boris")
    assert (profile.words["anna"], profile.words["boris"]) == (3, 4)
    with pytest.raises(ProfileError, match="not a command"):
        result.correct("no such thing")


def test_confirming_a_sentence_teaches_the_name_in_it(recognizer):
    (take,) = hear(recognizer, "call helicopter at home").confirm()
    assert (take.text, take.duration_s < 1.1) == ("boris", True)


def test_nothing_is_learnt_unasked(recognizer, profile, cockpit):
    before = profile.path.read_bytes()
    hear(recognizer, "tomato")
    hear(recognizer, "umbrella", learn=True)
    assert profile.path.read_bytes() == before
    hear(recognizer, "tomato", learn=True)
    assert [take.origin for take in profile.select("anna")][-1] == "unconfirmed"
    with pytest.raises(OptionError, match="needs a profile"):
        hear(cockpit, "tomato", learn=True)
    with pytest.raises(ProfileError, match="with a profile"):
        hear(cockpit, "heading two seven zero").confirm()


def test_learning_is_bounded_and_keeps_the_enrolled_takes(recognizer, profile):
    rng, word, sizes = np.random.default_rng(0), say("tomato"), []
    for _ in range(LEARNT_KEPT + 10):
        noisy = word + rng.normal(0, 0.002, len(word))
        recognizer.recognize(noisy, sample_rate=RATE).confirm()
        sizes.append(profile.path.stat().st_size)
    assert profile.words["anna"] == 3 + LEARNT_IN_USE
    assert sizes[-1] < sizes[LEARNT_KEPT] + 20_000
    profile.undo(None)
    assert profile.words["anna"] == 3
