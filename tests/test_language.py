"""Numbers, spelling, free text, states and run-time lists, through typed text."""

import json

import pytest

from sayagain import GrammarError, OptionError, load_grammar, parse
from sayagain.grammar.check import check
from tests.conftest import COCKPIT, EXAMPLES, run_cli

LISTS = {
    "n": {"range": {"from": -50, "to": 40_000}},
    "mhz": {"range": {"from": 108, "to": 137, "decimals": 3}},
    "nth": {"range": {"from": 1, "to": 31, "ordinal": True}},
    "pin": {"digits": {"min": 3, "max": 4}},
    "code": {"spelling": {"min": 2, "max": 6}},
    "song": {"wildcard": True},
    "who": {"values": ["Bob (work)", "Smile :]", {"in": "Siobhan", "sounds_like": "shivawn"}]},
}


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("n", "one eight zero", 180),
        ("n", "one eighty", 180),
        ("n", "a hundred and eighty", 180),
        ("n", "five thousand five hundred", 5500),
        ("n", "fifty five hundred", 5500),
        ("n", "one two thousand", 12_000),
        ("n", "nineteen eighty four", 1984),
        ("n", "twenty five", 25),
        ("n", "one oh niner", 109),
        ("n", "two double five", 255),
        ("n", "minus thirteen", -13),
        ("n", "thirty", 30),
        ("n", "fifty thousand", None),
        ("mhz", "one two one point five", 121.5),
        ("mhz", "one eighteen decimal zero two five", 118.025),
        ("mhz", "121.50", 121.5),
        ("mhz", "137.5", None),
        ("nth", "twenty-second", 22),
        ("nth", "3rd", 3),
        ("nth", "three", None),
        ("pin", "double five oh", "550"),
        ("pin", "one triple nine", "1999"),
        ("pin", "one two triple nine", None),
        ("code", "alpha b seven x-ray", "AB7X"),
        ("code", "C-Y-R, 78", "CYR78"),
        ("code", "double l o", "LLO"),
        ("code", "hello", None),
        ("song", "Don't Stop Me Now!", "don't stop me now"),
        ("who", "bob work", "Bob (work)"),
        ("who", "smile", "Smile :]"),
        ("who", "shivawn", "Siobhan"),
    ],
)
def test_values(grammar_of, name, text, value):
    result = parse(grammar_of(f"say {{{name}}}", lists=LISTS), f"say {text}")
    assert repr(result.slots) == repr({} if value is None else {name: value})


def test_free_text_yields_to_the_grammars_words(grammar_of):
    path = grammar_of(
        "play {song}",
        "play {song} in {room}",
        "play next",
        lists=LISTS | {"room": {"values": ["den"]}},
    )
    assert parse(path, "play next").slots == {}
    assert parse(path, "play let it be in den").slots == {"song": "let it be", "room": "den"}
    assert parse(path, "play cabin den").slots == {"song": "cabin den"}
    assert not parse(path, "play").accepted


def test_ordinals_in_german(grammar_of):
    assert parse(grammar_of("{nth} Stock", lists=LISTS, language="de"), "dritter Stock").slots == {
        "nth": 3
    }


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("uh, set... set heading two seven zero", "set heading two seven zero"),
        ("set heading, um, set heading two, uh, seven zero", "set heading two seven zero"),
        ("go around, go around, go around!", "go around"),
        ("gear up gear up", ""),
        ("gear up gear down", ""),
        ("heading two two seven zero", ""),
        ("don't go around", ""),
        ("enterer", ""),
    ],
)
def test_hesitations(text, meant):
    assert parse(COCKPIT, text).text == meant


def test_colers_states():
    grammar, state, heard = load_grammar(EXAMPLES / "coler.yaml"), None, []
    assert len(grammar.states) == 15
    for word in ["heading", "autopilot", "heading", "input", "two", "master", "two"]:
        result = parse(grammar, word, state=state)
        state = result.next_state
        heard.append(state if result.accepted else None)
    assert heard == [None, "autopilot", "setting", "digits", "digits", "master", None]
    report = check(grammar)
    assert (report.sentences, report.unreachable_states, report.two_meanings) == (100, [], [])


def test_choosing_intents_keeps_the_urgent_ones():
    texts = ["gear up", "heading 90", "emergency"]
    assert [parse(COCKPIT, t, intents=["Gear"]).intent for t in texts] == [
        "Gear",
        None,
        "Emergency",
    ]


def test_lists_given_at_run_time_are_never_templates(grammar_of):
    path = grammar_of("call {who}", "hang up", lists={"who": {"values": []}})
    names = ["O'Neil [home|work] <3", "🙂", {"in": "Mum", "out": 7, "sounds_like": ["mom"]}]
    assert parse(path, "hang up").accepted
    assert not parse(path, "call").accepted
    assert parse(path, "call oneil home work 3", lists={"who": names}).slots == {"who": names[0]}
    assert parse(path, "call mom", lists={"who": names}).slots == {"who": 7}
    assert parse(path, "call al", lists={"who": {"Al": "+44"}}).slots == {"who": "+44"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"state": "x"}, "no state 'x'"),
        ({"intents": ["Gears"]}, "did you mean 'Gear'"),
        ({"lists": {"sides": []}}, "did you mean 'side'"),
        ({"lists": {"side": "left"}}, "not one string"),
        ({"lists": {"side": [{"out": 1}]}}, "mapping with 'in'"),
        ({"lists": {"side": [object()]}}, "plain JSON"),
    ],
)
def test_wrong_selections(options, words):
    with pytest.raises(OptionError, match=words):
        parse(COCKPIT, "gear up", **options)


def test_states_need_a_start(write):
    with pytest.raises(GrammarError, match="add 'start_state: a'"):
        load_grammar(write("intents: {Go: {states: [a], data: [{sentences: [go]}]}}"))


def test_check_and_parse_commands(write):
    path = write("""
start_state: shut
intents:
  Lock: {next_state: stuck, states: [shut], data: [{sentences: ["{act} (door;[now])", open]}]}
  Open: {states: [shut, lost], data: [{sentences: [open, "call {who}"]}]}
lists: {act: {values: [lock, unlock]}, who: {values: []}}
""")
    report = json.loads(run_cli("check", path, "--json").stdout)
    assert (report["sentences"], report["empty_lists"]) == (8, ["who"])
    assert (report["unreachable_states"], report["dead_end_states"]) == (["lost"], ["stuck"])
    assert report["two_meanings"] == [["open", [f"Lock ({path}:4)", f"Open ({path}:5)"]]]
    assert [[text.split()[0] for text in pair] for pair in report["sound_alike"]] == [
        ["lock", "unlock"]
    ]
    assert "States that no command leads to:\n  lost" in run_cli("check", path).stdout

    names = write("\ufeffAnn\r\n\r\nBo\r\n", "names.txt")
    done = run_cli(
        "parse", path, "call", "bo", "--list", f"who={names}", "--state", "lost", "--json"
    )
    assert json.loads(done.stdout)["slots"] == {"who": "Bo"}
    assert 'Lock act="unlock"' in run_cli("parse", path, "unlock door").stdout
    assert run_cli("parse", path, "x", "--state", "none").returncode == 2
    assert run_cli("check", write("intents: [")).returncode == 1
