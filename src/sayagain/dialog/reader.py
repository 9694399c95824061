"""Reads a dialog's YAML. Faults are `GrammarError`s that name the line."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import yaml

from sayagain.dialog import questions
from sayagain.dialog.questions import WORDS, Question
from sayagain.dialog.steps import PLACE, PROMPTS, Asking, Confirm, Part, Party, Prompt, Step
from sayagain.grammar import load_grammar
from sayagain.grammar.model import base_language
from sayagain.grammar.nodes import Node, suggest

MAX_STEPS = 2000
CARD_DIGITS = 12
"""So many in a row may be a card's number."""
TONES = ("bong", "beep")
DEFAULTS = ("prompts", "attempts", "timeout", "barge_in", "confirm", "choices")

_ASKING = (*DEFAULTS, "slot", "retry", "longest", "to", "next", "on_failure")
_KINDS = {
    "say": ("to", "next"),
    "ask": ("expect", "by", "secret", "critical", *_ASKING),
    "record": _ASKING,
    "branch": ("next",),
    "set": ("next",),
    "do": ("next", "on_failure"),
    "call": ("next", "on_failure"),
    "bridge": ("next",),
    "transfer": ("on_failure",),
    "operator": (),
    "hang_up": (),
}
_MOST_DIGITS = 64


