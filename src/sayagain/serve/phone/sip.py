"""SIP over UDP, through aiosipua: answering, registering, calling and transferring."""

import asyncio
import contextlib
import logging
import re
import socket
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import aiosipua
from aiosipua.transport import UdpSipTransport

from sayagain.serve.phone.exchange import Exchange
from sayagain.serve.phone.rtp import CODECS, Rtp

RING_S = 40.0

_TRANSFER_S = 30.0
_REPEATS_S = (0.5, 1, 2, 4)  # UDP may lose a request, and the library sends each only once
_REGISTER_AGAIN_S = 30
_REMEMBERED_S = 240.0  # an INVITE, for refusals that are late or repeated
_PORT = 5060

_log = logging.getLogger(__name__)

Address = tuple[str, int]


@dataclass(frozen=True)
class Account:
    """`proxy` takes the calls to plain numbers. With a `user`, it is also the registrar."""

    proxy: Address | None = None
    user: str | None = None
    password: str | None = None
    public_host: str | None = None


class _Transport(UdpSipTransport, asyncio.DatagramProtocol):
    """Does what RFC 3261 asks of a transaction, and the library leaves out."""

    def __init__(self, address: Address, incoming: Callable[[str], Any]) -> None:
        super().__init__(local_addr=address)
        self._incoming = incoming
        self.unanswered: dict[tuple[str | None, str], Any] = {}
        self._invites: dict[tuple[str | None, str], tuple[Any, Address]] = {}

    async def start(self) -> None:
        """The library's own protocol refuses uvloop's transports."""
        loop = asyncio.get_running_loop()
        self._udp_transport, _ = await loop.create_datagram_endpoint(lambda: self, self.local_addr)

    def datagram_received(self, data: bytes, address: Any) -> None:
        self._dispatch(data, address[:2])

    def send(self, message: Any, addr: Address) -> None:
        """A request is repeated until it is answered. An answer names the proxies on its way."""
        key, loop = _transaction(message), asyncio.get_running_loop()
        if isinstance(message, aiosipua.SipResponse):
            if _accepts(message) and (call := self._incoming(message.call_id or "")):
                message.headers.remove("Record-Route")
                for route in call.invite.headers.get("record-route"):
                    message.headers.append("Record-Route", route)
        elif message.method != "ACK":
            self.unanswered[key] = message
            loop.call_later(_REPEATS_S[0], self._repeat, key, addr, 1)
            if message.method == "INVITE":
                self._invites[key] = message, addr
                loop.call_later(_REMEMBERED_S, self._invites.pop, key, None)
        super().send(message, addr)

    def acknowledge(self, refusal: Any) -> None:
        """Of an INVITE that was sent from here; otherwise the far end repeats it for 32 s."""
        if not (sent := self._invites.get(key := _transaction(refusal))):
            return
        invite, address = sent
        ack = aiosipua.SipRequest(method="ACK", uri=invite.uri)
        for name in ("Via", "From", "Call-ID", "Max-Forwards"):
            ack.headers.set_single(name, invite.get_header(name))
        ack.headers.set_single("To", refusal.get_header("to") or "")
        ack.headers.set_single("CSeq", key[1].replace("INVITE", "ACK"))
        self.send(ack, address)

    def _repeat(self, key: tuple[str | None, str], addr: Address, times: int) -> None:
        if times == len(_REPEATS_S):
            self.unanswered.pop(key, None)
        elif key in self.unanswered:
            with contextlib.suppress(RuntimeError):  # it has been stopped
                super().send(self.unanswered[key], addr)
            asyncio.get_running_loop().call_later(
                _REPEATS_S[times], self._repeat, key, addr, times + 1
            )


class _SipLeg(Rtp):
    dialog: Any = None
    peer: Address
    sdp: Any

    def __init__(self, sip: "Sip") -> None:
        super().__init__()
        self._sip = sip
        self.referred: asyncio.Future[bool] | None = None

    def hang_up(self) -> None:
        super().hang_up()
        if self.dialog:
            self._sip.release(self)

    def lose(self) -> None:
        super().lose()
        self.settle(True)  # a party that has taken a transfer may hang up before it says so

    def settle(self, taken: bool) -> None:
        if self.referred and not self.referred.done():
            self.referred.set_result(taken)

    async def transfer(self, number: str) -> bool:
        if self.gone:
            return False
        self.referred = asyncio.get_running_loop().create_future()
        self._sip.uac.send_refer(self.dialog, self._sip.uri(number, self.peer), self.peer)
        with contextlib.suppress(TimeoutError):
            return await asyncio.wait_for(self.referred, _TRANSFER_S)
        return False


