"""What every simulated link shares: the parts of a bleak backend that touch no radio."""

import asyncio
from collections.abc import Sequence
from typing import Any, ClassVar, Self, cast

from bleak.backends.characteristic import BleakGATTCharacteristic
from bleak.backends.client import BaseBleakClient, NotifyCallback
from bleak.backends.scanner import AdvertisementData, BaseBleakScanner
from bleak.backends.service import BleakGATTService, BleakGATTServiceCollection
from bleak.exc import BleakError

from firmware_sim.firmware import Firmware

ADVERTISING_PERIOD_S = 0.2


class Scanner(BaseBleakScanner):
    def __init__(self, detection_callback: Any, service_uuids: Any, *_: Any, **__: Any) -> None:
        super().__init__(detection_callback, service_uuids)

    def heard(self, address: str, name: str, service_uuids: list[str], rssi_dbm: int) -> None:
        advertisement = AdvertisementData(name, {}, {}, service_uuids, None, rssi_dbm, ())
        device = self.create_or_update_device(address, address, name, None, advertisement)
        self.call_detection_callbacks(device, advertisement)


class Client(BaseBleakClient):
    straps: ClassVar[Sequence[Firmware]]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._connected = False
        self._callbacks: dict[str, NotifyCallback] = {}

    @classmethod
    def among(cls, straps: Sequence[Firmware], **more: Any) -> type[Self]:
        """bleak takes a backend as a class, so the surroundings are bound to a subclass."""
        return cast(type[Self], type(cls.__name__, (cls,), {"straps": straps, **more}))

    @property
    def mtu_size(self) -> int:
        return 23  # As BlueZ says, whatever was negotiated.

    @property
    def is_connected(self) -> bool:
        return self._connected

    async def _reach(self) -> Firmware:
        """Wait until the strap can be connected to."""
        async with asyncio.timeout(self._timeout):
            while True:
                for strap in self.straps:
                    if strap.address == self.address and strap.advertising:
                        return strap
                await asyncio.sleep(ADVERTISING_PERIOD_S)

    def _publish(self, table: dict[str, dict[str, list[str]]]) -> None:
        self.services = BleakGATTServiceCollection()
        handle = 0
        for service_uuid, characteristics in table.items():
            service = BleakGATTService(None, handle := handle + 1, service_uuid)
            self.services.add_service(service)
            for uuid, properties in characteristics.items():
                self.services.add_characteristic(
                    BleakGATTCharacteristic(
                        None, handle := handle + 1, uuid, cast(Any, properties), lambda: 20, service
                    )
                )

    def _notify(self, uuid: str, data: bytes) -> None:
        if callback := self._callbacks.get(uuid):
            callback(bytearray(data))

    def _dropped(self, *_: object) -> None:
        was_connected = self._connected
        self._connected = False
        if was_connected and self._disconnected_callback:
            self._disconnected_callback()

    async def start_notify(
        self, characteristic: BleakGATTCharacteristic, callback: NotifyCallback, **_: Any
    ) -> None:
        self._callbacks[characteristic.uuid] = callback
        await self._subscribe(characteristic.uuid, on=True)

    async def stop_notify(self, characteristic: BleakGATTCharacteristic) -> None:
        await self._subscribe(characteristic.uuid, on=False)

    async def _subscribe(self, uuid: str, *, on: bool) -> None:
        raise NotImplementedError

    async def unpair(self) -> None:
        raise BleakError("The simulated strap keeps its bond")

    async def read_gatt_descriptor(self, *_: Any, **__: Any) -> bytearray:
        raise BleakError("The simulated strap offers no descriptors")

    async def write_gatt_descriptor(self, *_: Any, **__: Any) -> None:
        raise BleakError("The simulated strap offers no descriptors")
