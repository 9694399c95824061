"""Runs the lab on uploaded recordings, one run at a time. They are deleted when it ends."""

import contextlib
import os
import secrets
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse
from starlette.datastructures import UploadFile

from sayagain.audio.clip import Clip
from sayagain.audio.files import named_as_audio, read_audio
from sayagain.errors import BusyError, LabError, NotFoundError, OptionError, SayAgainError
from sayagain.lab.conditions import conditions
from sayagain.lab.corpus import Corpus, Item, read_corpus
from sayagain.lab.evaluation import evaluate
from sayagain.serve.core import MOST_SAMPLES, Core

MOST_FILES = 5000

_KEPT = 4  # runs
_POLICY = (
    "sandbox allow-scripts; default-src 'none'; media-src data:; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'"
)
_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_FORM = {"multipart/form-data": {"schema": {"type": "object", "properties": {"files": _FILES}}}}


@dataclass
class _Run:
    facts: dict[str, Any] = field(
        default_factory=lambda: {"status": "running", "title": "Starting", "done": 0, "total": 1}
    )
    report: str = ""


class _Upload(Item):
    def clip(self) -> Clip:
        return read_audio(self.path, most_samples=MOST_SAMPLES)


def make_router(core: Core) -> APIRouter:
    router, runs = APIRouter(tags=["lab"]), dict[str, _Run]()

    @router.post("/evaluations", status_code=202, openapi_extra={"requestBody": {"content": _FORM}})
    async def start(
        request: Request,
        grammar: str = "",
        profile: str = "",
        noise: Annotated[list[Literal["white", "pink", "rotor"]], Query(max_length=3)] = [],  # noqa: B006
        snr: Annotated[list[float], Query(max_length=10)] = [],  # noqa: B006
        telephone: bool = False,
    ) -> dict[str, str]:
        """Upload clips, with a manifest or in folders named by word; or none, to synthesise."""
        served = await core.run(lambda: core.catalog.get(grammar))
        if not served.path:
            raise OptionError("the lab needs a grammar that is a file or a folder")
        made = (
            conditions(noise, [None, *(snr or [10])], telephone=telephone)
            if noise or telephone
            else []
        )
        options = served.choices(
            conditions=made, profile=core.profile(profile).path if profile else None
        )
        with contextlib.ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sayagain-")))
            files = await _saved(request, folder)
            if any(run.facts["status"] == "running" for run in runs.values()):
                raise BusyError("another evaluation is running")
            for old in list(runs)[: 1 - _KEPT]:
                del runs[old]
            path = Path(shutil.copy(served.path, folder)) if served.uploaded else served.path
            options |= {
                "model": served.recognizer.network_name,
                "effort": core.catalog.effort,
                "threshold": core.catalog.threshold,
            }
            runs[name := secrets.token_hex(8)] = run = _Run()
            work = (run, path, files, folder, options, stack.pop_all())
        threading.Thread(target=_evaluate, args=work, daemon=True).start()
        return {"id": name}

    def found(name: str) -> _Run:
        if name not in runs:
            raise NotFoundError("there is no such evaluation")
        return runs[name]

    @router.get("/evaluations/{name}")
    async def progress(name: str) -> dict[str, Any]:
        """Its `status` is running, done (with the `summary`) or failed (with `detail`)."""
        return found(name).facts

    @router.get("/evaluations/{name}/report", response_class=HTMLResponse)
    async def report(name: str) -> HTMLResponse:
        if not (run := found(name)).report:
            raise NotFoundError("the evaluation has no report yet")
        return HTMLResponse(run.report, headers={"Content-Security-Policy": _POLICY})

    return router


async def _saved(request: Request, folder: Path) -> dict[str, Path]:
    """Files are stored by number. Their names are only ever looked up."""
    files: dict[str, Path] = {}
    async with request.form(max_files=MOST_FILES, max_fields=20) as form:
        for number, (_, own) in enumerate(form.multi_items()):
            if isinstance(own, UploadFile) and own.filename:
                files[own.filename.replace("\\", "/")] = path = folder / f"upload{number}"
                path.write_bytes(await own.read())
    return files


def _corpus(files: dict[str, Path], folder: Path) -> Corpus:
    sounds = {name: path for name, path in files.items() if named_as_audio(PurePosixPath(name))}
    lists = sorted(
        (n for n in files if n.lower().endswith((".csv", ".jsonl"))),
        key=lambda n: ("manifest" not in n.lower(), len(n)),
    )
    if not lists:
        items = [
            _Upload(path, PurePosixPath(name).parent.name.replace("_", " "), name=name)
            for name, path in sounds.items()
        ]
        if not any(item.text for item in items):
            raise LabError("add a manifest.csv, or upload a folder that has a folder for each word")
        return Corpus("uploaded clips", items.__iter__)
    endings: dict[str, list[Path]] = {}
    for name, path in sounds.items():
        for first in range(len(parts := name.split("/"))):
            endings.setdefault("/".join(parts[first:]), []).append(path)

    def upload_of(item: Item) -> Item:
        if item.cut:
            raise LabError("parts of recordings cannot be uploaded; use `sayagain evaluate`")
        parts = item.name.split("/")
        known = (
            endings[key] for at in range(len(parts)) if (key := "/".join(parts[at:])) in endings
        )
        paths = next(known, [])
        return _Upload(**vars(replace(item, path=paths[0] if len(paths) == 1 else folder / "none")))

    return Corpus(lists[0], list(map(upload_of, read_corpus(files[lists[0]]))).__iter__)


def _evaluate(
    run: _Run,
    grammar: Path,
    files: dict[str, Path],
    folder: Path,
    options: dict[str, Any],
    cleanup: contextlib.ExitStack,
) -> None:
    def progress(steps: Iterable[Any], title: str, total: int) -> Iterator[Any]:
        for done, step in enumerate(steps):
            run.facts = {"status": "running", "title": title, "done": done, "total": total}
            yield step

    outcome: dict[str, Any] = {"status": "failed", "detail": "the lab failed; see the server's log"}
    try:
        with cleanup:
            corpus = _corpus(files, folder) if files else None
            evaluation = evaluate(grammar, corpus, workers=1, progress=progress, **options)
            evaluation.write_report(folder / "report")
            run.report = (folder / "report").read_text("utf-8")
            outcome = {"status": "done", "summary": evaluation.summary}
    except SayAgainError as error:
        outcome["detail"] = str(error).replace(f"{folder}{os.sep}", "")
    finally:
        run.facts = outcome