class Sip:
    def __init__(
        self, exchange: Exchange, address: Address, account: Account, allows: Callable[[str], bool]
    ) -> None:
        self._exchange, self._account, self._allows = exchange, account, allows
        self._host, self._public = address[0], account.public_host or address[0]
        self._transport = _Transport(address, lambda call_id: self._uas.get_call(call_id))
        shown = self._public, address[1]
        self.uac = aiosipua.SipUAC(self._transport, advertised_addr=shown)
        self._uas: aiosipua.SipUAS = aiosipua.SipUAS(
            self._transport, uac=self.uac, advertised_addr=shown
        )
        self._auth = (
            aiosipua.SipDigestAuth(account.user, account.password or "") if account.user else None
        )
        self._legs: dict[str, _SipLeg] = {}
        self._opening: set[asyncio.Task[None]] = set()
        self._registration: Any = None

    async def start(self) -> None:
        uas = self._uas
        uas.on_invite, uas.on_reinvite, uas.on_ack_timeout = (
            self._invited,
            self._reinvited,
            self._left,
        )
        uas.on_bye = lambda call, _: self._left(call)
        uas.on_transfer_progress = self._progress
        await uas.start()
        self._pass_on, self._transport.on_message = self._transport.on_message, self._arrived
        if (proxy := self._account.proxy) and self._account.user:
            self._registration = registration = aiosipua.Registration(
                self.uac, self.uri(self._account.user), await _resolved(proxy), auth=self._auth
            )
            registration.on_registered = lambda _: _log.info("registered with %s:%d", *proxy)
            registration.on_failed = lambda _, code, reason: _log.error(
                "cannot register: %d %r", code, reason
            )
            self._register()

    async def stop(self) -> None:
        if self._registration:
            self._again.cancel()
            self._registration.unregister()
            await asyncio.sleep(0.3)
        await self._uas.stop()

    def uri(self, number: str, otherwise: Address | None = None) -> str:
        host, port = self._account.proxy or otherwise or (self._public, _PORT)
        return (
            number
            if number.startswith("sip:")
            else f"sip:{number}@{host}" + f":{port}" * (port != _PORT)
        )

    def release(self, leg: _SipLeg) -> None:
        dialog, leg.dialog = leg.dialog, None
        self._legs.pop(dialog.call_id, None)
        if dialog.state == aiosipua.DialogState.CONFIRMED:
            self.uac.send_bye(dialog, leg.peer)
        self._forget(dialog.call_id)

    async def dial(self, number: str) -> _SipLeg | None:
        uri, leg, call = self.uri(number), await self._new_leg(), None
        host, _, port = uri.rpartition("@")[2].partition(":")
        try:
            leg.peer = await _resolved((host, int(port or _PORT)))
            leg.sdp = aiosipua.build_sdp(self._public, leg.port, 0, CODECS[0])
            leg.sdp.audio.formats.insert(1, "8")
            leg.sdp.audio.attributes["rtpmap"].insert(1, f"8 {CODECS[8]}/8000")
            own, trusted = self.uri(self._account.user or "sayagain"), not number.startswith("sip:")
            call = self.uac.send_invite(
                own, uri, leg.peer, leg.sdp, auth=self._auth if trusted else None
            )
            await call.wait_answered(RING_S)
            leg.dialog, self._legs[call.call_id] = call.dialog, leg
            self._agree(leg, call.sdp_answer)
        except (OSError, RuntimeError, ValueError, asyncio.CancelledError) as error:
            if call and not leg.dialog:
                call.cancel(self.uac) or call.hangup(self.uac)
            leg.hang_up()
            if isinstance(error, asyncio.CancelledError):
                raise
            return None
        return leg

    def _register(self) -> None:
        if self._registration.state != aiosipua.RegistrationState.REGISTERED:
            self._registration.register()
        self._again = asyncio.get_running_loop().call_later(_REGISTER_AGAIN_S, self._register)

    def _arrived(self, message: Any, address: Address) -> None:
        call_id = message.call_id or ""
        known = self._uas.get_call(call_id)
        if isinstance(message, aiosipua.SipResponse):  # it counts only for a request of ours
            if not self._answered(message):
                return
        elif not (self._allows(address[0]) or call_id in self._legs or self.uac.get_call(call_id)):
            return
        elif message.method == "CANCEL" and known and call_id in self._legs:
            # It crossed our answer. The library would forget the call, and miss the BYE to come.
            self._uas._remove_invite_transaction(known.invite)
        elif message.method == "INVITE":
            if known and _transaction(known.invite) == _transaction(message):
                return  # a repeat; the answer is repeated until it is acknowledged
            if message.to_addr and message.to_addr.tag and call_id not in self._legs:
                return  # for a call that is over
        if self._pass_on:
            self._pass_on(message, address)

    def _answered(self, response: Any) -> bool:
        """Whether the library should see it."""
        key, call = _transaction(response), self.uac.get_call(response.call_id or "")
        self._transport.unanswered.pop(key, None)
        if response.status_code >= 300:
            self._transport.acknowledge(response)
            if key[1].endswith("REFER"):
                self._progress(response.call_id, response.status_code, "")
        if not (call and key[1].endswith("INVITE")):
            return True
        if key != _transaction(call.invite):
            return False  # a repeated challenge, which the library would take for a refusal
        if _accepts(response) and call.dialog.state == aiosipua.DialogState.EARLY:
            _follow(call.dialog, response)
        return True

    def _invited(self, call: Any) -> None:
        task = asyncio.create_task(self._answer(call))
        self._opening.add(task)
        task.add_done_callback(self._opening.discard)

    async def _answer(self, call: Any) -> None:
        leg, refusal = None, 486
        try:
            if self._exchange.has_room(call.call_id):
                leg = await self._new_leg()
                leg.peer = call.source_addr
                self._offered(leg, call.sdp_offer)
        except (OSError, ValueError, aiosipua.SdpNegotiationError) as error:
            refusal = 503 if isinstance(error, OSError) else 488
        cancelled = self._uas.get_call(call.call_id) is not call
        if leg and refusal == 486 and not cancelled and self._exchange.has_room(call.call_id):
            call.dialog.route_set = list(call.invite.headers.get("record-route"))  # not reversed
            call.accept(leg.sdp)
            leg.dialog, self._legs[call.call_id] = call.dialog, leg
            numbers = {"caller": _user(call.caller), "called": _user(call.invite.uri)}
            self._exchange.answer(call.call_id, "sip", leg, self.dial, **numbers)
            return
        if leg:
            leg.hang_up()
        if not cancelled:
            call.reject(refusal)
            self._forget(call.call_id)

    def _reinvited(self, call: Any) -> None:
        if leg := self._legs.get(call.call_id):
            with contextlib.suppress(ValueError, aiosipua.SdpNegotiationError):
                self._offered(leg, call.sdp_offer)
            call.accept(leg.sdp)

    def _offered(self, leg: _SipLeg, offer: Any) -> None:
        self._agree(leg, offer)
        leg.sdp, _ = aiosipua.negotiate_sdp(
            offer, self._public, leg.port, [leg.codec], leg.key_type
        )

    def _agree(self, leg: _SipLeg, sdp: Any) -> None:
        codecs = sdp.audio.codecs if sdp and sdp.audio and sdp.rtp_address else []
        if (
            not (common := [own.payload_type for own in codecs if own.payload_type in CODECS])
            or sdp.audio.proto != "RTP/AVP"
        ):
            raise ValueError("no plain G.711")
        keys = (
            c
            for c in codecs
            if (c.encoding_name.lower(), c.clock_rate) == ("telephone-event", 8000)
        )
        leg.codec, leg.key_type = common[0], next((own.payload_type for own in keys), 101)
        leg.aim(sdp.rtp_address, leg.peer[0])

    def _left(self, call: Any) -> None:
        if leg := self._legs.get(call.call_id):
            leg.dialog.terminate()
            leg.lose()

    def _progress(self, call_id: str, status: int, reason: str) -> None:
        if (leg := self._legs.get(call_id)) and status >= 180:
            leg.settle(status < 300)

    def _forget(self, call_id: str) -> None:
        """The library forgets only a call that the far end hangs up."""
        if call := self._uas._calls.pop(call_id, None):
            call._stop_retransmissions()
            self._uas._remove_invite_transaction(call.invite)

    async def _new_leg(self) -> _SipLeg:
        loop = asyncio.get_running_loop()
        return (await loop.create_datagram_endpoint(lambda: _SipLeg(self), (self._host, 0)))[1]


def _transaction(message: Any) -> tuple[str | None, str]:
    return message.call_id, " ".join((message.get_header("cseq") or "").split())


def _accepts(response: Any) -> bool:
    return 200 <= response.status_code < 300 and _transaction(response)[1].endswith("INVITE")


def _follow(dialog: Any, answer: Any) -> None:
    """Later requests go to the telephone that answered, by the proxies that asked to see them."""
    dialog.remote_tag = (answer.to_addr and answer.to_addr.tag) or dialog.remote_tag
    dialog.route_set = answer.headers.get("record-route")[::-1]
    for contact in answer.contact[:1]:
        dialog.remote_target = aiosipua.stringify_uri(contact.uri)


def _user(uri: str) -> str:
    found = re.match(r"<?(?:sips?|tel):([\w.+-]{1,64})(?:[@;]|$)", uri, re.ASCII)
    return found[1] if found else ""


async def _resolved(address: Address) -> Address:
    found = await asyncio.get_running_loop().getaddrinfo(*address, family=socket.AF_INET)
    return str(found[0][4][0]), address[1]
