"""The grammars that are served: from files, which are followed, and from clients."""

from __future__ import annotations

import itertools
import logging
import re
import shutil
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sayagain.engines.effort import EFFORTS, Effort
from sayagain.errors import GrammarError, NotFoundError, OptionError, SayAgainError
from sayagain.grammar import Grammar, load_grammar
from sayagain.grammar.active import Entries, Selection
from sayagain.grammar.files import with_stock_sentences
from sayagain.grammar.nodes import suggest
from sayagain.grammar.saved import threshold_file
from sayagain.model.cache import default_model, load_network
from sayagain.model.network import Network
from sayagain.recognizer import Recognizer

NAME = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"
MOST_UPLOADED = 64
STOCK = "home-assistant"

_LOOK_S = 0.25  # between looks at a grammar's files

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Served:
    name: str
    path: Path | None
    recognizer: Recognizer
    uploaded: bool = False
    lists: dict[str, Any] = field(default_factory=dict)
    """Set at run time."""
    fault: str | None = None
    """Of the latest edit, which is not being served."""
    stamp: object = None
    looked_at: float = 0.0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def choices(self, **given: Any) -> dict[str, Any]:
        """For `recognize`, with the run-time lists that the grammar now has."""
        most = self.recognizer.effort
        if EFFORTS.index(given.get("effort") or most) > EFFORTS.index(most):
            raise OptionError(f"the server was started with --effort {most}, and gives no more")
        own = {name: v for name, v in self.lists.items() if name in self.recognizer.grammar.lists}
        return given | {"lists": own | dict(given.get("lists") or {})}

    def fill(self, lists: Mapping[str, Entries | None]) -> None:
        """None goes back to the grammar's own list. Faulty entries raise, and change nothing."""
        filled = {name: own for name, own in (self.lists | dict(lists)).items() if own is not None}
        known = {
            n: v for n, v in filled.items() if n in lists or n in self.recognizer.grammar.lists
        }
        self.recognizer.turn(Selection.of(lists=known), None, None, False).warm_up()
        self.lists = filled


class Catalog:
    """Its methods may load or compile, so call them off the event loop."""

    def __init__(
        self,
        paths: Sequence[Path],
        *,
        model: str | None,
        stock: str | None,
        threshold: float | None,
        effort: Effort,
    ) -> None:
        self.effort, self.threshold = effort, threshold
        self._model, self._stock = model, stock
        self._networks: dict[str, Network] = {}
        self._folder = tempfile.TemporaryDirectory(prefix="sayagain-")
        self._numbers, self._lock = itertools.count(), threading.RLock()
        self._served: dict[str, Served] = {}
        stems = [path.absolute().name.partition(".")[0] for path in paths]
        for path, stem in zip(paths, stems, strict=True):
            # Several files called grammar.yaml go by their folders.
            name = path.absolute().parent.name if stems.count(stem) > 1 else stem
            name = re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-_")[:64] or "grammar"
            if name in self._served:
                raise OptionError(f"two grammars would be named '{name}'; rename one")
            stamp = _stamp(path.absolute())
            self._served[name] = Served(name, path.absolute(), self._load(path), stamp=stamp)
        if stock and not any(path.is_dir() for path in paths):
            self._served[STOCK] = Served(STOCK, None, self.recognizer(with_stock_sentences(stock)))
        self._given = list(self._served)

    def all(self) -> list[Served]:
        return [self._fresh(served) for served in list(self._served.values())]

    def names(self) -> list[str]:
        return list(self._served)

    def get(self, name: str | None, *, first: bool = False) -> Served:
        """With no name: the one that the server was started with; or the `first` of several."""
        if not name and len(self._given) != 1 and not (first and self._given):
            raise OptionError(f"choose a grammar: {', '.join(self._served) or 'there is none'}")
        if not (served := self._served.get(name or self._given[0])):
            raise NotFoundError(f"there is no such grammar{suggest(name or '', self._served)}")
        return self._fresh(served)

    def put(self, name: str, data: bytes) -> Served:
        """It is read alone in an empty folder, so it can refer to no other file."""
        with self._lock:
            if name in self._given:
                raise OptionError(f"'{name}' is served from its file; edit that, or use a new name")
            if name not in self._served and len(self._served) >= MOST_UPLOADED + len(self._given):
                raise OptionError(f"there are {MOST_UPLOADED} uploaded grammars; delete one")
            (folder := Path(self._folder.name) / str(next(self._numbers))).mkdir()
            (path := folder / "grammar").write_bytes(data)
            try:
                served = Served(name, path, self._load(path), uploaded=True)
            except SayAgainError as error:
                shutil.rmtree(folder)
                raise GrammarError(
                    str(error).replace(f"{path}:", "line ").replace(str(folder), "")
                ) from error
            if old := self._served.get(name):
                served.lists = old.lists
                self.delete(name)
            self._served[name] = served
            return served

    def delete(self, name: str) -> None:
        with self._lock:
            if not ((served := self.get(name)).uploaded and served.path):
                raise OptionError(f"'{name}' is served from its file, and stays")
            shutil.rmtree(served.path.parent)
            del self._served[name]

    def network(self, language: str = "en") -> Network:
        name = self._model or default_model(language)
        with self._lock:
            if name not in self._networks:
                self._networks[name] = load_network(name)
            return self._networks[name]

    def recognizer(self, grammar: Grammar) -> Recognizer:
        made = Recognizer(
            grammar,
            model=self.network(grammar.base_language),
            threshold=self.threshold,
            effort=self.effort,
        )
        made.turn(Selection(), None, None, False).warm_up()
        return made

    def close(self) -> None:
        self._folder.cleanup()

    def _load(self, path: Path) -> Recognizer:
        merged = self._stock and path.is_dir()
        return self.recognizer(
            with_stock_sentences(self._stock or "", path) if merged else load_grammar(path)
        )

    def _fresh(self, served: Served) -> Served:
        """While one request reloads it, the others go on with the old one."""
        due = time.monotonic() - served.looked_at > _LOOK_S
        if not (
            due and served.path and not served.uploaded and served.lock.acquire(blocking=False)
        ):
            return served
        try:
            if (stamp := _stamp(served.path)) != served.stamp:
                served.stamp = stamp
                served.recognizer, served.fault = self._load(served.path), None
                _log.info("reloaded the grammar %s", served.name)
        except SayAgainError as error:
            served.fault = str(error)
            _log.error("the old grammar %s goes on serving: %s", served.name, error)
        finally:
            served.looked_at = time.monotonic()
            served.lock.release()
        return served


def _stamp(path: Path) -> object:
    """JSGF and SRGS may import their neighbours."""
    imports = path.suffix.lower() in (".gram", ".jsgf", ".abnf", ".grxml", ".xml")
    others = (
        path.rglob("*") if path.is_dir() else path.parent.glob(f"*{path.suffix}") if imports else ()
    )
    try:
        files = (own for own in sorted([path, threshold_file(path), *others]) if own.exists())
        return [(own, (status := own.stat()).st_size, status.st_mtime_ns) for own in files]
    except OSError:
        return None
