"""Opens the ports, serves until a signal, and stops gracefully."""

import asyncio
import contextlib
import logging
import signal
import socket
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import uvicorn

from sayagain.dialog.dialog import Dialog
from sayagain.dialog.steps import PLACE
from sayagain.errors import DialogError, OptionError
from sayagain.extras import extra
from sayagain.serve.access import Access
from sayagain.serve.audiosocket import AudioSocket
from sayagain.serve.calls import Calls
from sayagain.serve.exchange import Exchange
from sayagain.serve.http import make_app
from sayagain.serve.service import Service
from sayagain.serve.webhook import Webhook
from sayagain.signal.keytones import LINE_HZ

GRACE_S = 5.0

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Settings:
    host: str
    port: int
    audiosocket_port: int | None
    sip_port: int | None
    sip_proxy: tuple[str, int] | None
    sip_user: str | None
    sip_password: str | None = field(repr=False)
    public_host: str | None
    allow: tuple[str, ...]
    token: str | None = field(repr=False)
    calls: Path
    webhook: str | None
    max_calls: int
    model: str | None
    threads: int


def serve(dialog: Dialog, settings: Settings) -> None:
    _check_transports(dialog, settings)
    access = Access(settings.host, settings.token, settings.allow, open_ports=True)
    with contextlib.closing(Calls(settings.calls)) as calls:
        service = Service(dialog, LINE_HZ, settings.model, settings.threads)
        config = uvicorn.Config(
            "", log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=2
        )
        with asyncio.Runner(loop_factory=config.get_loop_factory()) as runner:
            runner.run(_run(service, calls, access, settings, config))


async def _run(
    service: Service, calls: Calls, access: Access, settings: Settings, config: uvicorn.Config
) -> None:
    loop, host, stop = asyncio.get_running_loop(), settings.host, asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    webhook = Webhook(settings.webhook, calls) if settings.webhook else None
    exchange = Exchange(service, calls, settings.max_calls, webhook)
    async with contextlib.AsyncExitStack() as stack:
        if port := settings.audiosocket_port:
            with _opening("AudioSocket", host, port):
                listener = await loop.create_server(
                    lambda: AudioSocket(exchange, access.allows), host, port, backlog=1024
                )
            stack.callback(listener.close)
        if port := settings.sip_port:
            from sayagain.serve.sip import Account, Sip

            account = Account(
                settings.sip_proxy, settings.sip_user, settings.sip_password, settings.public_host
            )
            with _opening("SIP", host, port):
                await (sip := Sip(exchange, (host, port), account, access.allows)).start()
            stack.push_async_callback(sip.stop)
        with _opening("HTTP", host, settings.port):
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            http_socket = socket.create_server((host, settings.port), family=family, backlog=1024)
        config.app = make_app(exchange, access)
        http = _Http(config)
        serving = asyncio.create_task(http.serve([http_socket]))
        if webhook:
            stack.callback(asyncio.create_task(webhook.run()).cancel)
        await stop.wait()
        await exchange.stop(GRACE_S)
        http.should_exit = True
        await serving


class _Http(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """It must outlast the calls, whose dialplans will ask for their outcomes."""
        yield


@contextlib.contextmanager
def _opening(name: str, host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DialogError(
            f"cannot open {name} on {host}:{port}: {error.strerror or error}"
        ) from error
    _log.info("%s on %s:%d", name, host, port)


def _check_transports(dialog: Dialog, settings: Settings) -> None:
    if not (settings.audiosocket_port or settings.sip_port):
        raise OptionError("a dialog needs --audiosocket-port or --sip-port")
    if settings.sip_user and not settings.sip_proxy:
        raise OptionError("--sip-user needs --sip-proxy")
    if settings.sip_port:
        extra("aiosipua", "server")
        if settings.host in ("0.0.0.0", "::") and not settings.public_host:
            raise OptionError("SIP must tell peers its address; give --public-host, or one --host")
    for step in (step for step in dialog.steps.values() if step.kind == "call"):
        where = f"{step.origin}: the step '{step.name}' places a call"
        if settings.audiosocket_port:
            raise DialogError(f"{where}, which AudioSocket cannot; use only --sip-port")
        if not settings.sip_proxy and (PLACE.search(step.argument) or "@" not in step.argument):
            raise DialogError(f"{where} to a plain number; say where with --sip-proxy HOST:PORT")
