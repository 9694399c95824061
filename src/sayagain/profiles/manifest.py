"""Lists of labelled recordings: a manifest as a spreadsheet saves it, or folders named by word."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sayagain.audio.files import named_as_audio
from sayagain.errors import ProfileError, SayAgainError
from sayagain.files import read_text
from sayagain.tables import manifest_rows

COLUMNS: dict[str, tuple[str, ...]] = {
    "path": ("path", "file", "filename", "audio"),
    "text": ("text", "word", "label"),
    "speaker": ("speaker",),
}


@dataclass(frozen=True)
class Entry:
    """One recording, and what is said in it."""

    path: Path
    text: str
    speaker: str = ""


def read_manifest(path: Path) -> list[Entry]:
    """Columns `path` and `text`, and perhaps `speaker`. Paths start from the manifest's folder."""
    rows = manifest_rows(read_text(path, ProfileError), path, COLUMNS, ["text"], ProfileError)
    return [
        Entry(path.parent / cells["path"], cells.get("text", ""), cells.get("speaker", ""))
        for _, cells in rows
    ]


def read_folders(root: Path, fault: Callable[[str], SayAgainError] = ProfileError) -> list[Entry]:
    """Each folder in `root` is named by a word; `_` stands for a space."""
    try:
        entries = [
            Entry(file, folder.name.replace("_", " "))
            for folder in sorted(root.iterdir())
            if folder.is_dir() and not folder.name.startswith((".", "_"))
            for file in sorted(folder.rglob("[!.]*"))
            if named_as_audio(file)
        ]
    except OSError as error:
        raise fault(f"{root}: cannot read the folder: {error.strerror}") from error
    if not entries:
        raise fault(f"{root}: it must hold a folder of recordings for each word")
    return entries
