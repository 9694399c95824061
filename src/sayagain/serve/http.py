"""The HTTP application."""

import mimetypes
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.types import ASGIApp

from sayagain.dialog.dialog import Dialog
from sayagain.errors import BusyError, NotFoundError, SayAgainError
from sayagain.serve.access import Access
from sayagain.serve.core import Core
from sayagain.serve.guard import Guard
from sayagain.serve.phone.exchange import Exchange
from sayagain.serve.routes import calls, dialogs, evaluations, grammars, profiles, recognition
from sayagain.serve.routes.shapes import FAULTS, Json

_PAGE = Path(__file__).with_name("workbench")
_POLICY = (
    "default-src 'self'; media-src 'self' blob: data:; img-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'"
)
_ABOUT = """Offline voice commands. A rejection is a result, with status 200.
WebSocket `/listen` streams the listener's events."""


def make_app(
    core: Core, access: Access, dialog: Dialog | None, exchange: Exchange | None
) -> ASGIApp:
    app: FastAPI = FastAPIOffline(
        title="sayagain",
        version=version("sayagain"),
        description=_ABOUT,
        redoc_url=None,
        default_response_class=Json,
        redirect_slashes=False,
    )
    app.state.core = core
    token = [Depends(HTTPBearer(auto_error=False))] if access.needs_token else []
    routers = [recognition.router, grammars.router, profiles.router, evaluations.make_router(core)]
    for router in [
        *routers,
        dialogs.make_router(dialog),
        *([calls.make_router(exchange)] if exchange else []),
    ]:
        app.include_router(router, dependencies=token, responses=FAULTS)
    app.add_api_websocket_route("/listen", recognition.listen)
    app.add_api_websocket_route("/dialogs/{name}", dialogs.make_talker(dialog))
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text
    app.mount("/workbench", StaticFiles(directory=_PAGE))

    @app.exception_handler(SayAgainError)
    async def refused(request: Request, error: SayAgainError) -> Response:
        status = (
            404
            if isinstance(error, NotFoundError)
            else 503
            if isinstance(error, BusyError)
            else 400
        )
        return Json({"detail": str(error)}, status)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        faults = (f"{'.'.join(map(str, own['loc']))}: {own['msg']}" for own in error.errors()[:5])
        return Json({"detail": "; ".join(faults)}, 422)

    @app.get("/", include_in_schema=False)
    async def workbench() -> Response:
        return FileResponse(_PAGE / "index.html", headers={"Content-Security-Policy": _POLICY})

    @app.get("/health", tags=["server"])
    async def health() -> dict[str, Any]:
        """It answers once every port is listening, and needs no token."""
        return {"status": "ready", "calls": exchange.active if exchange else 0}

    @app.get("/metrics", tags=["server"], response_class=Response, dependencies=token)
    async def metrics() -> Response:
        """For Prometheus."""
        core.open.labels("calls").set(exchange.active if exchange else 0)
        return Response(generate_latest(core.registry), media_type=CONTENT_TYPE_LATEST)

    return Guard(app, core, access)
