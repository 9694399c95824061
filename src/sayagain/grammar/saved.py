"""The threshold that the lab found for a grammar, in a small file beside it."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from sayagain.errors import GrammarError
from sayagain.grammar.model import Grammar
from sayagain.writing import written

FORMAT_VERSION = 1


def threshold_file(grammar: Path) -> Path:
    return Path(f"{os.path.abspath(grammar)}.threshold")


def with_saved_threshold(grammar: Grammar, source: Path) -> Grammar:
    if not (path := threshold_file(source)).exists():
        return grammar
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT_VERSION:
            raise GrammarError(f"{path}: it is from a newer sayagain; upgrade, or delete it")
        if 0 < stored["threshold"] <= 1:
            wary = stored.get("proven_in_noise") is not True
            return replace(grammar, threshold=float(stored["threshold"]), wary=wary)
    except GrammarError:
        raise
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        pass
    raise GrammarError(f"{path}: it must hold a threshold above 0 and up to 1; mend or delete it")


def save_threshold(grammar: Path, threshold: float, **grounds: Any) -> Path:
    path = threshold_file(grammar)
    stored = {"format": FORMAT_VERSION, "threshold": threshold, **grounds}
    with written(path, GrammarError, "utf-8") as file:
        file.write(json.dumps(stored, indent=1) + "\n")
    return path
