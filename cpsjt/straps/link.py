"""Keeps one strap streaming through bleak, whatever happens to the connection."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NoReturn

from bleak import BleakClient
from bleak.exc import BleakError

from cpsjt.errors import PacketError
from cpsjt.log import CONNECTED, DOWN, Kind
from cpsjt.straps.codec import Codec, Frame, Request, StrapInfo, Streams, channel
from cpsjt.straps.codecs import CODECS, standard
from cpsjt.straps.diagnosis import diagnose, needs_pairing
from cpsjt.straps.discovery import FoundStrap
from cpsjt.straps.finder import Finder
from cpsjt.straps.problems import LinkError, Trouble

Report = Callable[[Kind, str, bytes], None]

_BACK_OFF_S = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
_CONNECT_S = 20.0
_SET_UP_S = 90.0
_FIRST_DATA_S = 60.0
"""An H10's first frame can take over 30 s, and reconnecting would restart the wait."""
_STALL_S = 4.0
_SILENT_RATE_S = 15.0
_TEARDOWN_S = 3.0
_STEADY_S = 15.0
_PERSISTENT_FAILURES = 3

_log = logging.getLogger(__name__)


async def stream(finder: Finder, strap: FoundStrap, report: Report) -> NoReturn:
    """Report this strap's packets and link changes until cancelled, then release it."""
    clock = asyncio.get_running_loop().time
    failures = 0
    while True:
        connection = _Connection(strap, report)
        try:
            await connection.run(finder)
        except Exception as error:  # Each platform's stack raises its own kinds.
            _log.debug("Link to %s failed", strap.name, exc_info=True)
            failures = 1 if clock() - connection.started_s > _STEADY_S else failures + 1
            problem = replace(diagnose(error), persistent=failures >= _PERSISTENT_FAILURES)
            report(Kind.LINK, DOWN, problem.to_json())
        await asyncio.sleep(_BACK_OFF_S[min(failures, len(_BACK_OFF_S)) - 1])


class _Connection:
    """One attempt, with its own client, from finding the strap to losing it."""

    def __init__(self, strap: FoundStrap, report: Report) -> None:
        self.started_s = float("inf")
        self._strap = strap
        self._report = report
        self._clock = asyncio.get_running_loop().time
        self._replies: asyncio.Queue[bytes] = asyncio.Queue(64)
        self._make: type[Codec] | None = None
        self._codec: Codec | None = None
        self._due_s: dict[str, float] = {}

    async def run(self, finder: Finder) -> None:
        device = await finder.find(self._strap)
        dropped = asyncio.Event()
        client = BleakClient(
            device, lambda _: dropped.set(), timeout=_CONNECT_S, backend=finder.bluetooth.client
        )
        # Racing the drop fails a pending request at once, not after its timeout.
        serving = asyncio.create_task(self._serve(client, finder.connecting))
        waiting = asyncio.create_task(dropped.wait())
        try:
            await asyncio.wait([serving, waiting], return_when=asyncio.FIRST_COMPLETED)
            if serving.done() and not serving.cancelled() and not dropped.is_set():
                serving.result()
            raise LinkError(Trouble.DROPPED)
        finally:
            serving.cancel()
            waiting.cancel()
            await asyncio.gather(serving, waiting, return_exceptions=True)
            await self._release(client)

    async def _serve(self, client: BleakClient, connecting: asyncio.Lock) -> NoReturn:
        async with asyncio.timeout(_SET_UP_S):
            async with connecting:
                await client.connect()
            make = self._make = _make_of(client)
            software = await _read(client, standard.SOFTWARE_VERSION)
            battery = await _read(client, standard.BATTERY_LEVEL)
            streams = await self._start_pairing_once(client, make)
        info = StrapInfo(
            self._strap.name,
            make.make,
            streams,
            software=standard.decode_text(software) if software else None,
        )
        self._codec = make(streams)
        self.started_s = self._clock()
        self._due_s = dict.fromkeys(streams.rates_hz or ["rate"], self.started_s + _FIRST_DATA_S)
        self._report(Kind.LINK, CONNECTED, info.to_json())
        if battery:
            self._report(Kind.PACKET, channel(standard.BATTERY_LEVEL), battery)
        while self._clock() < min(self._due_s.values()):
            await asyncio.sleep(1)
        raise LinkError(Trouble.STALLED)

    async def _start_pairing_once(self, client: BleakClient, make: type[Codec]) -> Streams:
        subscribed: set[str] = set()
        try:
            return await self._start(client, make, subscribed)
        except BleakError as error:
            if not needs_pairing(error):
                raise
        try:
            await client.pair()
        except (BleakError, NotImplementedError) as error:
            raise LinkError(Trouble.NEEDS_PAIRING) from error
        return await self._start(client, make, subscribed)

    async def _start(self, client: BleakClient, make: type[Codec], subscribed: set[str]) -> Streams:
        for uuid in make.notify_uuids:
            if uuid not in subscribed:
                await client.start_notify(uuid, partial(self._notified, uuid))
                subscribed.add(uuid)
        dialogue = make.start()
        try:
            request = next(dialogue)
            while True:
                request = dialogue.send(await self._ask(client, request))
        except StopIteration as finished:
            streams: Streams = finished.value
            return streams

    async def _ask(self, client: BleakClient, request: Request) -> bytes | None:
        if request.data is not None:
            self._replies = asyncio.Queue(self._replies.maxsize)
            await client.write_gatt_char(request.uuid, request.data, response=True)
        with suppress(TimeoutError):
            async with asyncio.timeout(request.timeout_s):
                while request.is_reply:
                    if request.is_reply(reply := await self._replies.get()):
                        return reply
        return None

    def _notified(self, uuid: str, _: object, packet: bytearray) -> None:
        data = bytes(packet)
        self._report(Kind.PACKET, channel(uuid), data)
        if self._make and uuid == self._make.reply_uuid and not self._replies.full():
            self._replies.put_nowait(data)
        with suppress(PacketError):
            reading = self._codec and self._codec.decode(channel(uuid), data)
            if isinstance(reading, Frame):
                self._due_s[reading.stream] = self._clock() + _STALL_S
            elif reading and "rate" in self._due_s:
                self._due_s["rate"] = self._clock() + _SILENT_RATE_S

    async def _release(self, client: BleakClient) -> None:
        """A strap left streaming runs until its battery is flat."""
        if self._make and client.is_connected:
            with suppress(Exception):
                async with asyncio.timeout(_TEARDOWN_S):
                    for request in self._make.stop():
                        await self._ask(client, request)
        with suppress(Exception):
            async with asyncio.timeout(_TEARDOWN_S):
                await client.disconnect()


def _make_of(client: BleakClient) -> type[Codec]:
    """The richest protocol among the services that the device has."""
    makes = [codec for codec in CODECS.values() if client.services.get_service(codec.service_uuid)]
    if not makes:
        raise LinkError(Trouble.NOT_A_STRAP)
    return next((codec for codec in makes if codec is not standard.CODEC), standard.CODEC)


async def _read(client: BleakClient, uuid: str) -> bytes | None:
    """Read a characteristic that a strap is free to lack or to refuse."""
    with suppress(BleakError):
        return bytes(await client.read_gatt_char(uuid))
    return None
