"""Text logs: Polar Sensor Logger, ECGLogger, Movesense, FatMaxxer, Polar Flow and plain CSV.

They differ mostly in what they call their columns, so one reader knows all the names.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from dateutil import parser as dates

from cpsjt.errors import InputError
from cpsjt.importers import columns
from cpsjt.importers.formats.physionet import microvolts_per
from cpsjt.signals import steps
from cpsjt.signals.series import Intervals, Rates, Signals, Track
from cpsjt.straps.codecs.movesense import UV_PER_COUNT
from cpsjt.tables.cells import Heading
from cpsjt.tables.reading import Document, Table

_PHONE_TIME, _SENSOR_TIME = "phonetimestamp", "sensortimestamp"
_TIMES = (_SENSOR_TIME, _PHONE_TIME, "time", "timestamp", "t", "elapsed", "elapsedtime")
_TIMES_TOO = ("seconds", "sec", "secs", "datetime")
_ECG = ("ecg", "ekg", "ecgsignal")
_RR = ("rr", "rrinterval", "rrintervals", "rrdata", "rri", "ibi")
_RATE = ("hr", "heartrate", "bpm", "pulse")
_AXES = ("x", "y", "z")
_MOVESENSE_ECG = ["timestamp", "sample"]
_ECGLOGGER = ["time", "ecg", "hr", "rr"]
_ONE_NUMBER = re.compile(r"""[\s"']*(\d+(?:[.,]\d*)?)[\s"',;]*""")
_TITLE_LINES = 10
_NO_HEART = "holds only acceleration, which is used only beside a Sensor Logger ECG or RR file."


class _Log(NamedTuple):
    signals: Signals
    phone_offset_s: float | None = None
    """From this file's times to the phone's time of day, if it is Polar Sensor Logger's."""
    started_at: str | None = None
    simulated: bool = False


def read_logs(files: Sequence[Path]) -> tuple[Signals, str | None, bool]:
    logs = [_read_log(Document(path), has_siblings=len(files) > 1) for path in files]
    heart_logs = [log for log in logs if log.signals.acc is None]
    if not heart_logs:
        raise InputError(f"{files[0]} {_NO_HEART}")
    joined, spans_s = Signals(), []
    for log in logs:
        # ECG and acceleration share the strap's clock, which is truer than the phone's.
        timed_by = heart_logs[0] if log.signals.acc and heart_logs[0].signals.ecg else log
        part = log.signals.shifted(timed_by.phone_offset_s or 0)
        spans_s += [] if part.acc else [(part.start_s, part.end_s)]
        joined = Signals(
            joined.ecg or part.ecg,
            joined.acc or part.acc,
            max(joined.intervals, part.intervals, key=lambda each: len(each.rr_s)),
            max(joined.rates, part.rates, key=lambda each: len(each.bpm)),
        )
    if len(spans_s) > 1 and max(start for start, _ in spans_s) > min(end for _, end in spans_s):
        names = ", ".join(map(str, files))
        raise InputError(f"{names} are named alike but do not overlap in time. Pass each alone.")
    if joined.acc and joined.acc.rate_hz < steps.RATE_RANGE_HZ[0]:
        joined = joined._replace(acc=None)
    return joined.shifted(-joined.start_s), heart_logs[0].started_at, heart_logs[0].simulated


def _is_header(headings: Sequence[Heading]) -> bool:
    names = [heading.name for heading in headings]
    timed = not {*_TIMES, *_TIMES_TOO}.isdisjoint(names)
    measured = not {*_ECG, *_RATE}.isdisjoint(names) or set(_AXES) <= set(names)
    return (
        (timed and measured) or not set(_RR).isdisjoint(names) or set(_MOVESENSE_ECG) == set(names)
    )


def _read_log(document: Document, *, has_siblings: bool) -> _Log:
    table = document.table(_is_header)
    if table is None:
        return _Log(Signals(intervals=_plain_intervals(document)))
    names = [heading.name for heading in table.headings]
    time = next((names.index(name) for name in (*_TIMES, *_TIMES_TOO) if name in names), None)
    if "vco2" in names:
        raise InputError(f"{table.path} is a laboratory export. Use `cpsjt roster add --cosmed`.")
    if not has_siblings and {*_ECG, *_RR, *_RATE, "sample"}.isdisjoint(names):
        raise InputError(f"{table.path} {_NO_HEART}")
    signals = _signals(table, names, time)
    if _PHONE_TIME not in names:
        source = table.first_text(names.index("source")) if "source" in names else ""
        return _Log(signals, simulated=source == "simulated")
    phone = names.index(_PHONE_TIME)
    started = table.first_text(phone)
    track = signals.ecg or signals.acc
    offset_s = 0.0
    if has_siblings and track and time != phone:
        offset_s = table.first_clock_s(phone) - track.times_s[0]
    return _Log(signals, offset_s, _unambiguous_date(started))


def _signals(table: Table, names: list[str], time: int | None) -> Signals:
    is_movesense = set(names) == set(_MOVESENSE_ECG)
    ecg, rr = table.find(["sample"] if is_movesense else _ECG), table.find(_RR)
    if time is not None and ecg is not None:
        _load_samples(table, time, [ecg])
        unit = "mv" if names[:4] == _ECGLOGGER else table.headings[ecg].unit
        ecg_uv = table.numbers(ecg) * (UV_PER_COUNT if is_movesense else microvolts_per(unit))
        return Signals(ecg=_track(table, time, ecg_uv))
    rate = table.find(_RATE)
    if rr is not None or rate is not None:
        return _device_beats(table, time, rr, rate)
    assert time is not None
    axes = [names.index(axis) for axis in _AXES]
    _load_samples(table, time, axes)
    acc = np.column_stack([table.numbers(axis) for axis in axes])
    return Signals(
        acc=_track(table, time, acc if table.headings[axes[0]].unit == "g" else acc / 1000)
    )


def _device_beats(table: Table, time: int | None, rr: int | None, rate: int | None) -> Signals:
    """The intervals; or the rate, if there is one and they cover much less."""
    table.load([column for column in (time, rr, rate) if column is not None])
    time_s = None if time is None else columns.read_times_s(table, time, columns.BEAT_STEP_S)
    if time_s is not None and rate is not None:
        bpm = table.numbers(rate)
        if rr is None or not columns.has_every_beat(time_s, bpm, table.numbers(rr)):
            return Signals(rates=Rates(time_s, bpm))
    assert rr is not None
    return Signals(intervals=columns.as_intervals(str(table.path), table.numbers(rr), time_s))


def _load_samples(table: Table, time: int, values: list[int]) -> None:
    (table.load if ":" in table.first_text(time) else table.load_numbers)([time, *values])


def _track(table: Table, time: int, values: np.ndarray) -> Track:
    time_s = columns.read_times_s(table, time, columns.SAMPLE_STEP_S)
    return columns.as_track(table, time, time_s, values)


def _plain_intervals(document: Document) -> Intervals:
    values: list[float] = []
    for number, line in enumerate(document.lines(), 1):
        if match := _ONE_NUMBER.fullmatch(line):
            values.append(float(match[1].replace(",", ".")))
        elif not line.strip(" \t,;") or line.startswith("#"):
            continue
        elif values:
            raise InputError(
                f"{document.path}, row {number}: {line[:40]!r} is not one interval. Correct it."
            )
        elif number > _TITLE_LINES:
            break
    if not values:
        raise InputError(
            f"{document.path} is not a recording that cpsjt knows. It needs a header with time "
            "and ecg, hr or rr, or one interval a line; docs/data.md lists the formats."
        )
    return columns.as_intervals(str(document.path), np.array(values), None)


def _unambiguous_date(text: str) -> str | None:
    try:
        day_first = not re.match(r"\d{4}", text)
        readings = {dates.parse(text), dates.parse(text, dayfirst=day_first)}
    except (ValueError, OverflowError):
        return None
    return readings.pop().isoformat(timespec="seconds") if len(readings) == 1 else None
