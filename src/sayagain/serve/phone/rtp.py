"""A SIP call's sound: G.711 and key events over RTP."""

import asyncio
from collections import deque
from collections.abc import Collection
from random import getrandbits
from typing import Any, cast

from aiortp.codecs import get_codec
from aiortp.dtmf import DtmfEvent
from aiortp.packet import RtpPacket

from sayagain.serve.phone.leg import Leg
from sayagain.signal.keytones import KEYS

CODECS = {0: "PCMU", 8: "PCMA"}

_HELD = 3  # packets that wait for one that is late
_JUMP = 200  # in sequence numbers; more is a new stream
_LONGEST_GAP = 960  # samples that are made up for lost packets


class Rtp(Leg, asyncio.DatagramProtocol):
    """Sound goes only to a host that has shown itself: the one that signalled, or one that sent."""

    gap_s = 0.15  # a telephone may send nothing while it is quiet

    def __init__(self) -> None:
        super().__init__()
        self.codec, self.key_type = 0, 101
        self._hosts: Collection[str] = ()
        self._address: tuple[str, int] | None = None
        self._latched = False
        self._packet = RtpPacket(0, 1, getrandbits(15), getrandbits(31), getrandbits(32))
        self._early: dict[int, RtpPacket] = {}
        self._source: int | None = None
        self._next = 0
        self._due: int | None = None
        self._presses: deque[int] = deque(maxlen=16)

    @property
    def port(self) -> int:
        return int(self._transport.get_extra_info("sockname")[1])

    def aim(self, address: tuple[str, int], signalling_host: str) -> None:
        """At the address in the far end's SDP."""
        self._hosts, self._latched = {address[0], signalling_host}, False
        self._address = (
            address if address[0] == signalling_host and 0 < address[1] < 2**16 else None
        )

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)

    def datagram_received(self, data: bytes, address: Any) -> None:
        if address[0] not in self._hosts or (self._latched and address[:2] != self._address):
            return
        try:
            packet = RtpPacket.parse(data)
        except (ValueError, IndexError):
            return
        if packet.payload_type not in (*CODECS, self.key_type):
            return
        self._address, self._latched = address[:2], True
        if packet.payload_type == self.key_type:
            self._key(packet)
        ahead = (packet.sequence_number - self._next) % 2**16
        if packet.ssrc != self._source or _JUMP < ahead < 2**16 - _JUMP:
            self._release(0)
            self._source, self._next, self._due, ahead = (
                packet.ssrc,
                packet.sequence_number,
                None,
                0,
            )
        if ahead <= _JUMP:
            self._early[packet.sequence_number] = packet
            self._release(_HELD)

    def send(self, frame: bytes) -> None:
        packet = self._packet
        if self._address and not self._transport.is_closing():
            packet.payload_type, packet.payload = self.codec, get_codec(self.codec).encode(frame)
            self._transport.sendto(packet.serialize(), self._address)
            packet.marker, packet.sequence_number = 0, (packet.sequence_number + 1) % 2**16
        packet.timestamp = (packet.timestamp + len(frame) // 2) % 2**32

    def hang_up(self) -> None:
        self.lose()
        self._transport.close()

    def _key(self, packet: RtpPacket) -> None:
        """All packets of one press share a timestamp, and any of them may be lost."""
        if len(packet.payload) >= 4 and packet.timestamp not in self._presses:
            self._presses.append(packet.timestamp)
            if (key := DtmfEvent.parse(packet.payload).digit) in KEYS:
                self.press(key)

    def _release(self, held: int) -> None:
        while self._early and (self._next in self._early or len(self._early) > held):
            packet, self._next = self._early.pop(self._next, None), (self._next + 1) % 2**16
            if packet and packet.payload_type in CODECS and packet.payload:
                gap = 0 if self._due is None else (packet.timestamp - self._due) % 2**32
                self._due = packet.timestamp + len(packet.payload)
                pcm = get_codec(packet.payload_type).decode(packet.payload)
                # One lost packet is bridged by its neighbour, which keeps the sound's spectrum.
                filler = (
                    pcm[: 2 * gap]
                    if gap <= len(packet.payload)
                    else bytes(2 * min(gap, _LONGEST_GAP) * (gap < 2**31))
                )
                self.receive(filler + pcm)
