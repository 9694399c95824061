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
            raise OptionError(
                f"on {host}, name the peers that may use Wyoming, Vosk or telephones with --allow"
            )

    def allows(self, host: str) -> bool:
        return is_loopback(host) or (
            bool(host) and any(ipaddress.ip_address(host) in own for own in self._peers)
        )

    @property
    def needs_token(self) -> bool:
        return bool(self._token)

    def refusal(self, headers: Mapping[str, str], token: str | None) -> tuple[int, str] | None:
        """Another web site in the user's browser can send neither the token nor our own name."""
        if not self._token:
            ours = self.is_own_site(headers) and is_loopback(_host(headers))
            return None if ours else (403, "this server is for this machine alone")
        given = f"Bearer {token}" if token else headers.get("authorization", "")
        right = secrets.compare_digest(
            given.encode(errors="replace"), f"Bearer {self._token}".encode()
        )
        return None if right else (401, "send the token as 'Authorization: Bearer TOKEN'")

    def is_own_site(self, headers: Mapping[str, str]) -> bool:
        """False for a page of another site, even one whose name has been pointed at us."""
        if not (origin := headers.get("origin", "")).startswith("http") and origin != "null":
            return headers.get("sec-fetch-site") != "cross-site" and "extension" not in origin
        named = (
            not is_loopback(host := _host(headers))
            and any(map(str.isalpha, host))
            and ":" not in host
        )
        return origin.partition("://")[2] == headers.get("host") and not named


def _host(headers: Mapping[str, str]) -> str:
    try:
        return urlsplit(f"//{headers.get('host', '')}").hostname or ""
    except ValueError:
        return ""
