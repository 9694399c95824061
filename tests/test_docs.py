"""The examples in the README and the docs work as printed."""

import re
from pathlib import Path

import pytest

from sayagain import parse
from tests.conftest import COCKPIT, HEADING, run_cli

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


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [
        (p, link) for p in pages for link in re.findall(r"\]\(([\w/]+\.md)", p.read_text("utf-8"))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
