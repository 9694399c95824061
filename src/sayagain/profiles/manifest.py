"""Lists of labelled recordings: a manifest as a spreadsheet saves it, or folders named by word."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sayagain.errors import GrammarError, ProfileError
from sayagain.grammar.formats.sources import decode

MAX_BYTES = 64 * 2**20

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30
_COLUMNS = {
    "path": ("path", "file", "filename", "audio"),
    "text": ("text", "word", "label"),
    "speaker": ("speaker",),
}
_AUDIO = re.compile(
    r"\.(wave?|w64|flac|mp3|og[ag]|opus|m4a|mp4|webm|mka|aac|aif[cf]?|au|caf|amr|wma)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Entry:
    """One recording, and what is said in it."""

    path: Path
    text: str
    speaker: str = ""


def read_manifest(path: Path) -> list[Entry]:
    """Columns `path` and `text`, and perhaps `speaker`. Paths start from the manifest's folder."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ProfileError(f"{path}: a manifest may have {MAX_BYTES >> 20} MB at most")
        if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise ProfileError(f"{path}: this is a workbook; save it as CSV")
        entries = list(_entries(path, decode(data, path)))
    except OSError as error:
        raise ProfileError(f"{path}: cannot read the manifest: {error.strerror}") from error
    except GrammarError as error:
        raise ProfileError(str(error)) from error
    except csv.Error as error:
        raise ProfileError(f"{path}: this is not CSV: {error}") from error
    if not entries:
        raise ProfileError(f"{path}: the manifest has no rows under its header")
    return entries


def read_folders(root: Path) -> list[Entry]:
    """Each folder in `root` is named by a word; `_` stands for a space."""
    try:
        entries = [
            Entry(file, folder.name.replace("_", " "))
            for folder in sorted(root.iterdir())
            if folder.is_dir() and not folder.name.startswith((".", "_"))
            for file in sorted(folder.rglob("[!.]*"))
            if _AUDIO.fullmatch(file.suffix)
        ]
    except OSError as error:
        raise ProfileError(f"{root}: cannot read the folder: {error.strerror}") from error
    if not entries:
        raise ProfileError(f"{root}: it must hold a folder of recordings for each word")
    return entries


def _entries(path: Path, text: str) -> Iterator[Entry]:
    rows, header, columns = _find_header(path, text)
    for line, row in rows:
        cells = {name: row[at] if at < len(row) else "" for name, at in columns.items()}
        if not any(row) or row[0].startswith("#") or [cell.lower() for cell in row] == header:
            continue
        if any(row[len(header) :]):
            raise ProfileError(
                f"{path}:{line}: the row has more cells than the header; "
                "put quotes around text that holds the separator"
            )
        if not cells["path"] or "\0" in cells["path"]:
            raise ProfileError(f"{path}:{line}: the row names no file")
        file = path.parent / cells["path"].replace("\\", "/")
        yield Entry(file, cells["text"], cells.get("speaker", ""))


def _find_header(
    path: Path, text: str
) -> tuple[Iterator[tuple[int, list[str]]], list[str], dict[str, int]]:
    """The numbered rows after the header, the header, and the place of each column."""
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
        for line, row in rows:
            header, columns = [cell.lower() for cell in row], {}
            for column, names in _COLUMNS.items():
                if name := next((name for name in names if name in header), None):
                    if header.count(name) > 1:
                        raise ProfileError(f"{path}:{line}: two columns are named '{name}'")
                    columns[column] = header.index(name)
            if {"path", "text"} <= columns.keys():
                return rows, header, columns
            if line > _TITLE_ROWS:
                break
    raise ProfileError(f"{path}: no row names the columns 'path' and 'text'; add that header")
