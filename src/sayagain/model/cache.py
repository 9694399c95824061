"""Converted networks on disk: written once and whole, checked at every load, remade if damaged.

A network is one uncompressed zip file, so a rename publishes it and every part has a checksum.
"""

import hashlib
import os
import re
import time
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path

from sayagain.errors import ModelError, OptionError
from sayagain.grammar.model import base_language
from sayagain.machine import cores
from sayagain.model.network import Network

CONVERTER_VERSION = 2
"""Raise this whenever conversion would write anything different."""

HARDENED = "openai/whisper-base.en"
"""The model that has a second encoder, for noise."""

Precision = Literal["int8", "float32"]

_JOURNAL_KEPT_S = 30 * 24 * 3600
_SHORT_NAME = re.compile(r"(?:whisper-)?((?:tiny|base|small|medium|large)[\w.-]*)")


def cache_folder(part: str = "networks") -> Path:
    return Path(os.environ.get("SAYAGAIN_CACHE") or user_cache_path("sayagain")) / part


def journal_folder(part: str) -> Path:
    """For what lets a stopped run carry on. That of runs which were never finished is cleared."""
    (folder := cache_folder(part)).mkdir(0o700, parents=True, exist_ok=True)
    for old in folder.iterdir():
        with suppress(FileNotFoundError):  # another run has just ended
            if old.stat().st_mtime < time.time() - _JOURNAL_KEPT_S:
                old.unlink()
    return folder


def default_model(language: str, *, free_speech: bool = False) -> str:
    size = "base" if free_speech else "tiny"
    return f"openai/whisper-{size}" + ".en" * (base_language(language) == "en")


def load_network(
    model: str | os.PathLike[str], *, threads: int = 1, precision: Precision = "int8"
) -> Network:
    """A Whisper, by name (`base.en`, `openai/whisper-small`) or from a checkpoint's folder.

    The first use fetches and converts it; later ones read the cache and nothing else.
    """
    if threads < 1:
        raise OptionError(f"threads must be at least 1, not {threads}")
    if precision not in ("int8", "float32"):
        raise OptionError(f"precision must be int8 or float32, not {precision}")
    name, threads = os.fspath(model), min(threads, cores())
    return Network(name, partial(_read_part, source_of(name), precision), threads=threads)


def fetch_network(model: str) -> None:
    """Have it in the cache, without loading it."""
    _read_part(source_of(model), "int8", "network.json")


def source_of(model: str) -> Path | str:
    """The model's folder, or its full name on the hub."""
    short, local = _SHORT_NAME.fullmatch(model), Path(model).expanduser()
    if local.is_dir() and (not short or (local / "config.json").exists()):
        return local
    name = f"openai/whisper-{short[1]}" if short else model
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise ModelError(
            f"there is no model or folder named '{name}'; try tiny.en, base.en or small.en"
        )
    return name


def _read_part(source: Path | str, precision: Precision, part: str) -> bytes:
    """One converted file. Each is read only when needed, and its checksum is checked then."""
    suffix = f".v{CONVERTER_VERSION}.{precision}.zip"
    if isinstance(source, Path):
        shelf, revision = cache_folder() / "local", _fingerprint(source)
    else:
        shelf, revision = cache_folder() / source.replace("/", "--"), "*"
    if data := _read_first(shelf, revision + suffix, part):
        return data

    from filelock import FileLock

    from sayagain.model.convert import convert
    from sayagain.model.hub import fetch

    try:
        shelf.mkdir(parents=True, exist_ok=True)
        with FileLock(shelf / "lock"):
            if data := _read_first(shelf, revision + suffix, part):  # another process was quicker
                return data
            folder = source if isinstance(source, Path) else fetch(source)
            files = convert(folder, quantised=precision == "int8", harden=source == HARDENED)
            _write(shelf / ((revision if folder is source else folder.name) + suffix), files)
            return files[part]
    except OSError as error:
        raise ModelError(
            f"cannot store the network in {shelf}: {error.strerror or error}. "
            "Free some space, or set SAYAGAIN_CACHE to a folder that you can write to"
        ) from error


def _fingerprint(folder: Path) -> str:
    """Stands for a folder's revision: it changes when any of the checkpoint's files does."""
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".json", ".safetensors"))
    facts = [
        (str(p.resolve()), p.stat().st_size, p.stat().st_mtime_ns) for p in paths if p.exists()
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:40]


def _read_first(shelf: Path, pattern: str, part: str) -> bytes | None:
    for path in sorted(shelf.glob(pattern)):
        try:
            with zipfile.ZipFile(path) as archive:
                return archive.read(part)
        except (zipfile.BadZipFile, OSError, EOFError, LookupError, ValueError, RuntimeError):
            continue  # damaged: converting again replaces it
    return None


def _write(path: Path, files: dict[str, bytes]) -> None:
    unfinished = path.with_name("partial")  # one name, so a killed writer leaves no more than one
    try:
        with unfinished.open("wb") as file:
            with zipfile.ZipFile(file, "w") as archive:
                for name, data in files.items():
                    archive.writestr(name, data)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
