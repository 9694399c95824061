"""What every protocol shares: grammars, profiles, the working threads, limits and metrics."""

import asyncio
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from sayagain.audio.clip import Clip
from sayagain.audio.files import read_audio
from sayagain.errors import BusyError, NotFoundError, OptionError
from sayagain.profiles.profile import Profile
from sayagain.result import Result
from sayagain.serve.catalog import NAME, Catalog
from sayagain.serve.shedding import REQUEST_S, sheddable

MOST_SAMPLES = 10_000_000
"""Of all channels at 16 kHz: five minutes of stereo."""
MOST_STREAMS = 256
MOST_PROFILES = 1000
IDLE_S = 60.0

_WAITING = 32  # requests for each thread
_CROWDED = 0.75  # of those; effort is shed before any request is
_T = TypeVar("_T")


class Core:
    def __init__(self, catalog: Catalog, profiles: Path, threads: int) -> None:
        self.catalog, self._profiles = catalog, profiles
        self._pool = ThreadPoolExecutor(threads)
        self._limits = {"requests": max(64, _WAITING * threads), "streams": MOST_STREAMS}
        self._open = dict.fromkeys(self._limits, 0)
        self._profile = lru_cache(32)(Profile)
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        own: dict[str, Any] = {"namespace": "sayagain", "registry": self.registry}
        self._results = Counter("results", "Utterances heard.", ["protocol", "status"], **own)
        self._refused = Counter("refused", "Turned away for want of room.", ["kind"], **own)
        self._shed = Counter("shed", "Utterances that got less effort.", **own)
        buckets = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
        self._seconds = Histogram("recognition_seconds", "For a clip.", buckets=buckets, **own)
        self.open = Gauge("open", "Requests, streams and calls under way.", ["kind"], **own)

    async def run(self, work: Callable[[], _T], patience_s: float = REQUEST_S) -> _T:
        crowded = self._open["requests"] > _CROWDED * self._limits["requests"]
        timed = sheddable(work, 0 if crowded else patience_s)
        return await asyncio.get_running_loop().run_in_executor(self._pool, timed)

    @contextmanager
    def room(self, kind: str) -> Iterator[None]:
        """For one more of the `requests` or `streams`."""
        if self._open[kind] >= self._limits[kind]:
            self._refused.labels(kind).inc()
            raise BusyError("the server is full; try again in a moment")
        self._open[kind] += 1
        try:
            with self.open.labels(kind).track_inprogress():
                yield
        finally:
            self._open[kind] -= 1

    def recognize(
        self,
        protocol: str,
        grammar: str | None,
        audio: Clip,
        profile: str | None = None,
        **given: Any,
    ) -> Result:
        started, served = time.perf_counter(), self.catalog.get(grammar)
        choices = served.choices(profile=self.profile(profile) if profile else None, **given)
        result = self.counted(protocol, served.recognizer.recognize(audio, **choices))
        self._seconds.observe(time.perf_counter() - started)
        return result

    def counted(self, protocol: str, result: Result) -> Result:
        self._results.labels(protocol, result.status).inc()
        self._shed.inc(result.shed)
        return result

    def profiles(self) -> list[str]:
        names = (path.stem for path in self._profiles.glob("*.profile"))
        return sorted(name for name in names if re.fullmatch(NAME, name))

    def profile(self, name: str, *, create: bool = False) -> Profile:
        if not re.fullmatch(NAME, name):
            raise OptionError("a profile's name has up to 64 letters, digits, - and _")
        if not (path := self._profiles / f"{name}.profile").exists():
            if not create:
                raise NotFoundError(f"there is no profile '{name}'")
            if len(self.profiles()) >= MOST_PROFILES:
                raise OptionError(f"there are {MOST_PROFILES:,} profiles already")
            Profile(path, create=True)
        return self._profile(path)


def decoded(data: bytes) -> Clip:
    """The decoder is given only these bytes, and opens nothing that they name."""
    return read_audio(data, most_samples=MOST_SAMPLES)
