"""The dialog machine, with typed answers."""

import json
import random

import pytest
from lxml import etree

from sayagain import Dialog, DialogError, Recognizer
from sayagain.dialog.drawing import drawing
from sayagain.dialog.requests import Ask, Do
from sayagain.dialog.typed import carry
from tests.conftest import CODES, EXAMPLES, hear, run_cli

BILLING = EXAMPLES / "billing.dialog.yaml"


@pytest.fixture
def dialog_of(write):
    def dialog_of(functions=None, top=(), **steps):
        return Dialog(write(json.dumps({"steps": steps, **dict(top)})), functions)

    return dialog_of


def typed(dialog, *lines, **numbers):
    """The call's record, and what it said."""
    talk, said, lines = dialog.start(**numbers), [], iter(lines)
    carry(talk, said.append, lambda: next(lines, "/hang up"))
    return talk.log.to_dict(), said


@pytest.mark.parametrize(
    ("expect", "line", "value"),
    [
        ("yes_no", "yeah", "yes"),
        ("yes_no", "nope", "no"),
        ("yes_no", "/keys 2", "no"),
        ("yes_no", "what did you say", None),
        ({"digits": 3}, "zero zero seven", "007"),
        ({"digits": 3}, "/keys 12", None),
        ({"number": {"from": 1, "to": 99}}, "forty two", 42),
        ({"number": {"from": 1, "to": 50}}, "/keys 51", None),
        ("date", "March fourteenth", "03-14"),
        ("date", "the second of May twenty twenty seven", "2027-05-02"),
        ("date", "February thirtieth", None),
        ("date", "/keys 20280229", "2028-02-29"),
        ("time", "three thirty p.m.", "15:30"),
        ("time", "twelve oh five a.m.", "00:05"),
        ("time", "three thirty", None),
        ("time", "/keys 2359", "23:59"),
        ({"choice": {"sales": ["sales", "buying"], "repairs": "repairs"}}, "buying", "sales"),
        ({"choice": ["sales", "repairs"]}, "/keys 2", "repairs"),
    ],
)
def test_the_built_in_questions(dialog_of, expect, line, value):
    assert typed(dialog_of(q={"ask": "?", "expect": expect}), line)[0]["slots"].get("q") == value


@pytest.mark.parametrize(
    ("expect", "text", "value"),
    [
        ("date", "March fourteenth, twenty twenty seven", "2027-03-14"),
        ("date", "the twenty first of June", "06-21"),
        ("time", "three thirty P.M.", "15:30"),
        ("time", "nine o'clock in the morning", "09:00"),
        ("time", "ten fifteen in the evening", "22:15"),
        ("number", "two hundred and fifty", 250),
        ("yes_no", "yeah", "yes"),
        ("yes_no", "nope", "no"),
        ("yes_no", "what did you say?", None),
    ],
)
def test_they_can_be_spoken(dialog_of, network, expect, text, value):
    talk = dialog_of(q={"ask": "?", "expect": expect, "confirm": "never"}).start()
    talk.reply(hear(Recognizer(talk.request.question.grammar, model=network), text))
    assert talk.log.slots.get("q") == value


def test_a_grammar_gives_its_intent_and_slots(dialog_of):
    dialog = dialog_of(q={"ask": "?", "expect": {"grammar": str(EXAMPLES / "cockpit.yaml")}})
    assert typed(dialog, "heading ninety")[0]["slots"] == {"q": "SetHeading", "heading": 90}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "hear anything"),
        ("pardon", "understand"),
        ("/too long", "too long"),
        ("/too short", "too short"),
        ("/keys 7", "valid"),
    ],
)
def test_each_failure_has_its_prompt_and_the_second_goes_to_the_operator(dialog_of, line, words):
    dialog = dialog_of(
        top={"operator": "0"}, q={"ask": "First", "retry": "Second", "expect": "yes_no"}
    )
    record, said = typed(dialog, line, line)
    assert (words in said[1], said[1].endswith("Second")) == (True, True)
    assert (record["outcome"], record["transfer_to"]) == ("operator", "0")


