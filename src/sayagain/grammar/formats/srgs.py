"""SRGS 1.0, apart from its two syntaxes: headers, references between files, and tags."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from sayagain.grammar.formats import rules, sisr
from sayagain.grammar.formats.sources import Sources, fault
from sayagain.grammar.model import (
    Action,
    Command,
    Expression,
    FreeText,
    Grammar,
    Repeat,
    Sequence,
    Slot,
    Text,
    base_language,
)

_SPECIAL: dict[str, Expression] = {
    "NULL": rules.NULL,
    "VOID": rules.VOID,
    "GARBAGE": Repeat(Sequence((Text(" "), Slot("GARBAGE", None), Text(" "))), 0, 1),
}


@dataclass
class Module(rules.Module):
    """One SRGS file. A syntax's reader fills it in, using these methods for what it means."""

    linker: Linker | None = None
    media_type: str = ""
    language: str = ""
    root: str | None = None
    tag_format: str = ""
    base: str = ""
    tagged: bool = False

    def check_header(self, mode: str, line: int | None) -> None:
        if mode != "voice":
            raise fault(self.path, line, f"mode {mode} is not supported; only voice grammars are")
        if not self.language:
            raise fault(self.path, line, "a voice grammar must declare its language; add it")

    def check_language(self, language: str, line: int | None) -> None:
        if base_language(language) != base_language(self.language):
            message = f"{language} inside a grammar in {self.language} is not supported"
            raise fault(self.path, line, f"{message}; use one language")

    def refuse_lexicon(self, line: int | None) -> Exception:
        return fault(
            self.path, line, "a lexicon is not supported, and no word needs one; remove it"
        )

    def refuse_header_tag(self, line: int | None) -> Exception:
        return fault(self.path, line, "a tag outside any rule is not supported; remove it")

    def special(self, name: str, line: int | None) -> Expression:
        found = _SPECIAL.get(name)
        if found is None:
            raise fault(self.path, line, f"unknown special rule {name}; use NULL, VOID or GARBAGE")
        return found

    def tag(self, text: str, line: int | None) -> Expression:
        self.tagged = True
        literal = self.tag_format.endswith("-literals")
        if not literal and (self.tag_format.startswith("semantics") or "=" in text):
            return sisr.script(text, self.path, line or 1)
        return sisr.literal(text)

    def reference(self, uri: str, media_type: str | None, line: int | None) -> Expression:
        file, _, name = uri.partition("#")
        home = self
        if file and self.linker:
            folder = self.base[: self.base.rfind("/") + 1]
            home = self.linker.other(self, unquote(file if ":" in file else folder + file), line)
            self.check_language(home.language, line)
        if media_type and media_type.partition(";")[0] != home.media_type:
            raise fault(self.path, line, f"{file} is {home.media_type}, not {media_type}")
        if name:
            return home.rule(name, self.path, line)
        if home.root is None:
            raise fault(self.path, line, f"'{uri}' has no root rule; name a rule after #")
        return home.rule(home.root, home.path, line)


Syntax = Callable[[Module, bytes], None]


class Linker:
    """Loads a grammar's files, each once. `syntax_of` picks the reader for a file's content."""

    def __init__(self, sources: Sources, syntax_of: Callable[[bytes], Syntax]) -> None:
        self._sources = sources
        self._syntax_of = syntax_of
        self._modules: dict[Path, Module] = {}

    def read(self, path: Path, data: bytes) -> Grammar:
        """The root rule is the intent; with no root, every public rule is one.

        Beside a root, another public rule is active only in the state of its own name.
        """
        main = self._load(path, data)
        names = list(dict.fromkeys([main.root, *main.public] if main.root else main.public))
        if not names:
            raise fault(path, 1, "the grammar has no root rule and no public rule; declare one")
        tagged = any(module.tagged for module in self._modules.values())
        stated = bool(main.root) and len(names) > 1
        commands = []
        for name in names:
            rule = main.rule(name, path, 1)
            sentence = Sequence((rule, Action(sisr.store_as_slots))) if tagged else rule
            states = (name,) * stated
            commands.append(
                Command(name, sentence, states=states, by_text=True, origin=main.origin(rule))
            )
        grammar = Grammar(
            commands=tuple(commands),
            lists={"GARBAGE": FreeText()},
            language=main.language,
            start_state=main.root if stated else None,
        )
        return rules.check_rules(grammar, self._modules.values())

    def other(self, user: Module, name: str, line: int | None) -> Module:
        path = self._sources.beside(user.path, line, name)
        if not path.is_file():
            raise fault(user.path, line, f"there is no file '{name}'; put it beside this one")
        return self._modules.get(path.resolve()) or self._load(path, self._sources.read(path))

    def _load(self, path: Path, data: bytes) -> Module:
        module = self._modules[path.resolve()] = Module(path, linker=self)
        self._syntax_of(data)(module, data)
        return module
