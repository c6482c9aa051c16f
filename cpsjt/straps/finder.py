"""One scanner, shared by every link that is looking for its strap."""

import asyncio
from contextlib import AsyncExitStack

from bleak import BleakScanner
from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData

from cpsjt.straps.discovery import Bluetooth, FoundStrap
from cpsjt.straps.problems import LinkError, Trouble

_FIND_S = 10.0


class Finder:
    """It scans only while a strap is wanted, because scanning slows the links that are up."""

    def __init__(self, bluetooth: Bluetooth) -> None:
        self.bluetooth = bluetooth
        self.connecting = asyncio.Lock()
        """An adapter makes one connection at a time."""
        self._wanted: dict[asyncio.Future[BLEDevice], FoundStrap] = {}
        self._scanning: AsyncExitStack | None = None
        self._switching = asyncio.Lock()

    async def find(self, strap: FoundStrap) -> BLEDevice:
        device: asyncio.Future[BLEDevice] = asyncio.get_running_loop().create_future()
        self._wanted[device] = strap
        try:
            await self._scan_if_wanted()
            await asyncio.wait([device], timeout=_FIND_S)
        finally:
            del self._wanted[device]
            await self._scan_if_wanted()
        if not device.done():
            raise LinkError(Trouble.OUT_OF_RANGE, strap.name)
        return device.result()

    async def _scan_if_wanted(self) -> None:
        async with self._switching:
            if self._wanted and self._scanning is None:
                scanning = AsyncExitStack()
                scanner = BleakScanner(self._heard, backend=self.bluetooth.scanner)
                await scanning.enter_async_context(scanner)
                self._scanning = scanning
            elif self._scanning and not self._wanted:
                scanning = self._scanning
                self._scanning = None
                await scanning.aclose()

    def _heard(self, device: BLEDevice, advertisement: AdvertisementData) -> None:
        for found, strap in self._wanted.items():
            if not found.done() and strap.is_device(device, advertisement):
                found.set_result(device)
