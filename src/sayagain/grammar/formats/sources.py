"""A grammar's files as bytes and text, within a limit, and never from outside its folder."""

import codecs
import re
from pathlib import Path

from sayagain.errors import GrammarError

MAX_BYTES = 16 * 2**20  # of all the files of one grammar
MAX_FILES = 1000

_DECLARED = re.compile(rb"#(?:JSGF|ABNF)[ \t]+[^\s;]+[ \t]+([\w-]+)[^;\n]*;")


def fault(path: Path, line: int | None, message: str) -> GrammarError:
    return GrammarError(f"{path}:{line or 1}: {message}")


class Sources:
    """Reads the files of one grammar."""

    def __init__(self, folder: Path, what: str = "grammar") -> None:
        self._folder, self._what = folder.resolve(), what
        self._bytes = self._files = 0

    def read(self, path: Path) -> bytes:
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise GrammarError(f"{path}: cannot read the file: {error.strerror}") from error
        self._bytes, self._files = self._bytes + len(data), self._files + 1
        if self._bytes > MAX_BYTES:
            raise GrammarError(f"{path}: a {self._what} may have {MAX_BYTES >> 20} MB at most")
        if self._files > MAX_FILES:
            raise GrammarError(f"{path}: a {self._what} may have {MAX_FILES:,} files at most")
        return data

    def beside(self, user: Path, line: int | None, name: str) -> Path:
        """The file that another refers to."""
        if re.match(r"[A-Za-z][\w+.-]*:|//", name) or "\0" in name:
            raise fault(user, line, f"'{name}' is not a local file; save it beside the grammar")
        path = user.parent / name
        if not path.resolve().is_relative_to(self._folder):
            raise fault(user, line, f"'{name}' is outside the grammar's folder; move it inside")
        return path


def decode(data: bytes, path: Path) -> str:
    """Text by its byte-order mark or its header's encoding; otherwise it must be UTF-8."""
    declared = _DECLARED.match(data)
    encoding = declared[1].decode() if declared else "utf-8-sig"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    try:
        return re.sub(r"\r\n?", "\n", data.decode(encoding))
    except LookupError as error:
        raise fault(path, 1, f"unknown encoding '{encoding}'; use UTF-8") from error
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        name = encoding.removesuffix("-sig").upper()
        raise fault(path, line, f"not {name} text; save the file as UTF-8") from error
