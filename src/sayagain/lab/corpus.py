"""Labelled recordings: a manifest, folders named by word, a Kaldi directory, or NeMo JSON lines."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.audio.files import read_audio
from sayagain.audio.resample import RATE_HZ, Resampler
from sayagain.audio.streams import file_chunks
from sayagain.errors import AudioError, LabError
from sayagain.files import read_text
from sayagain.profiles.manifest import COLUMNS, read_folders
from sayagain.tables import lines_in, manifest_rows

_PLAIN = ("intent", "slots", "state", "equivalent", "start", "end", "speech_start", "speech_end")
_COLUMNS = COLUMNS | {name: (name,) for name in _PLAIN}
_LONGEST_RECORDING_S = 4 * 3600  # summed over its channels, if clips are cut from it

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Item:
    """One clip, and what is said in it."""

    path: Path
    text: str = ""
    slots: Mapping[str, Any] | None = None
    intent: str = ""
    speaker: str = ""
    state: str = ""
    equivalent: str = ""
    """The command that it amounts to, if it is not itself one: "yes" for "yes, ma'am"."""
    cut: Span | None = None
    """Its place in a longer recording, in seconds."""
    speech: Span | None = None
    """The true endpoints within the clip."""
    name: str = ""
    """As the corpus gives it, so that it is the same wherever the corpus lies."""

    def clip(self) -> Clip:
        """Raises `AudioError`."""
        if self.path.name.endswith("|"):
            raise AudioError("unsupported", "it is a command, and those are never run; name a file")
        if self.cut is None:
            return read_audio(self.path)
        whole = _recording(self.path)
        first, stop = (round(min(s * RATE_HZ, whole.shape[1])) for s in self.cut)
        if first >= stop:
            raise AudioError("empty", "the clip starts after the recording's end")
        return Clip.from_array(whole[:, first:stop], RATE_HZ)


@dataclass(frozen=True)
class Corpus:
    """It can be gone through several times, and holds only the list's text in between."""

    name: str
    items: Callable[[], Iterator[Item]]
    synthetic: bool = False

    def __iter__(self) -> Iterator[Item]:
        return self.items()


def read_corpus(path: Path) -> Corpus:
    """A fault in a row raises `LabError` when that row is reached."""
    name, path = str(path), path.absolute()
    if (path / "wav.scp").is_file():
        return Corpus(name, partial(_kaldi, path))
    if path.is_dir() and not (path := path / "manifest.csv").exists():
        root = path.parent
        items = [
            Item(entry.path, entry.text, name=entry.path.relative_to(root).as_posix())
            for entry in read_folders(root, LabError)
        ]
        return Corpus(name, partial(iter, items))
    text = read_text(path, LabError)
    return Corpus(name, partial(_nemo if text[:100].lstrip()[:1] == "{" else _table, text, path))


def _table(text: str, path: Path) -> Iterator[Item]:
    for line, cells in manifest_rows(text, path, _COLUMNS, ("text", "slots", "intent"), LabError):
        yield _item(cells, path, line)


def _nemo(text: str, path: Path) -> Iterator[Item]:
    for line, row in enumerate(lines_in(text), 1):
        if not row.strip():
            continue
        try:
            fields = json.loads(row)
            fields["path"] = fields["audio_filepath"]
            if fields.get("offset") is not None:
                length_s = fields.get("duration") or math.inf
                fields |= {"start": fields["offset"], "end": fields["offset"] + length_s}
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            message = "each line must be JSON with 'audio_filepath', and times as numbers"
            raise LabError(f"{path}:{line}: {message}") from error
        yield _item({"text": fields.get("label")} | fields, path, line)


def _kaldi(folder: Path) -> Iterator[Item]:
    def pairs(name: str) -> dict[str, str]:
        rows = (row.split(None, 1) for row in lines_in(read_text(folder / name, LabError)))
        return {row[0]: "".join(row[1:]).strip() for row in rows if row}

    files, texts = pairs("wav.scp"), pairs("text")
    speakers = pairs("utt2spk") if (folder / "utt2spk").exists() else {}
    source = folder / ("segments" if (folder / "segments").exists() else "wav.scp")
    places = pairs("segments") if source.name == "segments" else {key: key for key in files}
    for key in texts.keys() ^ places.keys():
        raise LabError(f"{folder}: '{key}' is in only one of 'text' and '{source.name}'")
    for line, (key, place) in enumerate(places.items(), 1):
        recording, start, end, *_ = *place.split(), "", "", ""
        if recording not in files:
            raise LabError(f"{source}:{line}: wav.scp has no recording '{recording}'")
        # Kaldi's paths start from where it is run.
        file = files[recording]
        file = file if (folder / file).exists() else str(Path(file).absolute())
        cells = {"path": file, "text": texts[key], "speaker": speakers.get(key), "name": key}
        yield _item(cells | {"start": start, "end": "" if end == "-1" else end}, source, line)


def _item(cells: Mapping[str, Any], path: Path, line: int) -> Item:
    def text(name: str) -> str:
        return "" if cells.get(name) is None else str(cells[name]).strip()

    def span(*names: str) -> Span | None:
        given = [text(name).replace(",", ".") for name in names]
        try:
            start, end = float(given[0] or 0), float(given[1] or math.inf)
            if 0 <= start < end:
                return (start, end) if any(given) else None
        except ValueError:
            pass
        raise LabError(f"{path}:{line}: {' and '.join(names)} must be seconds, in that order")

    try:
        slots = cells.get("slots")
        slots = json.loads(slots or "null") if isinstance(slots, str) else slots
    except (ValueError, RecursionError):
        slots = False
    if not isinstance(slots, dict | None):
        raise LabError(f'{path}:{line}: slots must be JSON, such as {{"heading": 270}}')
    if not text("path") or "\0" in text("path"):
        raise LabError(f"{path}:{line}: the row names no file")
    cut = span("start", "end")
    return Item(
        path=path.parent / text("path"),
        slots=slots,
        cut=cut,
        speech=span("speech_start", "speech_end"),
        name=text("name") or text("path") + (f" at {cut[0]:g} s" if cut else ""),
        **{name: text(name) for name in ("text", "intent", "speaker", "state", "equivalent")},
    )


@lru_cache(1)
def _recording(path: Path) -> Floats:
    resampler, length_s = None, 0.0
    for chunk in file_chunks(path):
        resampler = resampler or Resampler(chunk.rate_hz)
        resampler.add(chunk.samples.T)
        if (length_s := length_s + chunk.samples.size / chunk.rate_hz) > _LONGEST_RECORDING_S:
            raise AudioError("unsupported", "the recording lasts over four hours; split it")
    if resampler is None:
        raise AudioError("empty", "the file has no samples")
    return resampler.finish()
