"""Takes out of a profile again, as WAV files and a manifest that `enroll` reads."""

import csv
from collections.abc import Iterable
from pathlib import Path

from sayagain.audio.clip import Clip
from sayagain.errors import ProfileError
from sayagain.profiles.takes import Take
from sayagain.tables import as_cell


def export(takes: Iterable[Take], folder: Path) -> Path:
    """Returns the manifest's path. The folder must be new or empty, so nothing is overwritten."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise ProfileError(f"{folder}: the folder is not empty; name a new one")
        with (folder / "manifest.csv").open("w", encoding="utf-8-sig", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["path", "text", "speaker", "origin"])
            for take in takes:
                (folder / f"{take.id}.wav").write_bytes(Clip(take.samples[None]).wav())
                rows.writerow(
                    [f"{take.id}.wav", as_cell(take.text), as_cell(take.speaker), take.origin]
                )
    except OSError as error:
        raise ProfileError(f"{folder}: cannot write there: {error.strerror}") from error
    return folder / "manifest.csv"
