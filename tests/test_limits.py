"""The stated limits from both sides, damaged files, and audio as people have it."""

import io
import json
import random
import re
import sys
from contextlib import suppress

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from sayagain import Dialog, GrammarError, load_grammar, parse
from sayagain.actions.plan import read_plan
from sayagain.cli import main
from sayagain.cli.geometry import read_geometry
from sayagain.dialog.drawing import drawing
from sayagain.dialog.scripts import run_scripts
from sayagain.dialog.typed import carry
from sayagain.errors import SayAgainError
from sayagain.profiles.manifest import read_manifest
from tests.conftest import COCKPIT, HEADING, RATE, wav

JSGF = "#JSGF V1.0;\ngrammar g;\n"
ABNF = "#ABNF 1.0;\nlanguage en;\nroot $a;\n"
XML = (
    '<grammar xmlns="http://www.w3.org/2001/06/grammar" version="1.0" xml:lang="en" root="a">'
    '<rule id="a">{}</rule></grammar>'
)
SPEECH = soundfile.read(HEADING)[0]


def native(sentence, **top):
    return json.dumps({"intents": {"Do": {"data": [{"sentences": [sentence]}]}}, **top})


def with_list(**body):
    return native("go [{x}]", lists={"x": body})


def nested_rules(count):
    rules = "".join(f"<r{i}> = stop | <r{i + 1}>;" for i in range(1, count))
    return f"{JSGF}public {rules}<r{count}> = go;"


def saying(count):
    return "steps:\n" + "".join(f"  s{i}: {{say: Hello}}\n" for i in range(count))


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(
    ("most", "grammar", "words"),
    [
        (2**24, lambda n: "go\n".ljust(n, "#"), "16 MB"),
        (1000, lambda n: "go\n" + "a" * n, "not a phrase"),
        (
            32,
            lambda n: native("go", settings="X").replace('"X"', "[" * (n - 1) + "]" * (n - 1)),
            "32 levels",
        ),
        (20_000, lambda n: native("(go|" + ("ab|" * n)[: n - 6] + "c)"), "20,000 characters"),
        (50, lambda n: native("(a|" * n + "go" + ")" * n), "50 deep"),
        (12, lambda n: native(f"go [({';'.join('a' * n)})]"), "12 parts"),
        (100, nested_rules, "200 deep"),
        (
            127,
            lambda n: XML.format("<one-of><item>" * n + "go" + "</item></one-of>" * n),
            "too deeply",
        ),
        (1000, lambda n: f"{ABNF}$a = go<1-{n}>;", "up to 1000"),
        (10**12 - 1, lambda n: with_list(range={"from": -n, "to": n}), "999,999,999,999"),
        (6, lambda n: with_list(range={"from": 0, "to": 9, "decimals": n}), "1 to 6"),
        (1000, lambda n: with_list(range={"from": 1, "to": n, "ordinal": True}), "1000"),
        (64, lambda n: with_list(digits={"min": n, "max": n}), "64"),
        (64, lambda n: with_list(spelling={"min": n, "max": n}), "64"),
    ],
)
def test_a_grammars_limits(write, most, grammar, words):
    assert parse(write(grammar(most), "under.txt"), "go").accepted
    with pytest.raises(GrammarError, match=words):
        load_grammar(write(grammar(most + 1), "over.txt"))


def test_long_runs_of_blank_space_are_read_in_one_pass(write):
    """A pattern that starts again at each line or space would not end for hours."""
    assert parse(write("go" + "\n" * 500_000, "list.txt"), "go").accepted
    tagged = write(JSGF + "public <a> = go {x=a" + " " * 100_000 + "b};")
    assert parse(tagged, "go").slots["x"].split() == ["a", "b"]


@pytest.mark.parametrize(
    ("most", "dialog", "words"),
    [
        (2000, saying, "2,000 steps"),
        (64, lambda n: f"steps: {{pin: {{ask: Pin, expect: {{digits: {n}}}}}}}", "64 digits"),
        (2**24, lambda n: saying(1).ljust(n, "#"), "a file may have 16 MB"),
    ],
)
def test_a_dialogs_limits(write, most, dialog, words):
    assert Dialog(write(dialog(most))).steps
    with pytest.raises(SayAgainError, match=words):
        Dialog(write(dialog(most + 1)))


@pytest.mark.parametrize(("steps", "outcome"), [(500, "completed"), (501, "operator")])
def test_a_call_ends_after_500_steps(write, steps, outcome):
    carry(talk := Dialog(write(saying(steps))).start(), str, str)
    assert talk.log.outcome == outcome


def test_names_that_no_file_can_have(write):
    with pytest.raises(SayAgainError, match="there is no file"):
        Dialog(write(f"steps: {{hello: {{say: {{file: {'x' * 300}}}}}}}"))
    with pytest.raises(SayAgainError, match="there is no program"):
        read_plan(write("Gear: {run: ~nobody-at-all/gear}"), [load_grammar(COCKPIT)])


