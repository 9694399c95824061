"""What the server is asked to do, and whether that can work."""

from dataclasses import dataclass, field
from pathlib import Path

from sayagain.dialog.dialog import Dialog
from sayagain.dialog.steps import PLACE
from sayagain.engines.effort import Effort
from sayagain.errors import DialogError, OptionError


@dataclass(frozen=True, kw_only=True)
class Settings:
    grammars: tuple[Path, ...]
    dialog: Dialog | None
    host: str
    port: int
    wyoming_port: int | None
    vosk_port: int | None
    audiosocket_port: int | None
    sip_port: int | None
    sip_proxy: tuple[str, int] | None
    sip_user: str | None
    public_host: str | None
    allow: tuple[str, ...]
    home_assistant: str | None
    stock: str | None
    zeroconf: bool
    profiles: Path
    calls: Path
    webhook: str | None
    max_calls: int
    model: str | None
    effort: Effort
    threshold: float | None
    threads: int
    token: str | None = field(repr=False)
    sip_password: str | None = field(repr=False)
    home_assistant_token: str | None = field(repr=False)

    def __post_init__(self) -> None:
        needs = [
            (self.telephones, self.dialog, "taking calls needs --dialog"),
            (self.sip_user, self.sip_proxy, "--sip-user needs --sip-proxy"),
            (self.zeroconf, self.wyoming_port, "--zeroconf needs --wyoming-port"),
            (
                self.home_assistant,
                self.home_assistant_token,
                "put a token in SAYAGAIN_HOME_ASSISTANT_TOKEN",
            ),
            (
                self.sip_port and self.host in ("0.0.0.0", "::"),
                self.public_host,
                "SIP must tell peers its address; give --public-host, or one --host",
            ),
        ]
        for asked, given, message in needs:
            if asked and not given:
                raise OptionError(message)
        for step in self.dialog.steps.values() if self.dialog and self.telephones else ():
            where = f"{step.origin}: the step '{step.name}' places a call"
            plain = PLACE.search(step.argument) or "@" not in step.argument
            if step.kind == "call" and self.audiosocket_port:
                raise DialogError(f"{where}, which AudioSocket cannot; use only --sip-port")
            if step.kind == "call" and plain and not self.sip_proxy:
                raise DialogError(
                    f"{where} to a plain number; say where with --sip-proxy HOST:PORT"
                )

    @property
    def telephones(self) -> bool:
        return bool(self.audiosocket_port or self.sip_port)
