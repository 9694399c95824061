"""Which channels of which files are speakers, and their sound side by side at 16 kHz."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.resample import RATE_HZ, Resampler
from sayagain.audio.streams import Chunk, file_chunks
from sayagain.errors import AudioError, OptionError
from sayagain.signal.detectors import BLOCK

MAX_TRACKS = 16
WINDOW = 16 * BLOCK
"""Samples that are handled at once; half a second."""

_SAMPLED = 600  # windows of sound at most, from which a file's channels are judged
_STANDS_OUT = 4.0  # in energy, one channel over another
_OFTEN = 0.1  # of the windows
_AUDIBLE = 0.03  # of the loudest window's energy


@dataclass(frozen=True)
class Track:
    speaker: str
    file: str | None
    channel: int | None
    """Counted from 1; None is all of them together."""


def find_tracks(paths: Sequence[Path], speakers: Sequence[str] | None) -> list[Track]:
    """Names for as many speakers as there are files, or channels, settle which are meant."""
    if not paths:
        raise OptionError("give at least one recording")
    if len({path.resolve() for path in paths}) < len(paths):
        raise OptionError("a recording is given twice")
    _check_count(len(paths))
    counts = [len(next(_file_windows(path))) for path in paths]
    places: list[tuple[Path, int | None]] = []
    for path, count in zip(paths, counts, strict=True):
        named = len(speakers or ())
        apart = count > 1 and named != len(paths) and (named == sum(counts) or _differ(path))
        places += [(path, n + 1) for n in range(count)] if apart else [(path, None)]
    if speakers is None and len({path.stem for path in paths}) == len(paths) > 1:
        speakers = [f"{path.stem} {channel or ''}" for path, channel in places]
    names = name_speakers(speakers, len(places))
    return [Track(name, str(path), n) for name, (path, n) in zip(names, places, strict=True)]


def name_speakers(speakers: Sequence[str] | None, count: int) -> list[str]:
    _check_count(count)
    if speakers is None:
        return [f"Speaker {number}" for number in range(1, count + 1)]
    names = [plain_name(name) for name in speakers]
    if isinstance(speakers, str) or len(names) != count or not all(names):
        raise OptionError(
            f"give one name for each channel or file, which makes {count}; not {list(speakers)}"
        )
    return names


def plain_name(name: str) -> str:
    """On one line, and with nothing that a terminal would act on."""
    return " ".join("".join(c if c.isprintable() else " " for c in name).split())


def read_tracks(tracks: Sequence[Track]) -> Iterator[Floats]:
    """(tracks, WINDOW) at a time. A file that ends before the others goes on as silence."""
    files = list(dict.fromkeys(track.file for track in tracks if track.file))
    for together in zip_longest(*(_file_windows(Path(file)) for file in files)):
        heard = dict(zip(files, together, strict=True))
        yield np.stack([_own(heard[track.file or ""], track.channel) for track in tracks])


def windows(chunks: Iterable[Chunk]) -> Iterator[Floats]:
    """(channels, WINDOW) at a time, however the chunks were cut. The last is filled with zeros."""
    spare = None
    for piece in _resampled(chunks):
        spare = piece if spare is None else np.hstack([spare, piece])
        while spare.shape[1] >= WINDOW:
            yield spare[:, :WINDOW]
            spare = spare[:, WINDOW:]
    if spare is not None and spare.size:
        yield np.pad(spare, ((0, 0), (0, WINDOW - spare.shape[1])))


def _resampled(chunks: Iterable[Chunk]) -> Iterator[Floats]:
    resampler, channels = None, 0
    for chunk in chunks:
        if not chunk.samples.size:
            continue
        resampler = resampler or Resampler(chunk.rate_hz)
        channels = channels or chunk.samples.shape[1]
        if chunk.samples.shape[1] != channels:
            raise AudioError("unsupported", "the number of channels changes in mid-stream")
        if chunk.lost_s:
            yield np.zeros((channels, round(chunk.lost_s * RATE_HZ)), np.float32)
        yield from resampler.stream(chunk.samples.T)
    if resampler:
        yield from resampler.stream(None)


def _file_windows(path: Path) -> Iterator[Floats]:
    def warn() -> None:
        warnings.warn(f"{path} is damaged; what cannot be decoded is left out", stacklevel=1)

    try:
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise AudioError("unsupported", "a pipe cannot be read twice; save it as a file")
        if path.is_file() and not path.stat().st_size:
            raise AudioError("empty", "the file is empty")
        pieces = windows(file_chunks(path, warn))
        if (first := next(pieces, None)) is None:
            raise AudioError("empty", "the file has no samples")
        yield from chain([first], pieces)
    except AudioError as error:
        raise AudioError(error.code, f"{path}: {error}") from error


def _own(window: Floats | None, channel: int | None) -> Floats:
    if window is None:
        return np.zeros(WINDOW, np.float32)
    if channel or len(window) == 1:
        return np.asarray(window[(channel or 1) - 1])
    signs = np.where(window @ window[0] < 0, np.float32(-1), np.float32(1))  # a flipped one adds
    return np.asarray(signs @ window / len(window))


def _differ(path: Path) -> bool:
    """Whether a file's channels are several people's microphones, and not one sound."""
    loudest, sounding, apart = 1e-9, 0, 0
    for window in _file_windows(path):
        energies = window.var(axis=1)
        loud, faint = energies.argmax(), energies.argmin()
        if energies[loud] > loudest / _AUDIBLE:  # what came before was only the background
            sounding = apart = 0
        loudest = max(loudest, energies[loud])
        if energies[loud] < _AUDIBLE * loudest:
            continue
        sounding += 1
        apart += energies[loud] > _STANDS_OUT * energies[faint]
        if sounding >= _SAMPLED:
            break
    return bool(apart > _OFTEN * sounding)


def _check_count(count: int) -> None:
    if count > MAX_TRACKS:
        raise OptionError(f"there are {count} channels or files; {MAX_TRACKS} is the most")
