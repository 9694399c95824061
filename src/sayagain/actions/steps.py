"""The four kinds of action. Each fills in a result's values, and gives a `Deed`."""

import json
import re
import shlex
import subprocess
import urllib.request
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import SplitResult, quote, unquote

from sayagain.actions.keys import KEYS, press
from sayagain.errors import ActionError
from sayagain.extras import extra
from sayagain.result import Result

PLACE = re.compile(r"\{(\w+)\}")

_TIMEOUT_S = 3
_SOON_S = 0.3  # a program that ends within this is waited for, so that short steps keep their order
_MQTT_PORTS = {"mqtt": 1883, "mqtts": 8883}


class Deed(NamedTuple):
    description: str
    do: Callable[[], object]


def fill(template: str, result: Result, escape: Callable[[str], str] = str) -> str:
    """Values are put in once, as text, and never read again as a template."""
    values = {"intent": result.intent, "text": result.text, "channel": result.channel}

    def value(place: re.Match[str]) -> str:
        if (found := (values | result.slots).get(place[1])) is None:
            raise ActionError(f"'{result.text}' gives no value for {place[0]}")
        return escape(as_text(found))

    return PLACE.sub(value, template)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def chords_of(keys: str) -> list[list[str]]:
    """From "ctrl+g enter". A whole number is typed digit by digit."""
    chords = []
    for chord in keys.lower().split():
        chords += [[digit] for digit in chord] if chord.isdecimal() else [chord.split("+")]
    for name in {name for chord in chords for name in chord} - KEYS.keys():
        raise ActionError(f"there is no key '{name}'; there are {' '.join(KEYS)}")
    return chords


@dataclass(frozen=True)
class Keys:
    keys: str
    hold_s: float

    def deed(self, result: Result) -> Deed:
        keys = fill(self.keys, result, _one_key)
        return Deed(f"press {keys}", partial(press, chords_of(keys), self.hold_s))


@dataclass(frozen=True)
class Run:
    arguments: tuple[str, ...]
    folder: str

    def deed(self, result: Result) -> Deed:
        arguments = [fill(argument, result) for argument in self.arguments]
        for given, template in zip(arguments, self.arguments, strict=True):
            if re.match(r"-\D", given) and not template.startswith("-"):
                raise ActionError(f"the value '{given}' would be taken for an option")
        return Deed(f"run {shlex.join(arguments)}", partial(self._run, arguments))

    def _run(self, arguments: list[str]) -> None:
        # It gets neither standard input, which may be audio, nor output, which may be JSON.
        child = subprocess.Popen(arguments, stdin=subprocess.DEVNULL, stdout=2, cwd=self.folder)
        try:
            if child.wait(_SOON_S):
                raise ActionError(f"it ended with status {child.returncode}")
        except subprocess.TimeoutExpired:
            return


@dataclass(frozen=True)
class Webhook:
    url: str
    headers: Mapping[str, str]

    def deed(self, result: Result) -> Deed:
        url = fill(self.url, result, partial(quote, safe=""))
        body = json.dumps(result.to_dict())
        return Deed(f"post to {url}", partial(post, url, body, self.headers))


def post(url: str, body: str, headers: Mapping[str, str]) -> None:
    """Of JSON."""
    request = urllib.request.Request(
        url, body.encode(), {"Content-Type": "application/json", **headers}
    )
    urllib.request.build_opener(_NoRedirects).open(request, timeout=_TIMEOUT_S).close()


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """One would drop the command, and hand the headers to another host."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


@dataclass(frozen=True)
class Mqtt:
    url: SplitResult
    payload: str | None

    def deed(self, result: Result) -> Deed:
        topic = fill(unquote(self.url.path[1:]), result, partial(re.sub, "[/+#]", "_"))
        whole = json.dumps(result.to_dict())
        payload = whole if self.payload is None else fill(self.payload, result)
        return Deed(f"publish to {topic}", partial(self._publish, topic, payload))

    def _publish(self, topic: str, payload: str) -> None:
        """A connection for each message, so that none waits in a queue and arrives late."""
        paho, url = extra("paho.mqtt.client", "actions", ActionError), self.url
        client = paho.Client(paho.CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        client.connect_timeout = _TIMEOUT_S
        if url.username:
            client.username_pw_set(unquote(url.username), unquote(url.password or ""))
        if url.scheme == "mqtts":
            client.tls_set()
        client.connect(url.hostname, url.port or _MQTT_PORTS[url.scheme])
        client.loop_start()
        try:
            (message := client.publish(topic, payload, qos=1)).wait_for_publish(_TIMEOUT_S)
            if not message.is_published():
                raise ActionError("the broker did not take it; check the user and password")
        finally:
            client.disconnect()
            client.loop_stop()


def _one_key(value: str) -> str:
    if not re.fullmatch(r"\w+", value):
        raise ActionError(f"the value '{value}' is neither a key nor a whole number")
    return value


Step = Keys | Run | Webhook | Mqtt