class Reader:
    """`top` holds what the whole file sets for its steps."""

    def __init__(self, folder: Path, top: Mapping[str, Node]) -> None:
        self._folder, self._top = folder, top
        self.language = top["language"].language() if "language" in top else "en"
        given = top["words"].fields("'words'", WORDS) if "words" in top else {}
        self.words = WORDS | {
            name: node.texts(f"'{name}'") if node.value() or name in ("yes", "no") else ()
            for name, node in given.items()
        }
        standard = {name: ((Part("text", text),),) for name, text in PROMPTS.items()}
        self.prompts = self._prompts(top, standard)
        self._questions: dict[str, Question] = {}
        self.yes_no = self._shared("yes_no", questions.yes_no(self.words, self.language))

    def steps(self, node: Node) -> dict[str, Step]:
        nodes = node.fields("'steps'")
        if not 0 < len(nodes) <= MAX_STEPS:
            raise node.fault(f"a dialog has 1 to {MAX_STEPS:,} steps")
        following = zip(nodes.items(), [*list(nodes)[1:], None], strict=True)
        steps = {name: self._step(name, body, after) for (name, body), after in following}
        for name, step in steps.items():
            for target in {target for _, target in step.exits()} - steps.keys():
                raise nodes[name].fault(f"there is no step '{target}'{suggest(target, steps)}")
        return steps

    def file(self, node: Node) -> Path:
        if not os.path.exists(path := self._folder / node.text("a file's name")):
            raise node.fault(f"there is no file {path}")
        return path

    def _step(self, name: str, node: Node, after: str | None) -> Step:
        what = f"the step '{name}'"
        if len(kinds := [kind for kind in _KINDS if kind in node.fields(what)]) != 1:
            raise node.fault(f"{what} needs just one of {', '.join(_KINDS)}")
        kind = kinds[0]
        needed = {"ask": ["expect"], "branch": ["next"]}.get(kind, [])
        fields = node.fields(what, (kind, *_KINDS[kind]), needed)
        own: dict[str, Any] = {"next": {"*": after} if after and "next" in _KINDS[kind] else {}}
        if ways := fields.get("next"):
            if ways.is_mapping and kind not in ("ask", "branch"):
                raise ways.fault("only 'ask' and 'branch' choose by a value; name one step")
            table = ways.fields("'next'") if ways.is_mapping else {"*": ways}
            own["next"] = {pattern: step.text("a step's name") for pattern, step in table.items()}
        if "on_failure" in fields:
            own["on_failure"] = fields["on_failure"].text("'on_failure'")
        if "to" in fields:
            own["to"] = _one_of(fields["to"], "to", get_args(Party))
        if kind in ("say", "ask", "record"):
            own["prompt"] = self._prompt(fields[kind])
            own["asking"] = None if kind == "say" else self._asking(name, fields)
        elif kind == "set":
            own["values"] = {k: v.text(f"'{k}'") for k, v in fields[kind].fields("'set'").items()}
        elif not (
            kind in ("hang_up", "bridge", "operator") and fields[kind].value() in (None, "", True)
        ):
            own["argument"] = fields[kind].text(f"'{kind}'").strip()
        return Step(name=name, kind=kind, origin=node.origin, **own)

    def _asking(self, name: str, fields: dict[str, Node]) -> Asking:
        given = {key: self._top[key] for key in DEFAULTS if key in self._top} | fields
        by = _one_of(fields["by"], "by", ("voice", "keys", "both")) if "by" in fields else "both"
        bare = self._shared("nothing", questions.nothing(self.language))
        question = self._question(fields["expect"]) if "ask" in fields else bare
        own: dict[str, Any] = {
            "by": by,
            "question": replace(question, grammar=bare.grammar) if by == "keys" else question,
            "slot": fields["slot"].text("'slot'") if "slot" in fields else name,
            "prompts": self._prompts(fields, self.prompts),
            "secret": question.kind == "digits" and question.most_keys >= CARD_DIGITS,
            "confirm": "never" if question.kind == "yes_no" else "doubtful",
            "longest_s": 20.0 if "ask" in fields else 6.0,
        }
        if "retry" in fields:
            own["retries"] = self._escalating(fields["retry"])
        if "confirm" in given:
            own["confirm"] = _one_of(given["confirm"], "confirm", get_args(Confirm))
        if "critical" in fields and fields["critical"].flag("'critical'"):
            own["confirm"] = "always"
        own |= {key: given[key].flag(f"'{key}'") for key in ("secret", "barge_in") if key in given}
        for key, field, least, most in [
            ("attempts", "attempts", 1, 10),
            ("choices", "choices", 1, 5),
            ("timeout", "timeout_s", 0.5, 60),
            ("longest", "longest_s", 1, 120),
        ]:
            if node := given.get(key):
                own[field] = (node.integer if key == field else node.number)(f"'{key}'")
                if not least <= own[field] <= most:
                    raise node.fault(f"'{key}' must be from {least} to {most}")
        return Asking(**own)

    def _question(self, node: Node) -> Question:
        if (key := repr(node.value())) not in self._questions:
            self._shared(key, self._new_question(node))
        return self._questions[key]

    def _shared(self, key: str, question: Question) -> Question:
        heard = replace(question, grammar=questions.everywhere(question.grammar, self.words))
        return self._questions.setdefault(key, heard)

    def _new_question(self, node: Node) -> Question:
        kinds = ("yes_no", "digits", "number", "date", "time", "choice", "grammar")
        if not node.is_mapping:
            kind, detail = _one_of(node, "expect", kinds), None
        elif len(fields := node.fields("'expect'", kinds)) == 1:
            ((kind, detail),) = fields.items()
        else:
            raise node.fault(f"'expect' needs just one of {', '.join(kinds)}")
        if kind == "yes_no":
            return questions.yes_no(self.words, self.language)
        if kind in ("date", "time"):
            if base_language(self.language) != "en":
                raise node.fault(f"the built-in {kind} is English; write a grammar for it")
            return questions.calendar_date() if kind == "date" else questions.time_of_day()
        if kind == "digits":
            fewest, most = _bounds(detail, ("min", "max"), (1, CARD_DIGITS - 1))
            if not 1 <= fewest <= most <= _MOST_DIGITS:
                raise node.fault(f"there may be 1 to {_MOST_DIGITS} digits, with min up to max")
            return questions.digits(fewest, most, self.language)
        if kind == "number":
            lowest, highest = _bounds(detail, ("from", "to"), (0, 999_999))
            if not -(10**11) < lowest <= highest < 10**11:
                raise node.fault("'from' must be at most 'to', and both have 11 digits at most")
            return questions.number(lowest, highest, self.language)
        if detail is None:
            raise node.fault("write {choice: [one, another]} or {grammar: FILE}")
        if kind == "grammar":
            return questions.of_grammar(load_grammar(self.file(detail)))
        if detail.is_mapping:
            options = {v: said.texts(f"'{v}'") for v, said in detail.fields("'choice'").items()}
        else:
            options = {text: (text,) for text in detail.texts("a choice")}
        if not options or not all(options.values()):
            raise node.fault("'choice' needs options, each with something to say")
        return questions.choice(options, self.language)

    def _prompts(
        self, fields: Mapping[str, Node], others: Mapping[str, tuple[Prompt, ...]]
    ) -> dict[str, tuple[Prompt, ...]]:
        given = fields["prompts"].fields("'prompts'", PROMPTS) if "prompts" in fields else {}
        return {**others, **{name: self._escalating(node) for name, node in given.items()}}

    def _escalating(self, node: Node) -> tuple[Prompt, ...]:
        listed = isinstance(node.raw, yaml.SequenceNode)
        return tuple(map(self._prompt, node.filled("the prompts") if listed else [node]))

    def _prompt(self, node: Node) -> Prompt:
        listed = isinstance(node.raw, yaml.SequenceNode)
        return tuple(map(self._part, node.filled("the prompt") if listed else [node]))

    def _part(self, node: Node) -> Part:
        if not node.is_mapping:
            if re.search(r"[{}]", PLACE.sub("", text := node.text("a prompt"))):
                raise node.fault("braces in a prompt are for a slot's name, as in {number}")
            return Part("text", " ".join(text.split()))
        if len(fields := node.fields("a part of a prompt", ("file", "tone", "recording"))) != 1:
            raise node.fault("a part of a prompt is text, or one of file, tone and recording")
        if "tone" in fields:
            return Part("tone", _one_of(fields["tone"], "tone", TONES))
        if "file" in fields:
            return Part("file", str(self.file(fields["file"])))
        return Part("recording", fields["recording"].text("'recording'"))


def _one_of(node: Node, name: str, options: tuple[str, ...]) -> Any:
    if (text := node.text(f"'{name}'").strip().lower()) not in options:
        raise node.fault(f"'{name}' cannot be '{text}'{suggest(text, options)}")
    return text


def _bounds(node: Node | None, names: tuple[str, str], usual: tuple[int, int]) -> tuple[int, int]:
    if node is not None and not node.is_mapping and names[0] == "min":
        return (node.integer("the number of digits"),) * 2
    fields = node.fields("the bounds", names) if node else {}
    low, high = (
        fields[name].integer(f"'{name}'") if name in fields else default
        for name, default in zip(names, usual, strict=True)
    )
    return low, high
