import random

import pytest

from sayagain import GrammarError, load_grammar
from sayagain.grammar import Automaton
from tests.conftest import COCKPIT

HEAD = "intents:\n  Do:\n    data:\n      - sentences:\n"


def sentence(text, rest=""):
    return f"{HEAD}          - {text}\n{rest}"


def with_list(body):
    return sentence('"{x}"', f"lists:\n  x:\n    {body}\n")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "add an 'intents:'"),
        ("\nlanguage: English", 2, "not a language code"),
        ("intents:\n", 1, "no intents"),
        ("language: en\nintent:\n  Do: {}\n", 2, "did you mean 'intents'"),
        ("intents:\n  Do:\n    sentences: [a]\n", 3, "known here: data"),
        (sentence("a", "  Do:\n    data: []\n"), 6, "appears twice"),
        (sentence("go (up"), 5, "add ')'"),
        (sentence("go up]"), 5, "closes nothing"),
        (sentence("go ()"), 5, "leave no brackets empty"),
        (sentence('"?!"'), 5, "no word that can be said"),
        (sentence("{room}"), 5, "put it in quotes"),
        (sentence("[the] light"), 5, "quotes"),
        (sentence('"go up', "lists: {}\n"), 5, "quotes"),
        (sentence("go {rom}", "lists:\n  room: {values: [a]}\n"), 5, "did you mean 'room'"),
        (sentence("go <there>"), 5, "add it to 'expansion_rules'"),
        (sentence("<a>", "expansion_rules:\n  a: x <b>\n  b: y [<a>]\n"), 8, "<a> -> <b> -> <a>"),
        (sentence("go {9..1:n}"), 5, "make it count up"),
        (with_list("values: [{out: 1}]"), 8, "lacks 'in'"),
        (with_list("values: a, b"), 8, "must be a list"),
        (with_list("range: {from: 1, to: ten}"), 8, "must be a number"),
        (with_list("range: {from: 1, to: 2, step: 0.5}"), 8, "whole number"),
        (with_list("range: {from: 1, to: 2, fractions: halfs}"), 8, "did you mean 'halves'"),
        (with_list("digits: {min: 3, max: 2}"), 8, "min <= max"),
        (sentence("(" * 60 + "a" + ")" * 60), 5, "nest more than"),
        (sentence("(" + ";".join("a" * 20) + ")"), 5, "more than 12 parts"),
        ("intents: " + "[" * 40 + "]" * 40, 1, "nests deeper"),
        ("intents: " + "[" * 100_000, 1, "nest"),
        (sentence("(<p>;<p>)", "expansion_rules: {p: (a;b;c;d;e;f;g)}"), 5, "more than 12 parts"),
        ("intents: &a [*a]", 1, "simplify"),
        (sentence("café").encode("cp1252"), 5, "save the file as UTF-8"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_faults_name_file_line_and_fix(write, text, line, words):
    path = write(text)
    with pytest.raises(GrammarError) as caught:
        load_grammar(path)
    assert str(caught.value).startswith(f"{path}:{line}: ")
    assert words in str(caught.value)


def test_missing_file(tmp_path):
    with pytest.raises(GrammarError, match="No such file"):
        load_grammar(tmp_path / "none.yaml")


def test_alias_bomb_is_refused(write):
    lines = ["a0: &a0 [x, x, x, x]"]
    lines += [f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]" for i in range(1, 12)]
    with pytest.raises(GrammarError, match="expands to more than"):
        load_grammar(write("\n".join(lines)))


def test_rules_that_double_are_shared_not_copied(grammar_of):
    rules = {f"r{i}": f"(<r{i + 1}>|b) [<r{i + 1}>]" for i in range(30)} | {"r30": "a"}
    assert load_grammar(grammar_of("go <r0>", expansion_rules=rules)).commands
    rules = {f"r{i}": f"<r{i + 1}> <r{i + 1}>" for i in range(40)} | {"r40": "a"}
    assert not Automaton(load_grammar(grammar_of("go <r0>", expansion_rules=rules))).read("go a")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("---\n" + text.replace("\n", "  \n\n")).encode(),
    ],
)
def test_files_as_editors_save_them(write, save):
    automaton = Automaton(load_grammar(write(save(COCKPIT.read_text()))))
    assert automaton.read("heading two seven zero")[0].slots == {"heading": 270}


def test_mutated_grammars_load_or_give_a_grammar_error(write):
    rng, original, outcomes = random.Random(0), COCKPIT.read_text(), set()
    for _ in range(200):
        text = list(original)
        for _ in range(rng.randint(1, 3)):
            text[rng.randrange(len(text))] = rng.choice([*"[](){}<>|;:-\\\"'&*!@ \n0", ""])
        try:
            Automaton(load_grammar(write("".join(text), "fuzz.yaml"))).read("turn left heading 90")
            outcomes.add("loaded")
        except GrammarError:
            outcomes.add("refused")
    assert outcomes == {"loaded", "refused"}
