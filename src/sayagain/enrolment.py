"""Puts recordings into a profile, and says which of them to doubt."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sayagain.audio.clip import Clip
from sayagain.audio.files import as_clip
from sayagain.engines.choice import ModelSource, make_engine
from sayagain.engines.names import DEFAULT_ENGINE
from sayagain.errors import AudioError, ModelError, OptionError, ProfileError
from sayagain.profiles.intake import checked_text, is_clipped, make_take
from sayagain.profiles.manifest import read_folders, read_manifest
from sayagain.profiles.profile import MAX_TAKES, Profile, ProfileSource, open_profile
from sayagain.profiles.takes import Take
from sayagain.review import Remark, Reviewer

Recordings = str | os.PathLike[str] | Mapping[str, Iterable[Any]]
"""A manifest; a folder of folders named by word; or each word's files or arrays."""

_BATCH = 500  # takes that are stored at once
_UNREAD = ("not_found", "unreadable", "empty", "unsupported", "not_finite")


@dataclass(frozen=True)
class Enrolment:
    """What `enroll` did."""

    profile: Profile
    added: list[Take]
    skipped: list[Remark]
    """Recordings that were not stored."""
    warnings: list[Remark]
    """About takes that were stored all the same."""

    @property
    def all_read(self) -> bool:
        return not any(remark.code in _UNREAD for remark in self.skipped)

    def to_dict(self) -> dict[str, Any]:
        return {
            "profile": os.fspath(self.profile.path),
            "added": len(self.added),
            "words": self.profile.words,
            "skipped": [vars(remark) for remark in self.skipped],
            "warnings": [vars(remark) for remark in self.warnings],
        }


def enroll(
    profile: ProfileSource,
    recordings: Recordings,
    *,
    sample_rate: float | None = None,
    speaker: str | None = None,
    model: ModelSource | None = None,
    engine: str = DEFAULT_ENGINE,
    progress: Callable[[list[Any]], Iterable[Any]] = iter,
) -> Enrolment:
    """Create or extend a profile. A bad recording is named and left out; the rest are stored.

    Args:
        profile: A `Profile`, or its path.
        recordings: A manifest, a folder of folders named by word, or `{word: [audio, ...]}`.
        sample_rate: In hertz, if the audio is arrays.
        speaker: Take only this speaker's rows of a manifest.
        model: The Whisper that will recognise. The profile serves any other too, but starts
            sooner with this one.
        engine: With one of the papers' engines, no network is loaded.
        progress: Wraps the list of recordings as they are read, as `rich.progress.track` does.
    """
    listed = _listed(recordings, speaker)
    if len(listed) > MAX_TAKES:
        raise ProfileError(f"there are {len(listed):,} recordings; a profile holds {MAX_TAKES:,}")
    opened = open_profile(profile, create=True)
    reviewer, warnings = reviewer_for(engine, model)
    known = {take.digest: (take, take.source) for take in opened.takes}
    added: list[Take] = []
    skipped, batch, names = [], [], {}
    for name, audio, text, who in progress(listed):
        try:
            clip = as_clip(audio, sample_rate)
            take = make_take(clip, text, speaker=who, source=Path(name).name)
        except (AudioError, ProfileError) as error:
            skipped.append(Remark(getattr(error, "code", "no_text"), f"{name}: {error}", name))
            continue
        if take.digest in known:
            skipped.append(_duplicate(name, take, *known[take.digest]))
            continue
        known[take.digest], names[take.digest] = (take, name), name
        warnings += clipping(clip, take, name)
        reviewer.framer.note(take)
        batch.append(take)
        if len(batch) == _BATCH:
            added += opened.add(batch)
            batch = []
    added += opened.add(batch) if batch else []
    if added:
        warnings += reviewer.review(opened.takes, {take: names[take.digest] for take in added})
    elif reviewer.framer.network:
        for take in opened.takes:
            reviewer.framer.note(take)
    if reviewer.framer.network:
        opened.keep_notes(reviewer.framer.key)
    return Enrolment(opened, added, skipped, warnings)


def reviewer_for(engine: str, model: ModelSource | None) -> tuple[Reviewer, list[Remark]]:
    """Recordings are worth keeping even where the default network cannot be had."""
    try:
        return Reviewer(getattr(make_engine(engine, model), "network", None)), []
    except ModelError as error:
        if model is not None:
            raise
        message = f"the takes were compared without the network, so less surely: {error}"
        return Reviewer(None), [Remark("no_network", message)]


def clipping(clip: Clip, take: Take, name: str) -> list[Remark]:
    message = f"{name}: it is clipped; lower the recording level or move the microphone away"
    return [Remark("clipped", message, name)] if is_clipped(clip, take) else []


def _duplicate(name: str, take: Take, first: Take, first_name: str) -> Remark:
    message = f"{name}: it is a duplicate of {first_name or f'take {first.id}'}"
    if first.label != take.label:
        message += f", but labelled '{take.text}' and not '{first.text}'; one is mislabelled"
    return Remark("duplicate", message, name)


def _listed(recordings: Recordings, speaker: str | None) -> list[tuple[str, Any, str, str]]:
    """A name, the audio, the text and the speaker of each."""
    if isinstance(recordings, Mapping):
        listed = []
        for text, own in recordings.items():
            if isinstance(own, str | bytes | os.PathLike) or getattr(own, "ndim", 0) == 1:
                own = [own]
            for number, audio in enumerate(own, 1):
                named = isinstance(audio, str | os.PathLike)
                name = os.fspath(audio) if named else f"{text} {number}"
                listed.append((name, audio, checked_text(text), speaker or ""))
        return listed
    path = Path(recordings)
    entries = read_folders(path) if path.is_dir() else read_manifest(path)
    if speaker is not None and any(entry.speaker for entry in entries):
        speakers = ", ".join(sorted({entry.speaker for entry in entries})[:10])
        if not (entries := [e for e in entries if e.speaker.lower() == speaker.lower()]):
            raise OptionError(f"{path} has no speaker '{speaker}'; it has {speakers}")
    return [(os.fspath(e.path), e.path, e.text, e.speaker or speaker or "") for e in entries]
