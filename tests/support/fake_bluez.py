"""Enough of BlueZ's D-Bus interface for bleak's own backend to reach a simulated strap."""

import asyncio
from typing import Annotated

from dbus_fast import PropertyAccess
from dbus_fast.aio import MessageBus
from dbus_fast.annotations import (
    DBusBool,
    DBusBytes,
    DBusDict,
    DBusInt16,
    DBusObjectPath,
    DBusSignature,
    DBusStr,
    DBusUInt16,
)
from dbus_fast.service import ServiceInterface, dbus_method, dbus_property

from firmware_sim.firmware import HEART_RATE_SERVICE
from firmware_sim.peripheral import Peripheral

ADAPTER = "/org/bluez/hci0"
Strings = Annotated[list[str], DBusSignature("as")]


def stored(name, kind):
    """A read-only D-Bus property that is kept in `values`."""

    def get(self) -> kind:
        return self.values[name]

    get.__name__ = name
    return dbus_property(PropertyAccess.READ)(get)


class Interface(ServiceInterface):
    def __init__(self, name, **values):
        self.values = values
        super().__init__(f"org.bluez.{name}")

    def change(self, **values):
        self.values |= values
        self.emit_properties_changed(values)


class Adapter(Interface):
    Powered, Roles = stored("Powered", DBusBool), stored("Roles", Strings)

    def __init__(self, device, powered):
        super().__init__("Adapter1", Powered=powered, Roles=["central"])
        self._device = device

    @dbus_method()
    def SetDiscoveryFilter(self, _: DBusDict) -> None: ...

    @dbus_method()
    def StartDiscovery(self) -> None:
        asyncio.get_running_loop().call_later(0.05, lambda: self._device.change(RSSI=-61))

    @dbus_method()
    def StopDiscovery(self) -> None: ...


class Device(Interface):
    Address, Name, Alias = (stored(name, DBusStr) for name in ("Address", "Name", "Alias"))
    Connected, ServicesResolved = (
        stored("Connected", DBusBool),
        stored("ServicesResolved", DBusBool),
    )
    Adapter, UUIDs, RSSI = (
        stored("Adapter", DBusObjectPath),
        stored("UUIDs", Strings),
        stored("RSSI", DBusInt16),
    )

    def __init__(self, strap):
        names = {
            "Address": strap.address,
            "Name": strap.name,
            "Alias": strap.name,
            "Adapter": ADAPTER,
        }
        super().__init__(
            "Device1",
            **names,
            UUIDs=[HEART_RATE_SERVICE],
            RSSI=-60,
            Connected=False,
            ServicesResolved=False,
        )
        self.strap, self.characteristics = strap, {}

    @dbus_method()
    def Connect(self) -> None:
        self.link = Peripheral(
            self.strap, lambda uuid, data: self.characteristics[uuid].change(Value=data), self._gone
        )
        self.change(Connected=True)
        self.change(ServicesResolved=True)

    @dbus_method()
    def Disconnect(self) -> None:
        self.link.close()
        self._gone()

    def _gone(self):
        self.change(Connected=False, ServicesResolved=False)


class Service(Interface):
    UUID, Device = stored("UUID", DBusStr), stored("Device", DBusObjectPath)


class Characteristic(Interface):
    UUID, Service = stored("UUID", DBusStr), stored("Service", DBusObjectPath)
    Flags, Value, MTU = (
        stored("Flags", Strings),
        stored("Value", DBusBytes),
        stored("MTU", DBusUInt16),
    )

    def __init__(self, device, **values):
        super().__init__("GattCharacteristic1", Value=b"", MTU=232, **values)
        self._device = device

    @dbus_method()
    def ReadValue(self, _: DBusDict) -> DBusBytes:
        with self._device.link.operation() as strap:
            return strap.read(self.values["UUID"])

    @dbus_method()
    def WriteValue(self, data: DBusBytes, _: DBusDict) -> None:
        with self._device.link.operation() as strap:
            strap.write(bytes(data))

    @dbus_method()
    def StartNotify(self) -> None:
        with self._device.link.operation() as strap:
            strap.subscribe(self.values["UUID"], on=True)


async def serve_bluez(address, strap, *, powered=True):
    bus = await MessageBus(bus_address=address).connect()
    device, path = Device(strap), f"{ADAPTER}/dev_{strap.address.replace(':', '_')}"
    bus.export(ADAPTER, Adapter(device, powered))
    bus.export(path, device)
    for number, (service_uuid, table) in enumerate(strap.services().items(), 1):
        service_path = f"{path}/service{16 * number:04x}"
        bus.export(service_path, Service("GattService1", UUID=service_uuid, Device=path))
        for handle, (uuid, flags) in enumerate(table.items(), 16 * number + 2):
            device.characteristics[uuid] = Characteristic(
                device, UUID=uuid, Service=service_path, Flags=flags
            )
            bus.export(f"{service_path}/char{handle:04x}", device.characteristics[uuid])
    await bus.request_name("org.bluez")
    return bus
