"""A recording's heart-rate curve, from only those parts of each source that the fusion believes."""

import math
from typing import NamedTuple

import numpy as np

from cpsjt.arrays import Flags, Floats
from cpsjt.signals.curve import HeartCurve
from cpsjt.signals.gait import GaitTracker
from cpsjt.signals.heart_rate import live_bpm
from cpsjt.signals.heartbeats import Heartbeats, HeartbeatTracker
from cpsjt.signals.rr_correction import is_possible_rr
from cpsjt.signals.series import NOTHING, Intervals, Signals
from cpsjt.signals.tracking.state import Finding
from cpsjt.trial.course import Reading
from cpsjt.trial.fusion import CURRENT_S, HeartRateFusion, RateSource

_NOTICED_AFTER_S = 3.0
"""A source goes wrong this long before its live rate shows it."""


class _SourceReading(NamedTuple):
    """One source's new reading in one second; `source` None is an ECG that shows no heart."""

    reading: Reading
    source: RateSource | None
    clean: bool = False


def believed_curve(signals: Signals, cadence_window_s: float = 2.0) -> HeartCurve:
    """With only one source there is nothing to weigh it against, and all of it is used."""
    if signals.ecg is None:
        return HeartCurve.of(Heartbeats(), signals)
    gait = None
    if signals.acc is not None:
        gait = GaitTracker(signals.acc.rate_hz)
        gait.push(signals.acc)
    tracker = HeartbeatTracker(signals.ecg.rate_hz)
    heartbeats = tracker.push(signals.ecg, gait.steps_s if gait else NOTHING)
    if not len(signals.intervals.end_s) and not len(signals.rates.time_s):
        return HeartCurve.of(heartbeats, signals)

    readings = sorted(_source_readings(heartbeats, signals), key=lambda each: each.reading.time_s)
    doubted_s = _doubted_times(readings, gait, cadence_window_s)
    ecg_s = doubted_s[RateSource.ECG]
    strap_s = doubted_s[RateSource.STRAP]
    believed = signals._replace(
        intervals=signals.intervals.where(_is_clear_of(strap_s, signals.intervals.end_s)),
        rates=signals.rates.where(_is_clear_of(strap_s, signals.rates.time_s)),
    )
    return HeartCurve.of(heartbeats.where(_is_clear_of(ecg_s, heartbeats.end_s)), believed)


def _doubted_times(
    heard: list[_SourceReading], gait: GaitTracker | None, cadence_window_s: float
) -> dict[RateSource, list[float]]:
    fusion = HeartRateFusion()
    doubted_s: dict[RateSource, list[float]] = {source: [] for source in RateSource}
    for reading, source, clean in heard:
        if source is None:
            fusion.add_no_heart(reading.time_s)
            continue
        if source is RateSource.ECG:
            fusion.add_ecg(reading, clean=clean)
        else:
            pace = gait.at(reading.time_s, cadence_window_s) if gait else None
            fusion.add_strap(reading, pace.cadence_spm if pace else None)
        if source not in fusion.believed:
            doubted_s[source].append(reading.time_s)
    return doubted_s


def _source_readings(heartbeats: Heartbeats, signals: Signals) -> list[_SourceReading]:
    no_heart_s = heartbeats.end_s[heartbeats.findings == Finding.NO_HEART]
    heard = [_SourceReading(Reading(time_s, math.nan), None) for time_s in no_heart_s.tolist()]
    clean_s = set(heartbeats.intervals(Finding.CLEAN).end_s.tolist())
    for reading in _each_second(heartbeats.intervals()):
        heard.append(_SourceReading(reading, RateSource.ECG, reading.time_s in clean_s))

    intervals = signals.intervals.where(is_possible_rr(signals.intervals.rr_s))
    heard += [_SourceReading(reading, RateSource.STRAP) for reading in _each_second(intervals)]
    time_s = signals.rates.time_s
    bare = signals.rates.where(~_has_any(intervals.end_s, time_s - CURRENT_S, time_s + CURRENT_S))
    readings = map(Reading, bare.time_s.tolist(), bare.bpm.tolist())
    return heard + [_SourceReading(reading, RateSource.STRAP) for reading in readings]


def _each_second(intervals: Intervals) -> list[Reading]:
    """The live rate at the last beat of each second."""
    time_s = intervals.end_s[np.diff(np.floor(intervals.end_s), append=np.inf) > 0]
    bpm = live_bpm(intervals.end_s, intervals.rr_s, time_s)
    known = np.isfinite(bpm)
    return list(map(Reading, time_s[known].tolist(), bpm[known].tolist()))


def _is_clear_of(doubted_s: list[float], time_s: Floats) -> Flags:
    return ~_has_any(np.array(doubted_s), time_s - 1, time_s + _NOTICED_AFTER_S)


def _has_any(events_s: Floats, from_s: Floats, to_s: Floats) -> Flags:
    return events_s.searchsorted(to_s, side="right") > events_s.searchsorted(from_s)
