"""Logs of one signal each, joined into one recording on one clock."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cpsjt.errors import InputError
from cpsjt.importers.reader import Recording
from cpsjt.signals import steps
from cpsjt.signals.series import Signals


def only_acceleration_error(path: Path) -> InputError:
    return InputError(
        f"{path} holds only acceleration, which is used only beside a Sensor Logger ECG or RR file."
    )


def join_logs(logs: Sequence[Recording], paths: Sequence[Path]) -> Recording:
    """One recording, whose times count from the first sign of the heart.

    Args:
        logs: One or more, with the ECG first if there is one.
        paths: Their files, which errors name.
    """
    main = next((log for log in logs if log.signals.acc is None), None)
    if main is None:
        raise only_acceleration_error(paths[0])
    parts = [_on_phone_clock(log, main) for log in logs]
    if not _overlap([part for part in parts if part.acc is None]):
        names = ", ".join(map(str, paths))
        raise InputError(f"{names} are named alike but do not overlap in time. Pass each alone.")
    signals = _merged(parts)
    return replace(main, signals=signals.shifted(-signals.start_s), phone_offset_s=0.0)


def _on_phone_clock(log: Recording, main: Recording) -> Signals:
    if log.signals.acc and main.signals.ecg:
        # ECG and acceleration share the strap's clock, which is truer than the phone's.
        return log.signals.shifted(main.phone_offset_s)
    return log.signals.shifted(log.phone_offset_s)


def _overlap(parts: Sequence[Signals]) -> bool:
    if len(parts) == 1:
        return True
    return max(part.start_s for part in parts) <= min(part.end_s for part in parts)


def _merged(parts: Sequence[Signals]) -> Signals:
    """The first ECG and acceleration, and the fullest intervals and rates."""
    ecg = next((part.ecg for part in parts if part.ecg), None)
    acc = next((part.acc for part in parts if part.acc), None)
    slowest_usable_hz, _ = steps.RATE_RANGE_HZ
    if acc and acc.rate_hz < slowest_usable_hz:
        acc = None
    intervals = max((part.intervals for part in parts), key=lambda each: len(each.rr_s))
    rates = max((part.rates for part in parts), key=lambda each: len(each.bpm))
    return Signals(ecg, acc, intervals, rates)
