"""Who may use the server."""

import ipaddress
import secrets
from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from sayagain.errors import OptionError


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Access:
    """Beyond loopback, HTTP needs a token, and the protocols that have none a list of peers."""

    def __init__(
        self, host: str, token: str | None, peers: Sequence[str], *, open_ports: bool
    ) -> None:
        self._token = token
        try:
            self._peers = [ipaddress.ip_network(peer, strict=False) for peer in peers]
        except ValueError as error:
            raise OptionError(
                f"{error}; give an address, or a range such as 10.0.0.0/24"
            ) from error
        if not is_loopback(host) and not token:
            raise OptionError(f"to listen on {host}, set a token in SAYAGAIN_TOKEN")
        if not is_loopback(host) and open_ports and not peers:
            raise OptionError(f"to take calls on {host}, name the peers that may call with --allow")

    def allows(self, host: str) -> bool:
        return is_loopback(host) or (
            bool(host) and any(ipaddress.ip_address(host) in own for own in self._peers)
        )

    def refusal(self, headers: Mapping[str, str]) -> tuple[int, str] | None:
        """Another web site in the user's browser can send neither the token nor our own name."""
        host, origin = headers.get("host", ""), headers.get("origin")
        if self._token:
            given = headers.get("authorization", "").encode(errors="replace")
            right = secrets.compare_digest(given, f"Bearer {self._token}".encode())
            return None if right else (401, "send the token as 'Authorization: Bearer TOKEN'")
        try:
            ours = is_loopback(urlsplit(f"//{host}").hostname or "")
        except ValueError:
            ours = False
        return (
            None
            if ours and origin in (None, f"http://{host}")
            else (403, "this server is for this machine alone")
        )