DIALOG = """operator: "0"
steps:
  size: {ask: Small or large, expect: {choice: [small, large]}, next: {small: count, large: end}}
  count:
    ask: [{tone: beep}, How many]
    expect: {number: {from: 1, to: 20}}
    attempts: 3
  end:
    say: "{size}, coming up."
"""
SCRIPTS = "one:\n  script:\n    - hears: Small\n    - keys: 2\n  outcome: completed\n"
ACTIONS = """Gear:
  - {when: {position: down}, keys: ctrl+g, hold: 0.1}
SetHeading:
  mqtt: mqtt://localhost:1883/{heading}
"*":
  run: [echo, "{text}"]
"""
TAGS = """$a = go $n {!{out.x = rules.n * 10; out["y"] = {a: -1.5}}!}
  [$n {out.x += rules.latest()}];
$n = one {out = 1} | two {$ = (2 + 0)};"""
VALUES = ["[]", "{}", '""', "-1", "1e9", "[[a]]", "{a: b}", '"\\0"', '"{"', '"?!"', "x" * 300]


def mutated(text, rng):
    """With a character changed, or a value of another kind."""
    if rng.random() < 0.5 and (values := list(re.finditer(r"(?<=: )\w+", text))):
        start, stop = rng.choice(values).span()
        return text[:start] + rng.choice(VALUES) + text[stop:]
    at = rng.randrange(len(text))
    return text[:at] + rng.choice([*"[](){}<>|;:-\\\"'&*!, \n0\0é", ""]) + text[at + 1 :]


@pytest.mark.parametrize("kind", ["dialog", "scripts", "actions", "geometry", "manifest", "tags"])
def test_mutated_files_work_or_are_refused(write, kind):
    cockpit, dialog = load_grammar(COCKPIT), Dialog(write(DIALOG))

    def talk(path):
        answers = iter(["small", "help", "/keys 2"])
        drawing(own := Dialog(path))
        carry(own.start(), str, lambda: next(answers, "/hang up"))

    text, read = {
        "dialog": (DIALOG, talk),
        "scripts": (SCRIPTS, lambda path: list(run_scripts(dialog, path))),
        "actions": (ACTIONS, lambda path: read_plan(path, [cockpit])),
        "geometry": ("microphones: [[0, 0, 0], [0.1, 0, 0]]\ntalker: [1, 1, 0]\n", read_geometry),
        "manifest": ('path,text,speaker\na.wav,"go, on",ann\nb.wav,stop,bob\n', read_manifest),
        "tags": (ABNF + TAGS, lambda path: parse(path, "go two one")),
    }[kind]
    read(write(text))
    rng, worked = random.Random(0), 0
    for _ in range(150):
        with suppress(SayAgainError):
            read(write(mutated(text, rng), "mutated.yaml"))
            worked += 1
    assert 0 < worked < 150


def encoded(samples, rate=RATE, kind="WAV", subtype=None):
    soundfile.write(file := io.BytesIO(), samples, rate, subtype, format=kind)
    return file.getvalue()


def with_no_length(data):
    return data[:4] + bytes(4) + data[8:40] + bytes(4) + data[44:]


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("96 kHz.wav", lambda: encoded(np.repeat(SPEECH, 6), 96_000, subtype="PCM_24")),
        ("a-law.wav", lambda: encoded(SPEECH, subtype="ALAW")),
        ("très faible.wav", lambda: wav(SPEECH * 0.003)),
        ("clipped.wav", lambda: wav(np.clip(SPEECH * 15, -1, 1))),
        ("offset.wav", lambda: wav(SPEECH * 0.3 + 0.5)),
        ("dead.wav", lambda: wav(np.c_[SPEECH * 0, SPEECH])),
        ("flipped.wav", lambda: wav(np.c_[SPEECH, -SPEECH])),
        ("flac.mp3", lambda: encoded(SPEECH, kind="FLAC")),
        ("streamed.wav", lambda: with_no_length(wav(SPEECH))),
    ],
)
def test_audio_as_people_have_it(cockpit, write, name, make):
    assert cockpit.recognize(write(make(), name)).slots == {"heading": 270}


@pytest.mark.parametrize(
    ("shape", "rate", "status"),
    [
        (2000, 2000, "no_speech"),
        (2000, 1999, "error"),
        (200_000, 768_000, "no_speech"),
        (200_000, 768_001, "error"),
        ((4000, 64), RATE, "no_speech"),
        ((4000, 65), RATE, "error"),
        (300 * 2000, 2000, "no_speech"),
        (301 * 2000, 2000, "too_long"),
    ],
)
def test_the_limits_of_audio(cockpit, shape, rate, status):
    assert cockpit.recognize(wav(np.zeros(shape), rate)).status == status


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["recognize", HEADING, COCKPIT], "name the grammar first"),
        (["recognize", COCKPIT, HEADING, "--geometry", "none.yaml"], "No such file"),
        (["parse", COCKPIT, "go", "--list", "names=names.xlsx"], "save it as CSV or plain text"),
        (["record", COCKPIT, "corpus", "--speaker", "ann", "--prompts", "empty.txt"], "no prompts"),
        (["recognize", COCKPIT, "two.wav", "--array", "ica"], 'pip install "sayagain[arrays]"'),
    ],
)
def test_an_unusable_file_or_a_missing_extra_exits_1(write, monkeypatch, arguments, words):
    monkeypatch.setitem(sys.modules, "pyroomacoustics", None)
    monkeypatch.chdir(write(b"PK\3\4", "names.xlsx").parent)
    write("# to be written\n", "empty.txt")
    write(wav(np.c_[SPEECH, np.roll(SPEECH, 5)]), "two.wav")
    done = invoke(*arguments)
    assert (done.exit_code, words in done.stderr) == (1, True), done.stderr
