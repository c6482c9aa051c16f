"""Times, samples and intervals from the columns of a logger's table."""

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.errors import InputError
from cpsjt.signals.rr_correction import LONGEST_RR_S, SHORTEST_RR_S
from cpsjt.signals.series import Intervals, Track
from cpsjt.tables.reading import Table

SAMPLE_STEP_S = (1 / 4200, 1 / 10)
BEAT_STEP_S = (0.1, 20.0)

_SECONDS_PER = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0}
_MOST_IN_SECONDS = 20
_BACKWARD_S = 2.0
_PAUSE_S = 2.0
"""Rows are stamped on arrival, which may be a second off, so less than this is no pause."""


def read_times_s(table: Table, column: int, step_range_s: tuple[float, float]) -> Floats:
    """A time column in seconds. Without a unit in its title, only one unit can fit the rows."""
    if ":" in table.first_text(column):
        time_s = table.clock_s(column)
    else:
        time_s = table.numbers(column)
        unit = table.headings[column].unit
        time_s *= _SECONDS_PER.get(unit) or _only_fitting_unit(table, column, time_s, step_range_s)
    if (blank := np.isnan(time_s)).any():
        raise InputError(f"{table.place(int(blank.argmax()), column)} is empty. Delete that row.")
    if (backward := np.diff(time_s) < -_BACKWARD_S).any() or time_s[-1] < time_s[0]:
        raise InputError(
            f"{table.place(int(backward.argmax()) + 1, column)}: time goes backwards. If another "
            "recording begins there, split the file; otherwise sort the rows by time."
        )
    return time_s


def _only_fitting_unit(
    table: Table, column: int, times: Floats, step_range_s: tuple[float, float]
) -> float:
    steps = np.abs(np.diff(times[:2000]))
    step = np.median(steps[steps > 0]) if (steps > 0).any() else 0
    counts_rows = step == 1 and step_range_s == SAMPLE_STEP_S
    for scale in (1.0, 1e-3, 1e-6, 1e-9):
        if step_range_s[0] <= step * scale <= step_range_s[1] and not counts_rows:
            return scale
    raise InputError(
        f"{table.path}: column {table.headings[column].text!r} rises by {step:g} a row, so its "
        "unit is unclear. Put the unit in its title, as in 'time (s)' or 'time (ms)'."
    )


def as_track(table: Table, time_column: int, time_s: Floats, values: Floats) -> Track:
    """The sampling rate is measured from the times, leaving out the pauses."""
    steps_s = np.diff(time_s)
    if len(steps_s) < 2 or (steps_s <= 0).mean() > 0.02:
        raise InputError(
            f"{table.path}: the times in column {table.headings[time_column].text!r} are too few "
            "or too coarse to give a sampling rate. A spreadsheet may have rounded them; use the "
            "app's own file."
        )
    usual = steps_s < 2.5 * np.median(steps_s[:: len(steps_s) // 1000 + 1])
    return Track(round(1 / float(steps_s.mean(where=usual)), 2), time_s, values)


def has_every_beat(time_s: Floats, bpm: Floats, rr: Floats) -> bool:
    """Whether there are about as many intervals as the rate beside them implies."""
    beats = np.nansum(np.minimum(np.diff(time_s), _PAUSE_S) * bpm[1:]) / 60
    return bool((rr > 0).sum() >= 0.9 * beats)


def as_intervals(origin: str, values: Floats, stamps_s: Floats | None) -> Intervals:
    """Chain intervals from the first stamp, opening a hole wherever the stamps show a pause."""
    filled = values > 0
    rr_s = values[filled]
    if len(rr_s) and np.median(rr_s) > _MOST_IN_SECONDS:
        rr_s = rr_s / 1000
    if not len(rr_s) or not SHORTEST_RR_S <= np.median(rr_s) <= LONGEST_RR_S:
        raise InputError(
            f"{origin}: these are not beat-to-beat intervals in ms or s. Heart rates and ECG "
            "need a header and a time column, as in 'time (s),hr' or 'time (s),ecg'."
        )
    end_s = np.cumsum(rr_s)
    if stamps_s is None:
        return Intervals(end_s, rr_s)
    # Apps stamp an interval at its start or at its end; whichever fits better is meant.
    stamps_s = stamps_s[filled]
    lags_s = min(
        stamps_s - end_s + rr_s, stamps_s - end_s, key=lambda lag: np.abs(np.diff(lag)).sum()
    )
    shift_s, shifts_s = lags_s[0], []
    for lag_s in lags_s.tolist():
        shift_s = lag_s if lag_s - shift_s > _PAUSE_S else shift_s
        shifts_s.append(shift_s)
    return Intervals(end_s + shifts_s, rr_s)
