"""What sentences mean, through typed text: no network is needed."""

import json
import random

import hassil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayagain import load_grammar, parse
from sayagain.grammar import Automaton
from sayagain.grammar.words import Words
from tests.conftest import COCKPIT

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def slots(path, text):
    """The slots of each meaning that the text has."""
    readings = Automaton(load_grammar(path)).read(text)
    return list({reading.meaning: dict(reading.slots) for reading in readings}.values())


@pytest.mark.parametrize(
    ("template", "accepted", "refused"),
    [
        ("(a|b) [c] d", ["a d", "b c d"], ["a", "c d", "a b d", "a d d"]),
        ("lamp[s] o(n|ff)", ["lamp on", "Lamps, off!"], ["lampss on", "lamp o"]),
        ("(red;[big];car)", ["car red", "big car red"], ["red", "red car red"]),
        ("check list", ["Checklist.", "check-list"], ["check"]),
        ("V.O.R. café", ["VOR cafe", "v o r Café"], ["for cafe"]),
        ("twelve ounce", ["12 oz", "12-ounce"], ["1 2 ounce", "120 ounce", "1.2 ounce"]),
        ("runway two seven", ["runway 27", "runway 2-7", "runway 2, 7"], ["runway 2.7"]),
        ("channel 15", ["channel fifteen", "channel one five"], ["channel fifty", "channel -15"]),
        ("two thousand five hundred", ["2,500", "2500"], ["2000"]),
        ("third floor okay", ["3rd floor OK"], ["3 floor okay"]),
        ("50% grey", ["fifty percent gray"], ["fifty grey"]),
        ("iced tea", ["ice tea"], ["icy tea"]),
        (r"press \(a\)", ["press a"], ["press"]),
        ("[maybe]", ["maybe"], ["", "."]),
    ],
)
def test_templates_and_spellings(grammar_of, template, accepted, refused):
    automaton = Automaton(load_grammar(grammar_of(template)))
    assert [text for text in accepted + refused if automaton.read(text)] == accepted


def test_text_is_in_the_grammars_own_words(grammar_of):
    path = grammar_of("Gate seven [{n}]", lists={"n": {"digits": {"min": 1, "max": 3}}})
    (reading,) = Automaton(load_grammar(path)).read("gate 7, 0-4.")
    assert reading.text == "Gate seven zero four"


def test_lists_rules_fixed_slots_and_skip_words(write):
    path = write("""
intents:
  Dim:
    data:
      - sentences: ["dim <where> [to {0..100,5:level}] [{tone:@reply}]"]
        slots: {domain: light, level: 50, modes: [a, b], fast: true}
      - sentences: ["darken <where>"]
        lists: {room: {values: [cellar]}}
expansion_rules: {where: "[the] {room:area}"}
lists:
  room: {values: [kitchen, {in: "(den|study)", out: office}, "hall[way]"]}
  tone: {values: [gently]}
skip_words: [please, could you]
""")
    fixed = {"domain": "light", "level": 50, "modes": ["a", "b"], "fast": True}
    assert slots(path, "dim the den") == [fixed | {"area": "office"}]
    assert slots(path, "could you dim hallway to 25 gently, please") == [
        fixed | {"area": "hallway", "level": 25}
    ]
    assert slots(path, "darken the cellar") == [{"area": "cellar"}]
    assert not slots(path, "darken the kitchen")
    assert not slots(path, "dim kitchen to 26")
    assert not slots(path, "dim kit please chen")


def test_unquoted_words_stay_words(write):
    path = write("""
language: no
intents:
  Say:
    data:
      - sentences: [yes, "{word}"]
        slots: {state: off}
lists:
  word:
    values: [on, No, 007, {in: ten, out: 10}, {in: bond, out: 007}, {in: dark, out: off}]
""")
    assert load_grammar(path).language == "no"
    said = {"on": "on", "no": "No", "007": "007", "ten": 10, "bond": "007", "dark": "off"}
    for text, value in said.items():
        assert slots(path, text) == [{"state": "off", "word": value}]
    assert slots(path, "yes") == [{"state": "off"}]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("minus four point five", -4.5),
        ("-4.5", -4.5),
        ("20.5", 20.5),
        ("twenty-one", 21),
        ("zero nine", 9),
        ("two niner", 29),
        ("30.5", None),
        ("20.4", None),
        ("-6", None),
        ("2.", 2),
    ],
)
def test_signs_and_fractions(grammar_of, text, value):
    path = grammar_of("{t}", lists={"t": {"range": {"from": -5, "to": 30, "fractions": "halves"}}})
    found = {repr(values["t"]) for values in slots(path, text)}
    assert found == (set() if value is None else {repr(value)})


