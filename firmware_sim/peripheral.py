"""Runs a strap's firmware on the asyncio loop, for any kind of link."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from firmware_sim.firmware import Firmware, LinkDroppedError


class Peripheral:
    """One connection: hands each notification to `send` when it is due."""

    def __init__(
        self, firmware: Firmware, send: Callable[[str, bytes], None], drop: Callable[[], None]
    ) -> None:
        self._firmware = firmware
        self._send = send
        self._drop = drop
        self._timer: asyncio.TimerHandle | None = None
        firmware.connect()
        self._schedule()

    @contextmanager
    def operation(self) -> Iterator[Firmware]:
        """Wraps a GATT request, which may queue a reply or drop the link."""
        try:
            yield self._firmware
        except LinkDroppedError:
            self.close()
            self._drop()
            raise
        finally:
            self._schedule()

    def close(self) -> None:
        self._firmware.disconnect()
        self._schedule()

    def _schedule(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._firmware.connected:
            wait_s = self._firmware.next_due_s() - self._firmware.clock()
            self._timer = asyncio.get_running_loop().call_later(wait_s, self._deliver)

    def _deliver(self) -> None:
        try:
            with self.operation() as firmware:
                for uuid, data in firmware.poll():
                    self._send(uuid, data)
        except LinkDroppedError:
            return
