"""Reads Home Assistant's sentence-template YAML, the native format: one file, or several merged."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sayagain.grammar.facts import within
from sayagain.grammar.formats.scopes import Definitions, Scope
from sayagain.grammar.model import WAKE, Capture, Choice, Command, Context, Grammar, Slot, Text
from sayagain.grammar.nodes import Node, compose
from sayagain.grammar.words import plain

TOP = ("intents", "language", "lists", "expansion_rules", "skip_words", "start_state", "wake")
INTENT = ("data", "states", "next_state", "urgent", "threshold")
BLOCK = ("sentences", "slots", "lists", "expansion_rules", "next_state")
CONTEXT = ("requires_context", "excludes_context", "name_domains", "inferred_domain")
# These shape Home Assistant's reply or speed up its matcher; what may be said is the same.
UNUSED_TOP = ("settings", "responses")
UNUSED_BLOCK = ("response", "metadata", "settings", "required_keywords")


def read_home_assistant(data: bytes, file: str) -> Grammar:
    """Read a grammar from YAML; `file` names it in messages."""
    return read_documents([compose(data, file)])


def read_documents(roots: Sequence[Node], language: str = "en") -> Grammar:
    """Merge files as Home Assistant does. `language` holds unless they name one."""
    tops = [root.fields("the grammar", (*TOP, *UNUSED_TOP)) for root in roots]
    language = _agreed(tops, "language") or language
    definitions = Definitions(tops, language)
    scopes: dict[str, Scope] = {}
    commands = [
        command
        for top in tops
        if "intents" in top
        for intent, body in top["intents"].fields("'intents'").items()
        for command in _read_intent(intent, body, definitions, scopes)
    ]
    if not commands:
        raise roots[0].fault("there are no intents; add one, with 'data' and 'sentences'")
    if len({c.intent for c in commands}) == 1 and not any(map(_has_slots, commands)):
        commands = [replace(command, by_text=True) for command in commands]
    skipped = [
        w for top in tops if "skip_words" in top for w in top["skip_words"].texts("a skip word")
    ]
    grammar = Grammar(
        commands=tuple(commands),
        lists=definitions.lists,
        skip_words=tuple(dict.fromkeys([*skipped, *definitions.stock_skip_words])),
        language=language,
        start_state=_agreed(tops, "start_state"),
        wake=_wake([top["wake"] for top in tops if "wake" in top]),
    )
    if grammar.states and grammar.start_state is None:
        raise roots[0].fault(f"say where the states begin; add 'start_state: {grammar.states[0]}'")
    return grammar


def _wake(nodes: list[Node]) -> Capture | None:
    phrases = []
    for node in nodes:
        for text in node.texts("a wake phrase"):
            if not plain(text).strip() or set(text) & set("()[]{}<>|"):
                raise node.fault(f"the wake phrase '{text}' must be plain words; list each one")
            phrases.append(Text(f"{text} "))
    return Capture(Choice(tuple(phrases)), WAKE) if phrases else None


def _agreed(tops: list[dict[str, Node]], key: str) -> str | None:
    nodes = [top[key] for top in tops if key in top]
    texts = [node.language() if key == "language" else node.text(f"'{key}'") for node in nodes]
    for node, text in zip(nodes, texts, strict=True):
        if text != texts[0]:
            raise node.fault(f"'{key}' is {text} here but {texts[0]} at {nodes[0].origin}; use one")
    return texts[0] if texts else None


def _has_slots(command: Command) -> bool:
    return bool(command.slots) or any(isinstance(part, Slot) for part in within(command.sentence))


def _read_intent(
    intent: str, body: Node, definitions: Definitions, scopes: dict[str, Scope]
) -> Iterator[Command]:
    fields = body.fields(f"intent {intent}", INTENT, ["data"])
    threshold = fields["threshold"].number("'threshold'") if "threshold" in fields else None
    if threshold is not None and not 0 < threshold <= 1:
        raise fields["threshold"].fault("'threshold' must be above 0 and at most 1")
    for node in fields["data"].filled(f"'data' of {intent}"):
        block = node.fields(
            f"a data block of {intent}", (*BLOCK, *CONTEXT, *UNUSED_BLOCK), ["sentences"]
        )
        slots = _mapping(block, "slots")
        requires, excludes = (
            _mapping(block, "requires_context"),
            _mapping(block, "excludes_context"),
        )
        if "name_domains" in block:
            requires.setdefault("domain", list(block["name_domains"].texts("'name_domains'")))
        if "inferred_domain" in block:
            slots.setdefault("domain", block["inferred_domain"].text("'inferred_domain'"))
        key = json.dumps([requires, excludes])
        if key not in scopes:
            context = Context(requires, excludes) if requires or excludes else None
            scopes[key] = Scope(definitions, context)
        scope = scopes[key].inside(block)
        then = block.get("next_state") or fields.get("next_state")
        for sentence in block["sentences"].filled(f"'sentences' of {intent}"):
            yield Command(
                intent,
                scope.template(sentence, "a sentence")[0],
                slots,
                states=fields["states"].texts("'states'") if "states" in fields else (),
                next_state=then.text("'next_state'") if then else None,
                urgent="urgent" in fields and fields["urgent"].flag("'urgent'"),
                threshold=threshold,
                context=scope.context,
                origin=sentence.origin,
            )


def _mapping(block: dict[str, Node], key: str) -> dict[str, Any]:
    fields = block[key].fields(f"'{key}'") if key in block else {}
    return {name: node.value() for name, node in fields.items()}