def test_multiplier(grammar_of):
    path = grammar_of("{t}", lists={"t": {"range": {"from": 0, "to": 9, "multiplier": 0.1}}})
    assert slots(path, "three") == [{"t": 0.3}]


@pytest.mark.parametrize(
    ("text", "value"),
    [("oh oh seven", "007"), ("0-1-2", "012"), ("12 34", "1234"), ("one", None), ("12345", None)],
)
def test_digit_strings(grammar_of, text, value):
    path = grammar_of("{n}", lists={"n": {"digits": {"min": 2, "max": 4}}})
    assert slots(path, text) == ([{"n": value}] if value else [])


@pytest.mark.parametrize("seed", range(25))
def test_a_range_holds_exactly_its_numbers_however_they_are_said(grammar_of, seed):
    rng = random.Random(seed)
    size = 10 ** rng.randint(1, 11)
    first, step = rng.randint(-size // 5, size // 2), rng.choice([1, 1, 5, 7, 100, 250])
    numbers = range(first, first + size + 1, step)
    bounds = {"from": first, "to": first + size, "step": step}
    automaton = Automaton(load_grammar(grammar_of("go {n}", lists={"n": {"range": bounds}})))
    words = Words("en")
    tried = [first - step, first, numbers[-1], numbers[-1] + step, 0, rng.choice(numbers) + 1]
    for n in tried + [rng.choice(numbers) for _ in range(4)]:
        one_by_one = "minus " * (n < 0) + " ".join(words.say(int(d)) for d in str(abs(n)))
        for text in (str(n), f"{n:,}", words.say(n), one_by_one):
            values = {reading.slots["n"] for reading in automaton.read(f"go {text}")}
            assert values == ({n} if n in numbers else set()), text


def test_number_words_follow_the_language(grammar_of):
    path = grammar_of("Tür {0..200:n} öffnen", language="de-DE")
    assert slots(path, "TÜR einhunderteinundzwanzig Öffnen") == [{"n": 121}]
    texts = {reading.text for reading in Automaton(load_grammar(path)).read("tür 21 öffnen")}
    assert "Tür einundzwanzig öffnen" in texts


def test_same_words_go_to_the_first_intent_and_exact_spelling_wins(write):
    path = write("""
intents:
  First: {data: [{sentences: [stop, a part, close door]}]}
  Second: {data: [{sentences: [stop, apart, closed door]}]}
""")
    automaton = Automaton(load_grammar(path))
    texts = ["stop", "a part", "close door", "apart", "closed door"]
    assert [[r.intent for r in automaton.read(t)] for t in texts] == [["First"]] * 3 + [
        ["Second"]
    ] * 2


def test_prefixes_know_if_they_are_complete_and_can_go_on(grammar_of):
    state, seen = Automaton(load_grammar(grammar_of("go [on]"))).start, []
    for char in "go on":
        state = state.step(char)
        seen.append((state.complete, state.can_continue))
    assert seen == [(False, True), (True, True), (True, True), (False, True), (True, False)]
    assert state.step("x") is None


def test_sentences_are_never_listed(grammar_of):
    parts = ";".join(f"[{letter}{letter}]" for letter in "abcdefghijkl")
    automaton = Automaton(load_grammar(grammar_of(f"({parts}) " + "(x|y|z) " * 40)))
    assert automaton.read("ll aa gg " + "x z " * 20)


def test_the_cockpit_example_has_colers_hundred_commands():
    vocabulary = """airports,arrival time,airspeed,altitude,alpha,auto,autopilot,beta,blank,by,
    capture,center,change,channel,chart,check list,clear,climb,communication,couple,course,delta,
    degrees,descend,display,down,east,emergency,engage,enter,error,execute,flight plan,fly to,
    frequency,gamma,glideslope,go,go around,heading,hold,horizontal,i.d.,in,index,initialize,input,
    larger,left,map,master,m.l.s.,merge,minus,nav auto,navigation,negative,north,off,on,out,over,
    plus,point,positive,predictor,reference,right,scale,sector,select,set,smaller,south,speed,
    terrain,time,track,turn,under,up,vector,velocity,verify,vertical,v.o.r.,waypoint,west"""
    commands = [word.strip() for word in vocabulary.split(",")]
    source = COCKPIT.read_text().lower().partition("intents:")[2]
    assert len(commands) == 100 - 12
    assert [word for word in commands if word not in source] == []
    for number in ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]:
        assert slots(COCKPIT, f"heading {number} zero")
    assert slots(COCKPIT, "climb to five thousand five hundred feet")[0]["altitude"] == 5500


