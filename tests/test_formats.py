"""Grammars that people already have. The format is told from the content."""

import json

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.conformance import outcomes
from sayagain import GrammarError, load_grammar, parse
from sayagain.grammar import Automaton
from sayagain.grammar.check import check
from sayagain.grammar.formats import home_assistant, lists
from tests.conftest import EXAMPLES, SHARED, needs_shared, run_cli

JSGF = """#JSGF V1.0 UTF-8 en;
grammar cockpit; // a comment
public <gear> = /3/ gear (up {position=up} | down {position="down"; warn=true}) | /0/ never;
public <dial> = [please] dial <digit>+ {number} | redial <NULL> | <VOID> nothing;
<digit> = one | two | "twenty one";
"""
ABNF = """#ABNF 1.0 UTF-8;
language en-GB; root $order; tag-format <semantics/1.0>;
$order = [$GARBAGE] order $count $item {out.item = rules.item; out.count = rules.count};
$count = $tens {out = rules.tens} [$ones {out += rules.ones}] | $ones dozen {out = 12 * rules.ones};
$tens = twenty {out = 20} | thirty {out = 30};
$ones = one {out = 1} | two {out = 2};
$item = (eggs | "bread rolls") {!{ out = {name: meta.current().text} }!};
"""
XML = """<?xml version="1.0"?>
<!DOCTYPE grammar PUBLIC "-//W3C//DTD GRAMMAR 1.0//EN" "grammar.dtd">
<grammar xmlns="http://www.w3.org/2001/06/grammar" version="1.0" xml:lang="en-US" root="main"
         tag-format="semantics/1.0-literals">
  <rule id="main">
    <example>yes</example>
    <one-of>
      <item weight="2">yes <item repeat="0-2">really</item><tag>YES</tag></item>
      <item><token>no</token><tag>NO</tag></item>
    </one-of>
  </rule>
</grammar>"""
RHINO = """context:
  expressions:
    light:
      - "(@polite) [turn, switch] on (the) $room:where lights"
      - "dim to $pv.Percent:level"
    seat:
      - "row $pv.TwoDigitInteger:row seat $pv.Alphabetic:seat"
      - "the $pv.SingleDigitOrdinal:deck deck"
  slots:
    room: [kitchen, living room]
  macros:
    polite: [please, would you]
"""
PHRASES = '# language: en\nGear up\n\n"Flaps, full",\nlights (cabin) on\n'
J = "#JSGF V1.0;\ngrammar g;\n"
A = "#ABNF 1.0;\nlanguage en; root $a;\n"


