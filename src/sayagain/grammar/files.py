"""Opens a grammar, tells its format from its content, and hands it to that format's reader."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sayagain.errors import GrammarError
from sayagain.extras import extra
from sayagain.grammar.formats.home_assistant import TOP, read_documents
from sayagain.grammar.formats.phrases import read_phrases
from sayagain.grammar.formats.sources import Sources, decode, fault
from sayagain.grammar.model import Grammar
from sayagain.grammar.nodes import Node, compose
from sayagain.grammar.saved import with_saved_threshold

GrammarSource = str | os.PathLike[str] | Grammar

_YAML = (".yaml", ".yml")
_AUDIO = re.compile(rb"RIFF....WAVE|(fLaC|OggS)\0|ID3[\x02-\x04]\0|\0...ftyp", re.DOTALL)
_GAP = r"[^\S\n]*+"  # within one line, or each of many blank lines would scan all the rest
_YAML_KEY = re.compile(
    rf"^{_GAP}[{{,]?{_GAP}['\"]?({'|'.join(TOP)}|context)['\"]?\s*:", re.MULTILINE
)
_RULE = re.compile(rf"^{_GAP}(public\s+|private\s+)?(<\S+>|\$\S+)\s*=", re.MULTILINE)


def load_grammar(path: str | os.PathLike[str]) -> Grammar:
    """Read a grammar of any format, or a folder of Home Assistant's sentence files.

    Raises `GrammarError`, naming file, line and fix, if it is faulty.
    """
    path = Path(path)
    try:
        grammar = _read_folder(path) if path.is_dir() else _read_file(path)
    except RecursionError as error:
        raise fault(path, 1, "brackets, rules or files nest too deeply; flatten them") from error
    return with_saved_threshold(grammar, path)


def with_stock_sentences(language: str, folder: Path | None = None) -> Grammar:
    """Home Assistant's own sentences, after those in a folder of the user's."""
    intents = extra("home_assistant_intents", "homeassistant")
    if not (stock := intents.get_intents(language)):
        raise GrammarError(f"Home Assistant has no sentences in '{language}'")
    data = json.dumps({"intents": stock["intents"]}, ensure_ascii=False).encode()
    own = _documents(folder)[0] if folder else []
    return read_documents([*own, compose(data, "Home Assistant's stock sentences")], language)


def _read_file(path: Path) -> Grammar:
    sources = Sources(path.parent)
    data = sources.read(path)
    if _AUDIO.match(data):
        raise GrammarError(f"{path}: this is a recording; name the grammar first")
    start = _start(data)
    # The parsers of these formats are slow to import, and most grammars need none of them.
    if start.startswith("#JSGF"):
        from sayagain.grammar.formats.jsgf import read_jsgf

        return read_jsgf(path, data, sources)
    if start.startswith(("#ABNF", "<?xml", "<!")) or "<grammar" in start:
        from sayagain.grammar.formats.srgs import Linker

        return Linker(sources, _srgs_syntax).read(path, data)
    text = decode(data, path)
    bulleted = re.match(r"(?:\s*+(?:#.*+|---)\n)*+\s*+- ", text)
    if _YAML_KEY.search(text) or (path.suffix.lower() in (*_YAML, ".json") and not bulleted):
        root = compose(data, str(path))
        if root.is_mapping and "context" in root.fields("the grammar"):
            from sayagain.grammar.formats.rhino import read_rhino

            return read_rhino(root)
        return read_documents([root])
    if _RULE.search(text) or path.suffix.lower() in (".gram", ".jsgf", ".abnf", ".grxml"):
        raise fault(path, 1, "the header is missing; start with '#JSGF V1.0;' or '#ABNF 1.0;'")
    return read_phrases(path, text)


def _start(data: bytes) -> str:
    """The first characters, whatever the encoding."""
    return data[:1000].replace(b"\0", b"").decode("ascii", "ignore").lstrip()


def _srgs_syntax(data: bytes) -> Callable[[Any, bytes], None]:
    from sayagain.grammar.formats.srgs_abnf import read_abnf
    from sayagain.grammar.formats.srgs_xml import read_xml

    return read_xml if _start(data).startswith("<") else read_abnf


def _read_folder(folder: Path) -> Grammar:
    documents, languages = _documents(folder)
    return read_documents(documents, *languages)


def _documents(folder: Path) -> tuple[list[Node], list[str]]:
    """`custom_sentences/en`, or `custom_sentences` if it holds only one language."""
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in _YAML and not path.name.startswith(".") and path.is_file()
    )
    if not paths:
        raise GrammarError(f"{folder}: the folder has no .yaml files; name a grammar file")
    homes = sorted({path.resolve().parent.name for path in paths})
    languages = [name for name in homes if re.fullmatch(r"[a-z]{2}(-[A-Za-z]{2,4})?", name)]
    if len(languages) > 1:
        raise GrammarError(f"{folder}: it has {', '.join(languages)}; name one language's folder")
    sources = Sources(folder)
    texts = [(path, data) for path in paths if _has_content(data := sources.read(path))]
    if not texts:
        raise fault(paths[0], 1, "the grammar is empty; add an 'intents:' section")
    return [compose(data, str(path)) for path, data in texts], languages


def _has_content(data: bytes) -> bool:
    return any(line.strip() and not line.lstrip().startswith(b"#") for line in data.splitlines())
