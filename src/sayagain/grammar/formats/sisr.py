"""The part of SISR's ECMAScript that real grammars use, interpreted here and never executed.

Assignment with `=` and `+=`; literals and objects; `out`, `rules` and `meta`; `+`, `-` and `*`.
"""

import copy
import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from sayagain.errors import GrammarError
from sayagain.grammar.formats import rules
from sayagain.grammar.formats.sources import fault
from sayagain.grammar.model import Action, Scope

MAX_VALUE = 20_000  # characters of JSON

_SYNTAX = r"""
start: (assignment | ";")*
assignment: path ASSIGN sum
path: NAME ("." NAME [CALL] | "[" STRING "]")*
?sum: product | sum SIGN product -> operation
?product: atom | product TIMES atom -> operation
?atom: NUMBER | STRING | path | "(" sum ")" | SIGN atom -> signed
     | "{" (pair ("," pair)*)? "}" -> object | "new" "Object" CALL -> empty
pair: (NAME | STRING) ":" sum
ASSIGN: "+=" | "="
SIGN: "+" | "-"
TIMES: "*"
CALL: /\(\s*\)/
NAME: /[^\W\d][\w$]*|\$[\w$]*/
NUMBER: /\d{1,18}(\.\d+)?/
STRING: /"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'/
%ignore /\s+/
%ignore /\/\/[^\n]*/
%ignore /\/\*.*?\*\//s
"""
_REFUSAL = "only assignments of literals, out, rules and meta, with + - *, are supported; stopped"
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_OUT = ("out", "$")
_VALUE_ITSELF = ("_value", "SWI_meaning")  # vendors' names for the rule's value

_Getter = Callable[[Scope], Any]


def literal(text: str) -> Action:
    """A tag whose text is the rule's value."""
    return Action(partial(_assign, [], False, lambda scope: text.strip(), ""))


def script(text: str, path: Path, line: int) -> Action:
    tree: Any = rules.parse(_SYNTAX, text, path, _REFUSAL, line)
    compiler, steps = _Compiler(path, line), []
    for target, operator, value in (statement.children for statement in tree.children):
        root, *keys = names = _names(target)
        if root in ("rules", "meta") or "()" in names:
            raise compiler.refuse(target)
        keys = [key for key in (keys if root in _OUT else names) if key not in _VALUE_ITSELF]
        origin = f"{path}:{line}"
        steps.append(partial(_assign, keys, operator == "+=", compiler.value(value), origin))

    def run(scope: Scope) -> None:
        for step in steps:
            step(scope)

    return Action(run)


def store_as_slots(scope: Scope) -> None:
    """The root rule's value becomes the slots: its properties, or else one slot, `value`."""
    scope.slots.update(scope.latest if isinstance(scope.latest, dict) else {"value": scope.latest})


def _names(path: Any) -> list[str]:
    return [
        _string(name) if name.type == "STRING" else "()" if name.type == "CALL" else str(name)
        for name in path.children
        if name is not None
    ]


def _string(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1])


class _Compiler:
    def __init__(self, path: Path, line: int) -> None:
        self._path, self._line = path, line

    def refuse(self, path: Any) -> Exception:
        line = self._line + path.children[0].line - 1
        return fault(self._path, line, f"{_REFUSAL} at '{'.'.join(_names(path))}'")

    def value(self, node: Any) -> _Getter:
        if isinstance(node, str):
            constant = _string(node) if node[0] in "'\"" else _number(node)
            return lambda scope: constant
        if node.data == "path":
            return self._read(node)
        if node.data == "operation":
            left, operator, right = node.children
            first, second = self.value(left), self.value(right)
            return lambda scope: _operate(first(scope), operator, second(scope))
        if node.data == "signed":
            sign, operand = -1 if node.children[0] == "-" else 1, self.value(node.children[1])
            return lambda scope: _operate(sign, "*", operand(scope))
        pairs = [pair.children for pair in node.children] if node.data == "object" else []
        getters = {_string(k) if k.type == "STRING" else str(k): self.value(v) for k, v in pairs}
        return lambda scope: {key: getter(scope) for key, getter in getters.items()}

    def _read(self, node: Any) -> _Getter:
        start: _Getter
        match _names(node):
            case [name] if name in _CONSTANTS:
                return lambda scope: _CONSTANTS[name]
            case ["meta", "current", "()", "text"]:
                return lambda scope: scope.text
            case ["rules", "latest", "()", *keys] | ["$$", *keys]:
                start = lambda scope: scope.latest  # noqa: E731
            case ["rules", *keys]:
                start = lambda scope: scope.rules  # noqa: E731
            case [root, *keys] if root in _OUT:
                start = lambda scope: scope.out  # noqa: E731
            case _:
                raise self.refuse(node)
        if "()" in keys or "length" in keys[-1:]:
            raise self.refuse(node)
        return lambda scope: _get(start(scope), [key for key in keys if key not in _VALUE_ITSELF])


def _get(value: Any, keys: list[str]) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _number(value: Any) -> Any:
    """As ECMAScript reads a number, but None where it would give NaN."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        return None
    return None if not abs(number) < 1e18 else int(number) if number.is_integer() else number


def _operate(left: Any, operator: str, right: Any) -> Any:
    if operator == "+":
        if left is None or right is None:  # an optional rule that was not spoken adds nothing
            return right if left is None else left
        if isinstance(left, str) or isinstance(right, str):
            return f"{left}{right}"
    left, right = _number(left), _number(right)
    if left is None or right is None:
        return None
    return _number(
        left * right if operator == "*" else left - right if operator == "-" else left + right
    )


def _assign(keys: list[str], adding: bool, getter: _Getter, origin: str, scope: Scope) -> None:
    value = copy.deepcopy(getter(scope))
    if adding:
        value = _operate(_get(scope.out, keys), "+", value)
    if not keys:
        scope.out = value
    elif value is not None:
        holder = scope.out = scope.out if isinstance(scope.out, dict) else {}
        for key in keys[:-1]:
            if not isinstance(holder.get(key), dict):
                holder[key] = {}
            holder = holder[key]
        holder[keys[-1]] = value
    if len(json.dumps(scope.out)) > MAX_VALUE:
        raise GrammarError(f"{origin}: a tag builds a value of over {MAX_VALUE:,} characters")
