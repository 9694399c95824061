"""Opens a grammar file and hands it to the reader of its format."""

import os
from pathlib import Path

from sayagain.errors import GrammarError
from sayagain.grammar.home_assistant import read_home_assistant
from sayagain.grammar.model import Grammar

MAX_BYTES = 16 * 2**20


def load_grammar(path: str | os.PathLike[str]) -> Grammar:
    """Read a grammar file. Raises `GrammarError`, naming file, line and fix, if it is faulty."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise GrammarError(f"{path}: cannot read the grammar: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise GrammarError(f"{path}: a grammar may hold {MAX_BYTES >> 20} MB at most")
    try:
        return read_home_assistant(data, str(path))
    except RecursionError as error:
        raise GrammarError(f"{path}: brackets and rules nest too deeply; flatten them") from error
