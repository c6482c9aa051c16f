"""Bluetooth failures, put as something an operator can do."""

from cpsjt.straps.problems import LinkProblem, Trouble

WAKE_THE_STRAP = (
    "A strap is only visible while worn: wet its electrodes, clip the sensor on, and disconnect "
    "it from phones and watches."
)

_ADVICE = {
    Trouble.NO_ADAPTER: "This computer has no Bluetooth Low Energy adapter. Plug one in.",
    Trouble.POWERED_OFF: "Bluetooth is off. Turn it on in the settings.",
    Trouble.UNAVAILABLE: "Bluetooth is unavailable. Turn it off and on.",
    Trouble.DENIED: (
        "Permission to use Bluetooth was denied. On macOS, allow your terminal under Privacy & "
        "Security > Bluetooth; on Linux, add your user to the bluetooth group."
    ),
    Trouble.NO_SERVICE: (
        "The Bluetooth service is not running. Install BlueZ and run: "
        "sudo systemctl start bluetooth"
    ),
    Trouble.GUI_THREAD: (
        "Another package has set up Bluetooth's thread for a GUI. Run cpsjt in an environment "
        "without pywin32, or set sys.coinit_flags = 0 before importing it."
    ),
    Trouble.OUT_OF_RANGE: "{detail} is not in range. " + WAKE_THE_STRAP,
    Trouble.NOT_A_STRAP: (
        "This device has no Polar, Movesense or standard heart-rate service. Choose another."
    ),
    Trouble.NEEDS_PAIRING: (
        "The strap needs pairing. Remove any old entry for it in the system's Bluetooth settings "
        "and pair it there (on Linux, with bluetoothctl)."
    ),
    Trouble.DROPPED: "The link dropped; reconnecting. Keep the computer near and in view.",
    Trouble.STALLED: "The strap stopped sending data; reconnecting.",
    Trouble.FAILED: (
        "The link to the strap failed ({detail}). Bring the computer closer and into view."
    ),
    Trouble.ADVISED: "{detail}",
}
_POWER_CYCLE = "If this goes on, take the sensor's battery out for 10 seconds."
_SENSOR_MAY_BE_STUCK = (Trouble.OUT_OF_RANGE, Trouble.DROPPED, Trouble.STALLED, Trouble.FAILED)


def advice_for(problem: LinkProblem) -> str:
    advice = _ADVICE[problem.trouble].format(detail=problem.detail)
    if problem.persistent and problem.trouble in _SENSOR_MAY_BE_STUCK:
        return f"{advice} {_POWER_CYCLE}"
    return advice
