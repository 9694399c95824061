"""Opens the ports, serves until a signal, and stops gracefully."""

import asyncio
import contextlib
import logging
import signal
import socket
from collections.abc import Iterator
from functools import partial
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.loops.auto import auto_loop_factory
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from sayagain.errors import SayAgainError
from sayagain.machine import allow_open_files
from sayagain.serve.access import Access
from sayagain.serve.catalog import Catalog
from sayagain.serve.core import Core
from sayagain.serve.http import make_app
from sayagain.serve.phone.audiosocket import AudioSocket
from sayagain.serve.phone.calls import Calls
from sayagain.serve.phone.exchange import Exchange
from sayagain.serve.phone.service import Service
from sayagain.serve.phone.webhook import Webhook
from sayagain.serve.settings import Settings
from sayagain.signal.keytones import LINE_HZ

GRACE_S = 5
MOST_CONNECTIONS = 900

_OPEN_FILES = 8192  # for connections on every port, calls and uploads
_FIRST_REQUEST_S = 10
_MESSAGE_BYTES = 2**22

_log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    allow_open_files(_OPEN_FILES)
    open_ports = settings.telephones or settings.wyoming_port or settings.vosk_port
    access = Access(settings.host, settings.token, settings.allow, open_ports=bool(open_ports))
    catalog = Catalog(
        settings.grammars,
        model=settings.model,
        stock=settings.stock,
        threshold=settings.threshold,
        effort=settings.effort,
    )
    # Windows' usual loop stops reading a UDP port once a packet has bounced. This picks the other.
    loops = auto_loop_factory(use_subprocess=bool(settings.sip_port))
    with contextlib.closing(catalog), asyncio.Runner(loop_factory=loops) as runner:
        runner.run(
            _Server(settings, Core(catalog, settings.profiles, settings.threads), access).run()
        )


class _Server:
    def __init__(self, settings: Settings, core: Core, access: Access) -> None:
        self._settings, self._core, self._access = settings, core, access
        self._stack = contextlib.AsyncExitStack()

    async def run(self) -> None:
        settings, loop, stop = self._settings, asyncio.get_running_loop(), asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        async with self._stack:
            exchange = await self._telephones() if settings.telephones else None
            await self._others()
            self._serve(
                "HTTP", make_app(self._core, self._access, settings.dialog, exchange), settings.port
            )
            _log.info("the workbench is at http://%s:%d/", settings.host, settings.port)
            await stop.wait()
            if exchange:  # HTTP outlasts the calls, whose dialplans will ask for their outcomes
                await exchange.stop(GRACE_S)

    async def _telephones(self) -> Exchange:
        settings, allows = self._settings, self._access.allows
        assert settings.dialog
        calls = self._stack.enter_context(contextlib.closing(Calls(settings.calls)))
        network = self._core.catalog.network(settings.dialog.yes_no.grammar.base_language)
        service = Service(settings.dialog, LINE_HZ, network, settings.threads, settings.effort)
        if webhook := Webhook(settings.webhook, calls) if settings.webhook else None:
            self._stack.callback(asyncio.create_task(webhook.run()).cancel)
        exchange = Exchange(service, calls, settings.max_calls, webhook)
        if port := settings.audiosocket_port:
            protocol, own = (
                partial(AudioSocket, exchange, allows),
                self._socket("AudioSocket", port),
            )
            self._stack.callback(
                (
                    await asyncio.get_running_loop().create_server(protocol, sock=own, backlog=1024)
                ).close
            )
        if port := settings.sip_port:
            from sayagain.serve.phone.sip import Account, Sip

            account = Account(
                settings.sip_proxy, settings.sip_user, settings.sip_password, settings.public_host
            )
            with self._opening("SIP", port):
                await (sip := Sip(exchange, (settings.host, port), account, allows)).start()
            self._stack.push_async_callback(sip.stop)
        return exchange

    async def _others(self) -> None:
        settings, core = self._settings, self._core
        if settings.home_assistant:
            from sayagain.serve.home_assistant import follow

            following = follow(core, settings.home_assistant, settings.home_assistant_token or "")
            self._stack.callback(asyncio.create_task(following).cancel)
        if port := settings.wyoming_port:
            from sayagain.serve.wyoming import serve_wyoming

            handler, own = partial(serve_wyoming, core, self._access), self._socket("Wyoming", port)
            self._stack.callback((await asyncio.start_server(handler, sock=own)).close)
        if settings.zeroconf and port:
            from wyoming.zeroconf import HomeAssistantZeroconf

            host = settings.public_host or (None if settings.host == "0.0.0.0" else settings.host)
            with self._opening("mDNS", port):
                await HomeAssistantZeroconf(port, "sayagain", host).register_server()
        if port := settings.vosk_port:
            from sayagain.serve.vosk import Vosk

            self._serve("Vosk", Vosk(core, self._access), port, ws_ping_interval=None)

    def _serve(self, name: str, app: ASGIApp, port: int, **options: Any) -> None:
        config = uvicorn.Config(
            app,
            http=_Impatient,
            interface="asgi3",
            log_config=None,
            access_log=False,
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            limit_concurrency=MOST_CONNECTIONS,
            timeout_graceful_shutdown=GRACE_S,
            ws_max_size=_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            **options,
        )
        http = _Http(config)
        serving = asyncio.create_task(http.serve([self._socket(name, port)]))
        self._stack.push_async_callback(asyncio.wait, [serving])
        self._stack.callback(setattr, http, "should_exit", True)

    def _socket(self, name: str, port: int) -> socket.socket:
        family = socket.AF_INET6 if ":" in self._settings.host else socket.AF_INET
        with self._opening(name, port):
            made = socket.create_server((self._settings.host, port), family=family, backlog=1024)
        made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return made

    @contextlib.contextmanager
    def _opening(self, name: str, port: int) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            where = f"{self._settings.host}:{port}"
            raise SayAgainError(
                f"cannot open {name} on {where}: {error.strerror or error}"
            ) from error
        _log.info("%s on %s:%d", name, self._settings.host, port)


class _Http(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


class _Impatient(HttpToolsProtocol):
    """Uvicorn would wait for ever for a request's head."""

    _timer: asyncio.TimerHandle

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._timer = self.loop.call_later(_FIRST_REQUEST_S, transport.close)

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._timer.cancel()
        self._timer = self.loop.call_later(_FIRST_REQUEST_S, self.transport.close)

    def on_headers_complete(self) -> None:
        self._timer.cancel()
        super().on_headers_complete()