WORDS = ["red", "lamp", "door", "up", "fan"]
LISTS = {
    "room": {"values": ["attic", {"in": "(big|main) hall", "out": "hall"}]},
    "level": {"range": {"from": 10, "to": 40, "step": 15}},
}
templates = st.recursive(
    st.sampled_from([*WORDS, "<rule>"]),
    lambda inner: st.tuples(
        st.sampled_from(["{} {}", "({}|{})", "{} [{}]", "[{}] {}", "({};{})"]), inner, inner
    ).map(lambda parts: parts[0].format(*parts[1:])),
    max_leaves=6,
)


@quick
@given(
    st.permutations(["{0}", "[{{room:area}}]", "({1}|{{level}})"]),
    templates,
    templates,
    st.randoms(),
)
def test_agrees_with_hassil(tmp_path_factory, order, first, second, rng):
    document = {
        "language": "en",
        "intents": {"Do": {"data": [{"sentences": [" ".join(order).format(first, second)]}]}},
        "lists": LISTS,
        "expansion_rules": {"rule": "[the] gate"},
        "skip_words": ["please"],
    }
    path = tmp_path_factory.mktemp("oracle") / "grammar.yaml"
    path.write_text(json.dumps(document))
    ours, theirs = Automaton(load_grammar(path)), hassil.Intents.from_dict(document)
    sentences = sorted(
        {text for _, text in hassil.sample_intents(theirs, max_sentences_per_intent=300)}
    )
    for sentence in rng.sample(sentences, min(6, len(sentences))):
        words = sentence.split()
        changed = [*words]
        changed[rng.randrange(len(words))] = rng.choice([*WORDS, "", "please", "eleven"])
        for text in (sentence, f"please {sentence}", " ".join(changed), " ".join(words[::-1])):
            found = hassil.recognize_all(text, theirs)
            expected = {frozenset((k, e.value) for k, e in r.entities.items()) for r in found}
            assert {
                frozenset(r.slots.items()) for r in ours.read(text, repeats=False)
            } == expected, text


def test_of_two_ways_to_write_a_gap_the_first_is_reported(grammar_of):
    assert (
        parse(grammar_of("wait {1..9:n}( |-)minutes"), "wait 5-minutes").text == "wait five minutes"
    )


def test_a_value_may_offer_a_choice_without_brackets(grammar_of):
    grammar = grammar_of("{n} hora", lists={"n": {"values": [{"in": "un|una", "out": 1}]}})
    assert [parse(grammar, f"{word} hora").slots for word in ("un", "una")] == [{"n": 1}] * 2


def test_a_large_number_in_another_language_is_read_as_it_is_reported(grammar_of):
    grammar = grammar_of("auf {1000..9000,100:k} Kelvin", language="de")
    assert parse(grammar, parse(grammar, "auf 3100 Kelvin").text).slots == {"k": 3100}


def test_a_fraction_is_not_the_number_of_its_figures(grammar_of):
    lists = {"note": {"wildcard": True}}
    grammar = grammar_of("wait {1..20:n} hours", "wait 1/2 hours", "note {note}", lists=lists)
    texts = "wait 12 hours", "wait 1/2 hours", "wait 1/4 hours", "note 1/2 cup of 2% milk"
    assert [(own.accepted, own.slots) for own in (parse(grammar, text) for text in texts)] == [
        (True, {"n": 12}),
        (True, {}),
        (False, {}),
        (True, {"note": "1/2 cup of 2% milk"}),
    ]
