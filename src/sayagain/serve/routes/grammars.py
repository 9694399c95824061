"""Grammars, and their run-time lists."""

import itertools
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request

from sayagain.grammar.active import Selection, activate
from sayagain.grammar.formats.sources import MAX_BYTES
from sayagain.grammar.samples import sample_sentences
from sayagain.grammar.vocabulary import vocabulary
from sayagain.serve.catalog import Served
from sayagain.serve.routes.shapes import Name, core_of

router = APIRouter(tags=["grammars"])

_TEXT = {
    "requestBody": {"required": True, "content": {"text/plain": {"schema": {"type": "string"}}}}
}
_SAMPLES = 6


@router.get("/grammars")
async def list_grammars(request: Request) -> list[dict[str, Any]]:
    """A `fault` is that of an edit on disk, which is not being served."""
    core = core_of(request)
    return list(map(_facts, await core.run(core.catalog.all)))


@router.get("/grammars/{name}")
async def get_grammar(request: Request, name: Name) -> dict[str, Any]:
    """With its text, some sentences, and the words that a speaker would enrol."""

    def work() -> dict[str, Any]:
        served = core_of(request).catalog.get(name)
        whole = served.recognizer.grammar
        readable = served.path and served.path.is_file() and served.path.stat().st_size <= MAX_BYTES
        text = served.path.read_text("utf-8-sig", "replace") if readable and served.path else None
        return _described(served) | {"text": text, "vocabulary": vocabulary(whole)[:1000]}

    return await core_of(request).run(work)


@router.put("/grammars/{name}", openapi_extra=_TEXT)
async def put_grammar(request: Request, name: Name) -> dict[str, Any]:
    """Serve a grammar of any format until the server stops. A fault leaves the old one serving."""
    core, data = core_of(request), await request.body()
    return await core.run(lambda: _described(core.catalog.put(name, data)))


@router.delete("/grammars/{name}", status_code=204)
async def delete_grammar(request: Request, name: Name) -> None:
    """One that was uploaded."""
    core = core_of(request)
    await core.run(lambda: core.catalog.delete(name))


@router.put("/grammars/{name}/lists/{list_name}", status_code=204)
async def put_list(
    request: Request,
    name: Name,
    list_name: str,
    entries: Annotated[
        list[str | dict[str, Any]], Body(examples=[["Ann", {"in": "Mum", "out": 7}]])
    ],
) -> None:
    """Replace a list's values for every protocol, until the server stops."""
    core = core_of(request)
    await core.run(lambda: core.catalog.get(name).fill({list_name: entries}))


@router.delete("/grammars/{name}/lists/{list_name}", status_code=204)
async def delete_list(request: Request, name: Name, list_name: str) -> None:
    """Go back to the grammar's own values."""
    core = core_of(request)
    await core.run(lambda: core.catalog.get(name).fill({list_name: None}))


def _facts(served: Served) -> dict[str, Any]:
    grammar = served.recognizer.grammar
    return {
        "name": served.name,
        "language": grammar.language,
        "intents": list(dict.fromkeys(command.intent for command in grammar.commands)),
        "states": grammar.states,
        "lists": {name: len(entries) for name, entries in served.lists.items()},
        "uploaded": served.uploaded,
        "fault": served.fault,
    }


def _described(served: Served) -> dict[str, Any]:
    active = activate(served.recognizer.grammar, Selection.of(**served.choices()))
    sentences = dict.fromkeys(filter(None, itertools.islice(sample_sentences(active), 40)))
    return _facts(served) | {"samples": list(sentences)[:_SAMPLES]}
