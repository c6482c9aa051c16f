"""Bluetooth failures, put as something an operator can do."""

from bleak.exc import (
    BleakBluetoothNotAvailableError,
    BleakBluetoothNotAvailableReason,
    BleakDBusError,
    BleakGATTProtocolError,
    BleakGATTProtocolErrorCode,
)

from cpsjt.errors import StrapError

WAKE_THE_STRAP = (
    "A strap is only visible while worn: wet its electrodes, clip the sensor on, and disconnect "
    "it from phones and watches."
)
PAIR_BY_HAND = (
    "The strap needs pairing. Remove any old entry for it in the system's Bluetooth settings and "
    "pair it there (on Linux, with bluetoothctl)."
)
POWER_CYCLE = "If this goes on, take the sensor's battery out for 10 seconds."
_NO_ADAPTER = "This computer has no Bluetooth Low Energy adapter. Plug one in."
_DENIED = (
    "Permission to use Bluetooth was denied. On macOS, allow your terminal under Privacy & "
    "Security > Bluetooth; on Linux, add your user to the bluetooth group."
)
_NO_SERVICE = (
    "The Bluetooth service is not running. Install BlueZ and run: sudo systemctl start bluetooth"
)
_UNAVAILABLE = {
    BleakBluetoothNotAvailableReason.NO_BLUETOOTH: _NO_ADAPTER,
    BleakBluetoothNotAvailableReason.NO_BLE_CENTRAL_ROLE: _NO_ADAPTER,
    BleakBluetoothNotAvailableReason.POWERED_OFF: "Bluetooth is off. Turn it on in the settings.",
    BleakBluetoothNotAvailableReason.UNKNOWN: "Bluetooth is unavailable. Turn it off and on.",
}
_NEEDS_PAIRING = (
    BleakGATTProtocolErrorCode.INSUFFICIENT_AUTHENTICATION,
    BleakGATTProtocolErrorCode.INSUFFICIENT_ENCRYPTION,
)


def needs_pairing(error: Exception) -> bool:
    if isinstance(error, BleakGATTProtocolError):
        return error.code in _NEEDS_PAIRING
    return "Not paired" in str(error)


def advice_for(error: Exception) -> str:
    dbus_error = error.dbus_error if isinstance(error, BleakDBusError) else ""
    if isinstance(error, StrapError):
        return str(error)
    if isinstance(error, BleakBluetoothNotAvailableError):
        return _UNAVAILABLE.get(error.reason, _DENIED)
    if isinstance(error, PermissionError) or dbus_error.endswith("AccessDenied"):
        return _DENIED
    if isinstance(error, FileNotFoundError | ConnectionRefusedError):
        return _NO_SERVICE
    if dbus_error.endswith(("ServiceUnknown", "NameHasNoOwner")):
        return _NO_SERVICE
    if needs_pairing(error):
        return PAIR_BY_HAND
    if "Windows GUI" in str(error):
        return (
            "Another package has set up Bluetooth's thread for a GUI. Run cpsjt in an "
            "environment without pywin32, or set sys.coinit_flags = 0 before importing it."
        )
    cause = str(error) or "timed out"
    return f"The link to the strap failed ({cause}). Bring the computer closer and into view."
