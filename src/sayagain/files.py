"""Users' files: read within a limit."""

from pathlib import Path

from sayagain.errors import GrammarError
from sayagain.grammar.formats.sources import decode
from sayagain.writing import Fault

MAX_BYTES = 64 * 2**20


def read_bytes(path: Path, fault: Fault, what: str = "file", most: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            if path.stat().st_size > most or len(data := file.read(most + 1)) > most:
                raise fault(f"{path}: a {what} may have {most >> 20} MB at most")
            return data
    except OSError as error:
        raise fault(f"{path}: cannot read the {what}: {error.strerror}") from error


def read_text(path: Path, fault: Fault, what: str = "manifest", most: int = MAX_BYTES) -> str:
    data = read_bytes(path, fault, what, most)
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise fault(f"{path}: this is a workbook or a document; save it as CSV or plain text")
    try:
        return decode(data, path)
    except GrammarError as error:
        raise fault(str(error)) from error