@pytest.mark.parametrize(
    ("grammar", "text", "intent", "slots"),
    [
        (JSGF, "gear up", "gear", {"position": "up"}),
        (JSGF, "gear down", "gear", {"position": "down", "warn": True}),
        (JSGF, "dial 1 21 two", "dial", {"number": "one twenty one two"}),
        (JSGF, "redial", "dial", {}),
        (JSGF, "never", None, {}),
        (JSGF, "nothing", None, {}),
        (ABNF, "order twenty two eggs", "order", {"item": {"name": "eggs"}, "count": 22}),
        (
            ABNF,
            "i will order two dozen bread rolls",
            "order",
            {"item": {"name": "bread rolls"}, "count": 24},
        ),
        (XML, "yes really really", "main", {"value": "YES"}),
        (XML, "yes really really really", None, {}),
        (RHINO, "would you switch on living room lights", "light", {"where": "living room"}),
        (RHINO, "dim to 40%", "light", {"level": 40}),
        (RHINO, "row twelve seat C", "seat", {"row": 12, "seat": "C"}),
        (RHINO, "the 3rd deck", "seat", {"deck": 3}),
        (PHRASES, "flaps full", "Phrase", {}),
        (PHRASES, "lights cabin on", "Phrase", {}),
        (PHRASES, "lights on", None, {}),
        ("- yes\n- no\n", "no", "Phrase", {}),
        (J + "public <a> = go [and <a>] | <b>; <b> = stop | <a>;", "go and go and stop", "a", {}),
    ],
    ids=lambda value: str(value)[:12],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_formats(write, grammar, text, intent, slots, encoding):
    result = parse(write(grammar.replace("\n", "\r\n").encode(encoding), "grammar.txt"), text)
    assert (result.intent, result.slots) == (intent, slots)


def test_without_slots_the_text_is_the_meaning_but_for_courtesies(write):
    path = write(J + "public <a> = (give me | i want) (a | an | the) (latte | mocha) [please];")
    automaton = Automaton(load_grammar(path))
    texts = ["give me a latte", "i want an latte please", "give me a mocha"]
    first, same, other = (automaton.read(text)[0].meaning for text in texts)
    assert first == same != other


def test_weights_become_odds(write):
    automaton = Automaton(load_grammar(write(XML)))
    assert automaton.read("yes")[0].weight - automaton.read("no")[0].weight == pytest.approx(
        0.693, abs=1e-3
    )


def test_files_refer_to_their_neighbours(write):
    write(
        "#JSGF V1.0; grammar lib.colours; public <colour> = red; <secret> = x;", "lib/colours.gram"
    )
    write(XML, "answer.grxml")
    assert parse(
        write(J + "import <lib.colours.*>; public <a> = paint <colour>;"), "paint red"
    ).accepted
    assert parse(write(A + "$a = well $<answer.grxml>;"), "well no").slots == {"value": "NO"}
    with pytest.raises(GrammarError, match="private"):
        load_grammar(write(J + "public <a> = <lib.colours.secret>;"))


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (J + "public <a> = go\npublic <b> = stop;", 4, "not JSGF"),
        (J + "public <a> = <b>;", 3, "not defined"),
        (J + "<a> = go;", 1, "no rule is public"),
        (J + "public <a> = [very] <a> more | go;", 3, "left recursion"),
        (J + "public <a> = <b>+;\n<b> = <a> | go;", 3, "left recursion"),
        (J + "public <a> = go {x = f(1)};", 3, "is script"),
        (
            J
            + "public <a> = <r0>;"
            + "".join(f"<r{i}> = x <r{i + 1}>;" for i in range(150))
            + "<r150> = y;",
            3,
            "nests",
        ),
        (J + "public <a> = " + "(x " * 5000 + ")" * 5000 + ";", 1, "too deeply"),
        ("grammar g;\npublic <a> = go;", 1, "header is missing"),
        (A + "$a = go {\nout = process.exit()};", 4, "process.exit"),
        (A + "$a = go {if (rules.b) out = 1};", 3, "only assignments"),
        (A + "$a = go <5000>;", 3, "up to 1000"),
        (A + "$a = $<http://127.0.0.1/x.gram>;", 3, "not a local file"),
        (A + "$a = $<../outside.gram>;", 3, "outside the grammar's folder"),
        (A + "$a = oui!fr;", 3, "use one language"),
        ("#ABNF 1.0;\nmode dtmf;\npublic $a = 1;", 2, "mode dtmf"),
        (XML.replace('"grammar.dtd">', '"g.dtd" [<!ENTITY e "yes">]>'), 1, "entities"),
        (XML.replace("</one-of>", ""), 11, "not well-formed"),
        (RHINO.replace("$room:", "$rom:"), 4, "did you mean 'room'"),
        (RHINO.replace("switch]", "switch"), 4, "not a Rhino expression"),
        ("go\n???\n", 2, "not a phrase"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_what_cannot_be_honoured_is_refused_by_line(write, text, line, words):
    path = write(text, "grammar.txt")
    with pytest.raises(GrammarError) as caught:
        load_grammar(path)
    assert str(caught.value).startswith(f"{path}:{line}: ")
    assert words in str(caught.value)


def test_a_tag_cannot_build_an_endless_value(write):
    path = write(A + "$a = {out = 'x'} (go {out += out})<1->;")
    with pytest.raises(GrammarError, match="builds a value"):
        parse(path, "go " * 60)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([JSGF, ABNF, XML, RHINO, PHRASES]),
    st.lists(
        st.tuples(
            st.floats(0, 1), st.integers(0, 6), st.text("<>[](){}$@|;=*+/\"'!.-, a0\n", max_size=3)
        ),
        min_size=1,
        max_size=3,
    ),
)
def test_mutated_grammars_work_or_give_a_grammar_error(tmp_path_factory, text, edits):
    for place, length, new in edits:
        at = int(place * len(text))
        text = text[:at] + new + text[at + length :]
    path = tmp_path_factory.getbasetemp() / "mutated.txt"
    path.write_text(text)
    try:
        grammar = load_grammar(path)
    except GrammarError as error:
        message = str(error)
    else:
        message = f"{path}:"
        assert all(parse(grammar, s).alternatives for s in check(grammar, samples=3).samples)
    assert message.startswith(f"{path}:")


def test_a_home_assistant_folder_with_stock_rules_and_context(write, tmp_path):
    write("# nothing here yet\n", "custom_sentences/en/empty.yaml")
    write("lists:\n  scene: {values: [movie]}\n", "custom_sentences/en/a.yaml")
    write(
        """
lists:
  scene: {values: [dinner]}
intents:
  Scene: {data: [{sentences: ["{scene} time"]}]}
  Lock:
    data:
      - sentences: ["secure <name>"]
        requires_context: {domain: lock}
  Glow:
    data:
      - sentences: ["<turn> this room {color}"]
        requires_context: {area: {slot: true}}
""",
        "custom_sentences/en/b.yaml",
    )
    grammar = load_grammar(tmp_path / "custom_sentences")
    names = [
        {"in": "door", "context": {"domain": "lock"}},
        {"in": "fan", "context": {"domain": "fan"}},
    ]
    assert [parse(grammar, f"{scene} time").accepted for scene in ("movie", "dinner")] == [True] * 2
    assert parse(grammar, "please secure the door", lists={"name": names}).slots == {"name": "door"}
    assert not parse(grammar, "secure the fan", lists={"name": names}).accepted
    assert not parse(grammar, "turn this room red").accepted
    glow = parse(grammar, "turn this room red", context={"area": "den"})
    assert glow.slots == {"color": "red", "area": "den"}


def test_all_of_home_assistants_own_sentences(write):
    from home_assistant_intents import get_intents

    grammar = load_grammar(write(json.dumps(get_intents("en"))))
    lists = {"area": ["kitchen"], "name": [{"in": "desk lamp", "context": {"domain": "light"}}]}
    for text, intent, slots in [
        ("turn off the desk lamp", "HassTurnOff", {"name": "desk lamp"}),
        ("turn on the lights in the kitchen", "HassTurnOn", {"area": "kitchen", "domain": "light"}),
        ("set a timer for five minutes", "HassStartTimer", {"minutes": 5}),
    ]:
        result = parse(grammar, text, lists=lists)
        assert (result.intent, result.slots) == (intent, slots)


def test_the_schema_matches_the_reader():
    schema = json.loads(run_cli("schema").stdout)
    for path in (own for own in EXAMPLES.glob("*.yaml") if len(own.suffixes) == 1):  # no dialogs
        jsonschema.validate(yaml.safe_load(path.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"intents": {"Go": {"sentences": ["go"]}}}, schema)
    ha = home_assistant
    known = {
        "intent": ha.INTENT,
        "block": ha.BLOCK + ha.CONTEXT + ha.UNUSED_BLOCK,
        "list": lists.KINDS,
        "value": lists.ENTRY,
        "range": lists.RANGE + lists.UNUSED_RANGE,
    }
    assert set(schema["properties"]) == {*ha.TOP, *ha.UNUSED_TOP}
    assert {name: set(schema["$defs"][name]["properties"]) for name in known} == {
        name: set(keys) for name, keys in known.items()
    }


@needs_shared
def test_the_w3c_srgs_tests_pass_or_are_refused():
    found = outcomes(SHARED / "samples" / "grammars" / "srgs")
    assert [why for kind, why in found if kind == "failed"] == []
    assert sum(kind == "passed" for kind, _ in found) >= 190


@needs_shared
def test_other_peoples_jsgf_and_rhino_load():
    paths = [
        *SHARED.glob("samples/grammars/jsgf/**/*.gram"),
        *SHARED.glob("samples/grammars/rhino/*.yaml"),
    ]
    assert len(paths) > 5
    for grammar in map(load_grammar, paths):
        assert all(parse(grammar, text).alternatives for text in check(grammar).samples)
