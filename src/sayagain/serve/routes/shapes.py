"""What the routes share: their parameters, bodies and answers."""

import json
from typing import Annotated, Any

from fastapi import Path, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.datastructures import UploadFile
from starlette.requests import HTTPConnection

from sayagain.errors import OptionError
from sayagain.serve.catalog import NAME
from sayagain.serve.core import Core

Name = Annotated[str, Path(pattern=NAME)]

_BINARY = {"type": "string", "format": "binary"}
AUDIO = {
    "requestBody": {
        "required": True,
        "description": "An audio file, as the body or as a form's upload.",
        "content": {
            "application/octet-stream": {"schema": _BINARY},
            "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _BINARY}}},
        },
    }
}


class Refusal(BaseModel):
    detail: str


FAULTS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in {
        400: "It cannot be used, and `detail` says why.",
        401: "The token is missing or wrong.",
        403: "It comes from another web site.",
        404: "There is no such thing.",
        413: "The body is too large.",
        422: "A parameter is faulty.",
        503: "The server is full.",
    }.items()
}


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        """As ASCII, since a client's text may hold half a surrogate pair."""
        return json.dumps(content).encode()


def core_of(connection: HTTPConnection) -> Core:
    core: Core = connection.app.state.core
    return core


async def upload(request: Request) -> tuple[bytes, str | None, dict[str, str]]:
    """The body, or a form's one file with its name and the form's other fields."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        return await request.body(), None, {}
    async with request.form(max_files=1, max_fields=20) as form:
        files = [own for own in form.values() if isinstance(own, UploadFile)]
        if not files:
            raise OptionError("the form has no file")
        fields = {name: own for name, own in form.items() if isinstance(own, str) and own}
        return await files[0].read(), files[0].filename, fields
