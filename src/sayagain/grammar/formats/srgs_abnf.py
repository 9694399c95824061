"""The ABNF syntax of SRGS."""

import re
from typing import Any

from sayagain.grammar.formats import rules
from sayagain.grammar.formats.sources import decode, fault
from sayagain.grammar.formats.srgs import Module
from sayagain.grammar.model import Expression, Repeat, sequence

_SYNTAX = r"""
start: HEADER (declaration ";")* rule*
declaration: SETTING (WORD | NAME | URI) [MEDIA] | META STRING "is" STRING | TAG
rule: [SCOPE] NAME "=" choice ";"
choice: option ("|" option)*
option: [WEIGHT] item+
?item: WORD | QUOTED | NAME | TAG | EXTERNAL [MEDIA] -> external
     | "(" [choice] ")" -> group | "[" [choice] "]" -> optional
     | item COUNTS -> repeat | item LANGUAGE -> language
HEADER: /#ABNF 1\.0( [\w-]+)?;[ \t]*\n/
SETTING: /(language|mode|root|tag-format|base|lexicon)\b/
META: /meta|http-equiv/
SCOPE: /public|private/
NAME: /\$[^\s;=|*+?<>()\[\]{}\/!"$]+/
EXTERNAL: /\$<[^<>\s]*>/
URI: /<[^<>\s]*>/
MEDIA: /~<[^<>]*>/
COUNTS: /<[^<>]*>/
LANGUAGE: /![\w-]+/
WORD: /[^\s;=|*+?<>()\[\]{}\/!"$~]+/
QUOTED: /"[^"]*"/
STRING: /"[^"]*"|'[^']*'/
TAG: /\{!\{.*?\}!\}|\{[^}]*\}/s
WEIGHT: /\/\s*[\d.]+\s*\//
%ignore /\s+/
%ignore /\/\/[^\n]*/
%ignore /\/\*.*?\*\//s
"""


def read_abnf(module: Module, data: bytes) -> None:
    module.media_type = "application/srgs"
    text = decode(data, module.path)
    if not re.match(r"#ABNF 1\.0( [\w-]+)?;[ \t]*\n", text):
        raise fault(module.path, 1, "the first line must be '#ABNF 1.0;' or '#ABNF 1.0 UTF-8;'")
    tree: Any = rules.parse(_SYNTAX, text, module.path, "not SRGS ABNF; check ; ( ) and $")
    _read_header(module, [s.children for s in tree.children[1:] if s.data == "declaration"])
    definitions = [s.children for s in tree.children[1:] if s.data == "rule"]
    for scope, name, _ in definitions:
        module.declare(name[1:], name.line, public=scope == "public")
    for _, name, body in definitions:
        module.rules[name[1:]].body = _convert(body, module, name.line)


def _read_header(module: Module, declarations: list[list[Any]]) -> None:
    settings: dict[str, str] = {}
    for key, *rest in declarations:
        if key.type == "TAG":
            raise module.refuse_header_tag(key.line)
        if key == "lexicon":
            raise module.refuse_lexicon(key.line)
        if key in settings:
            raise fault(module.path, key.line, f"{key} is declared twice; remove one")
        if key.type == "SETTING":
            settings[key] = rest[0].strip("<>$")
        elif key == "meta" and rest[0][1:-1] == "base":
            module.base = rest[1][1:-1]
    module.language, module.root = settings.get("language", ""), settings.get("root")
    module.tag_format, module.base = (
        settings.get("tag-format", ""),
        settings.get("base", module.base),
    )
    lines = [key.line for key, *_ in declarations if key == "mode"]
    module.check_header(settings.get("mode", "voice"), lines[0] if lines else 1)


def _convert(node: Any, module: Module, line: int) -> Expression:
    if node is None:
        return rules.NULL
    if isinstance(node, str):
        return _leaf(node, module)
    first, last = node.children[0], node.children[-1]
    if node.data == "choice":
        options = [
            (weight and weight.strip("/"), sequence(_convert(i, module, line) for i in items))
            for weight, *items in (option.children for option in node.children)
        ]
        return rules.weighted(options, module.path, line)
    if node.data == "external":
        return module.reference(first[2:-1], last and last[2:-1], first.line)
    item = _convert(first, module, line)
    if node.data == "repeat":  # a probability after the counts is only a hint for pruning
        return rules.repeated(item, last[1:-1].partition("/")[0], module.path, last.line)
    if node.data == "language":
        module.check_language(last[1:], last.line)
    return Repeat(item, 0, 1) if node.data == "optional" else item


def _leaf(leaf: Any, module: Module) -> Expression:
    if leaf.type == "TAG":
        return module.tag(leaf[3:-3] if leaf.startswith("{!{") else leaf[1:-1], leaf.line)
    if leaf in ("$NULL", "$VOID", "$GARBAGE"):
        return module.special(leaf[1:], leaf.line)
    if leaf.type == "NAME":
        return module.reference(f"#{leaf[1:]}", None, leaf.line)
    return rules.token(leaf.strip('"'), module.path, leaf.line)
