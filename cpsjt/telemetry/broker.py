"""Where the broker is, and how to reach it safely."""

import asyncio
import os
import re
import socket
import ssl
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NoReturn, Self
from urllib.parse import unquote, urlsplit

import aiomqtt

from cpsjt.errors import InputError

PASSWORD_VARIABLE = "CPSJT_MQTT_PASSWORD"
_PORTS = {"mqtt": 1883, "mqtts": 8883}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_RETRY_S = 0.5
_TIMEOUT_S = 3.0
_KEEPALIVE_S = 5
_MOST_WAITING_MESSAGES = 20_000
_FORM = "Write it as mqtts://user@host:port/room; the user, port and room are optional."


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    tls: bool
    username: str | None
    root: str
    """The start of every topic."""

    @classmethod
    def from_url(cls, url: str) -> Self:
        # The URL is never echoed: it might hold a password.
        try:
            parts = urlsplit(url)
            port = parts.port or _PORTS[parts.scheme]
        except (ValueError, KeyError):
            raise InputError(f"The MQTT URL is not understood. {_FORM}") from None
        room = parts.path.strip("/") or "default"
        if not parts.hostname or not re.fullmatch(r"[\w-]{1,40}", room) or {"?", "#"} & set(url):
            raise InputError(
                f"The MQTT URL needs a host, and a room of letters and digits. {_FORM}"
            )
        if parts.password is not None:
            raise InputError(
                f"A password in the URL is visible to others. Put it in {PASSWORD_VARIABLE}."
            )
        tls = parts.scheme == "mqtts"
        if (
            parts.username
            and os.getenv(PASSWORD_VARIABLE)
            and not tls
            and parts.hostname not in _LOOPBACK
        ):
            raise InputError("mqtt:// would send the password unencrypted. Use mqtts://.")
        return cls(
            parts.hostname,
            port,
            tls,
            parts.username and unquote(parts.username),
            f"cpsjt/v1/{room}",
        )

    async def stay_connected(
        self,
        use: Callable[[aiomqtt.Client], Awaitable[None]],
        on_problem: Callable[[str], None],
        will: aiomqtt.Will | None = None,
    ) -> NoReturn:
        """Run `use` on one connection after another, until cancelled."""
        while True:
            client = aiomqtt.Client(
                self.host,
                self.port,
                username=self.username,
                password=os.getenv(PASSWORD_VARIABLE) if self.username else None,
                protocol=aiomqtt.ProtocolVersion.V5,
                will=will,
                timeout=_TIMEOUT_S,
                keepalive=_KEEPALIVE_S,
                max_queued_incoming_messages=_MOST_WAITING_MESSAGES,
                tls_context=ssl.create_default_context() if self.tls else None,
                socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
            )
            try:
                async with client:
                    await use(client)
            except (aiomqtt.MqttError, OSError) as error:
                on_problem(
                    f"No connection to the broker at {self.host}:{self.port}. {_remedy(error)}"
                )
            await asyncio.sleep(_RETRY_S)


def _remedy(error: Exception) -> str:
    cause = str(error).lower()
    if "certificate" in cause:
        return "Its certificate is not trusted for this name; point SSL_CERT_FILE at its CA."
    if "authoriz" in cause or "password" in cause:
        return f"It refused the login; check the user in the URL, and {PASSWORD_VARIABLE}."
    return "Check that it is running, and whether it needs mqtts://; still trying."