def test_the_file_may_say_otherwise(dialog_of):
    ask = {"ask": "?", "expect": "yes_no", "attempts": 4, "prompts": {"no_speech": ["A", "B"]}}
    dialog = dialog_of(
        q=ask | {"on_failure": "end"}, other={"say": "x"}, end={"hang_up": "gave_up"}
    )
    record, said = typed(dialog, "", "", "", "")
    assert (said, record["outcome"]) == (["?", "A?", "B?", "B?"], "gave_up")


def test_what_may_be_said_anywhere(dialog_of):
    dialog = dialog_of(
        a={"ask": "A", "expect": "date"}, b={"ask": "B", "expect": "digits", "confirm": "always"}
    )
    lines = [
        "help",
        "repeat",
        "/keys *",
        "May first",
        "one two",
        "start over",
        "June first",
        "cancel",
    ]
    record, said = typed(dialog, *lines)
    assert said[1].startswith("You can also say")
    assert (record["outcome"], record["slots"], record["failures"]) == (
        "cancelled",
        {"a": "06-01"},
        [],
    )
    assert (
        typed(dialog, "operator")[0]["outcome"]
        == typed(dialog, "/keys 0")[0]["outcome"]
        == "operator"
    )
    assert typed(dialog, *["help"] * 50)[0]["outcome"] == "operator"


def test_verification_offers_each_choice_once_and_logs_the_overhead(dialog_of):
    dialog = dialog_of(q={"ask": "Digit", "expect": {"digits": 1}})
    record, said = typed(dialog, "five | nine", "no", "no", "five | nine | four", "yes")
    assert said == [
        "Digit",
        "I heard five. Is that right?",
        "Was it nine?",
        "Let's try again. Digit",
        "I heard four. Is that right?",
    ]
    assert (record["slots"], record["overhead"]) == ({"q": "4"}, 2)


@pytest.mark.parametrize(
    ("options", "line", "read_back"),
    [
        ({}, "five", False),
        ({}, "five | nine", True),
        ({"confirm": "never"}, "five | nine", False),
        ({"critical": True}, "five", True),
        ({"confirm": "always"}, "/keys 5", True),
    ],
)
def test_when_to_confirm(dialog_of, options, line, read_back):
    _, said = typed(dialog_of(q={"ask": "Digit", "expect": {"digits": 1}, **options}), line)
    assert (len(said) == 2) == read_back


def test_a_doubtful_yes_confirms_nothing(dialog_of):
    dialog = dialog_of(q={"ask": "Digit", "expect": {"digits": 1}, "confirm": "always"})
    record, _ = typed(dialog, "five", *["yes | no"] * 3)
    assert (record["outcome"], record["slots"]) == ("operator", {})


def test_no_caller_can_lock_it_up_or_dial_a_forbidden_number():
    dialog, rng = Dialog(BILLING), random.Random(0)
    lines = [
        "",
        "yes",
        "no",
        "yes | no",
        "help",
        "start over",
        "ann",
        "answer",
        "answer",
        "busy",
        "/too long",
    ]
    lines += [f"/keys {keys}" for keys in ("11", "9005550000", "5145550199", "51455501991234", "*")]
    outcomes = set()
    for _ in range(300):
        called = rng.choice(["5145550123", "9005550000", "sip:x@y"])
        record, said = typed(dialog, *rng.choices([*lines, "/hang up"], k=3000), called=called)
        outcomes.add(record["outcome"])
        assert all("calling 514555" in line for line in said if "[calling" in line)
        assert "51455501991234" not in json.dumps(record)
    assert outcomes == {"connected", "refused", "no_answer", "operator", "hung_up"}


