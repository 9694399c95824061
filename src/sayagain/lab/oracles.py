"""Obuchi's oracle experiments: the most that could be gained if one part were perfect.

Those that need another hearing get it only for commands that were not right, and for a sample of
them, so that they add little time.
"""

import heapq
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ
from sayagain.errors import AudioError
from sayagain.lab.corpus import Item
from sayagain.lab.measures import Tally
from sayagain.lab.rates import Rate
from sayagain.lab.trials import Bench, Setup, Trial, bench_for
from sayagain.signal.endpoints import speech_in
from sayagain.signal.noise import MARGIN

QUIETER_DB = 6

_AROUND_S = 0.1  # of the true endpoints

Failure = tuple[Item, int]
"""With the number of its condition."""


def sample(clips: Iterable[tuple[Item, list[Trial]]], size: int) -> list[Failure]:
    failures = (
        (item, trial.condition)
        for item, trials in clips
        for trial in trials
        if trial.kind == "command" and not trial.right and trial.status != "error"
    )
    return heapq.nsmallest(
        size, failures, lambda own: zlib.crc32(ascii(own[0].name).encode(), own[1])
    )


def retry_batch(key: str, setup: Setup, failures: Sequence[Failure]) -> list[dict[str, bool]]:
    return [_retried(bench_for(key, setup), *failure) for failure in failures]


def _retried(bench: Bench, item: Item, number: int) -> dict[str, bool]:
    """Whether each oracle that applies puts it right."""
    try:
        clip, condition = item.clip(), bench.setup.conditions[number]
    except AudioError:
        return {}
    heard = bench.degraded(item, clip, condition)
    views: dict[str, list[Clip]] = {}
    if item.speech or condition.noise:
        start_s, end_s = item.speech or speech_in(clip.mono())
        offset = MARGIN if condition.noise else 0
        first = max(0, offset + round((start_s - _AROUND_S) * RATE_HZ))
        stop = offset + round((min(end_s, clip.duration_s) + _AROUND_S) * RATE_HZ)
        views["endpoints"] = [Clip(heard.samples[:, first:stop])] * (
            first < min(stop, heard.samples.shape[1])
        )
    if condition.noise:
        quieter = replace(condition, snr_db=min(condition.snr_db + QUIETER_DB, 100))
        views["noise"] = [bench.degraded(item, clip, quieter)]
    array = bench.setup.array
    if len(heard.samples) > 1 and not (array and (array.channel or array.microphones)):
        views["microphone"] = [heard.channel(1 + i) for i in range(len(heard.samples))]
    return {
        name: any(bench.hear(item, own).right for own in clips) for name, clips in views.items()
    }


def gains(tally: Tally, failed: int, retried: list[dict[str, bool]]) -> list[dict[str, Any]]:
    """As shares of the commands, largest first. `retried` is a sample of those that `failed`."""
    commands = tally.count("command")
    if not commands:
        return []
    doubted = tally.ranks[1] - tally.count("command", "correct acceptance")
    # A random half of the rivals is gone; all those ahead of the right one must be among them.
    halved = sum(count / 2 ** (rank - 1) for rank, count in tally.ranks.items() if rank > 1)
    found: list[dict[str, Any]] = [
        {"name": "rejection", "gain": doubted / commands},
        {"name": "vocabulary", "gain": halved / commands},
    ]
    for name in ("endpoints", "noise", "microphone"):
        if any(name in own for own in retried):
            mended = Rate(sum(own.get(name, False) for own in retried), len(retried))
            gain = mended.hits / mended.total * failed / commands
            found.append({"name": name, "gain": gain, "mended": mended.to_dict()})
    return sorted(found, key=lambda oracle: -oracle["gain"])
