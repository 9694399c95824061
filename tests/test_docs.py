"""The examples in the README and the docs work as printed."""

import re
import shlex
from pathlib import Path

import pytest

from sayagain import parse
from sayagain.cli import main
from tests.conftest import COCKPIT, HEADING, run_cli, stream

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/usage.md", "docs/listening.md"])
def test_python_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run_cli("examples")
    exec(blocks(page, "python")[0])
    assert capsys.readouterr().out == "SetHeading {'heading': 270}\n"


@pytest.mark.parametrize(
    ("page", "text", "slots"),
    [
        ("README.md", "heading two seven zero", {"heading": 270}),
        (
            "docs/grammars.md",
            "please dim the lamps in the den to forty",
            {"domain": "light", "area": "office", "level": 40},
        ),
    ],
)
def test_grammar_examples(write, page, text, slots):
    assert parse(write(blocks(page, "yaml")[0]), text).slots == slots


def test_the_dialog_and_the_actions_in_the_docs(write):
    typed = run_cli(
        "dialog", write(blocks("docs/dialogs.md", "yaml")[0]), "--text", input=b"small\ntwo\nyes\n"
    )
    assert "2 small, coming up." in typed.stdout
    actions = write(blocks("docs/actions.md", "yaml")[0])
    done = run_cli("listen", COCKPIT, "--input", HEADING, "--actions", actions, "--dry-run")
    assert "Would press h 270 enter" in done.stderr


@pytest.mark.parametrize("page", ["docs/tutorial.md", "docs/guides.md"])
def test_walkthroughs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_cli("examples")
    for text in blocks(page, "yaml"):
        Path(text.split()[1] if text.startswith("#") else "shop.yaml").write_text(text)
    commands = "".join(blocks(page, "sh")).splitlines()
    assert commands
    for command in commands:
        done = run_cli(*shlex.split(command)[1:])
        assert (done.returncode, "rejected" in done.stdout) == (0, False), done.stderr


def test_the_tutorials_listener(write, monkeypatch, capsys):
    monkeypatch.chdir(write(blocks("docs/tutorial.md", "yaml")[0], "shop.yaml").parent)
    spoken = stream(0.5, "turn on the extractor", 2, "good morning everybody", 2)
    monkeypatch.setattr("sayagain.Microphone", lambda: [spoken])
    exec(blocks("docs/tutorial.md", "python")[0])
    said = "('Power', {'power': 'on', 'machine': 'extractor'})\nSay again?\n"
    assert capsys.readouterr().out == said


@pytest.mark.parametrize("code", blocks("docs/extending.md", "python"), ids=range(3))
def test_extensions(code, monkeypatch, capsys):
    monkeypatch.chdir(COCKPIT.parents[1])
    exec(code, {})
    assert "heading" in capsys.readouterr().out


def test_every_command_in_the_docs_has_its_options():
    pages = "".join(p.read_text("utf-8") for p in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    lines = re.findall(r"(?:^ {4}|^|`)sayagain ([a-z]+ [^`\n&]*--[^`\n&]*)", pages, re.MULTILINE)
    assert len(lines) > 20
    for words in map(str.split, lines):
        command = main.commands[words[0]]
        command = getattr(command, "commands", {}).get(words[1], command)
        known = {name for own in command.params for name in (*own.opts, *own.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, words


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    pattern = re.compile(r"\]\(([\w/.]*)(?:#([\w-]+))?\)")
    links = [(page, *link) for page in pages for link in pattern.findall(page.read_text("utf-8"))]
    assert links
    for page, file, anchor in links:
        target = page.parent / (file or page.name)
        assert target.exists(), (page.name, file)
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", own).replace(" ", "-") for own in headings]
            assert anchor in anchors, (page.name, file)