def test_secrets_and_card_numbers_stay_out_of_the_record(dialog_of):
    seen = []
    functions = {"pay": lambda slots: seen.append(slots) or {"receipt": f"card {slots['card']}"}}
    dialog = dialog_of(
        functions,
        card={"ask": "?", "expect": {"digits": 16}},
        pin={"ask": "?", "expect": {"digits": 4}, "secret": True},
        pay={"do": "pay"},
    )
    record, _ = typed(
        dialog, "/keys 41111111111", "/keys 4111111111111111", "seven seven three one"
    )
    assert (seen[0]["card"], seen[0]["pin"]) == ("4111111111111111", "7731")
    assert not any(text in json.dumps(record) for text in ("4111", "7731", "seven"))


def test_a_failing_function_takes_the_way_for_failure(dialog_of):
    dialog = dialog_of(
        {"f": lambda slots: 1 / 0},
        a={"do": "f", "on_failure": "c"},
        b={"hang_up": "b"},
        c={"hang_up": "c"},
    )
    assert typed(dialog)[0]["outcome"] == "c"


def test_a_confirmed_answer_adapts_the_profile(dialog_of, network, profile):
    ask = {"ask": "?", "expect": {"choice": list(CODES)}, "confirm": "always"}
    talk = dialog_of(top={"profile": str(profile.path), "learn": True}, q=ask).start()
    recognizer = Recognizer(talk.request.question.grammar, model=network, profile=profile)
    talk.reply(hear(recognizer, "tomato"))
    assert isinstance(talk.request, Ask)
    talk.reply(recognizer.with_grammar(talk.request.question.grammar).parse("yes"))
    assert isinstance(talk.request, Do)
    talk.request.work()
    assert profile.words["anna"] == 4


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("a: {say: x, next: b}", "no step 'b'"),
        ("a: {say: x, next: a}", "loop with no way out"),
        ("a: {ask: x, expect: yes_no, next: {yes: b}}\n b: {hang_up: }", "dead end for 'no'"),
        ("a: {say: '{nmae}'}", "nothing fills"),
        ("a: {say: x, to: callee}", "second party"),
        ("a: {call: '{caller}'}", "may_call"),
        ("a: {transfer: 'sip:a@b\\r\\nX: y'}", "neither digits"),
        ("a: {ask: x, expect: yesno}", "did you mean 'yes_no'"),
        ("a: {say: {file: missing.wav}}", "no file"),
        ("a: {say: x, ask: y}", "just one of"),
    ],
)
def test_faults_name_their_line(write, steps, words):
    with pytest.raises(DialogError, match=rf":2: .*{words}"):
        Dialog(write(f"steps:\n {steps}"))


def test_the_command_checks_draws_tests_and_talks(write, tmp_path):
    scripts = EXAMPLES / "billing.scripts.yaml"
    done = run_cli("dialog", BILLING, "--check", "--draw", tmp_path / "b.svg", "--test", scripts)
    assert (done.returncode, done.stdout.count("passed")) == (0, 5)
    assert len(etree.parse(tmp_path / "b.svg").xpath("//*[@data-step]")) == len(
        Dialog(BILLING).steps
    )
    failed = run_cli("dialog", BILLING, "--test", write("a: {script: [{hears: banana}]}"))
    assert (failed.returncode, "expected to hear 'banana'" in failed.stdout) == (1, True)
    functions = write("def price(slots): return {'cost': 5}", "f.py")
    file = write("steps: {a: {do: price}, b: {ask: '{cost}?', expect: yes_no}}")
    talked = run_cli("dialog", file, "--text", "--json", "--functions", functions, input=b"yes\n")
    assert json.loads(talked.stdout)["slots"] == {"cost": 5, "b": "yes"}


def test_a_drawing_keeps_text_as_text(dialog_of):
    svg = etree.fromstring(drawing(dialog_of(**{"<a>": {"say": "</text><script>"}})))
    assert "</text><script>" in "".join(svg.itertext())
