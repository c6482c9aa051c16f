"""One path from signals to a result, for our own logs and for other apps' recordings."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cpsjt.errors import InputError
from cpsjt.log import Entry
from cpsjt.signals.curve import HeartCurve
from cpsjt.signals.series import Intervals, Rates, Signals, Track
from cpsjt.straps.codec import Stream
from cpsjt.straps.decoder import Decoder, TimedRate
from cpsjt.straps.timing import TimedFrame
from cpsjt.trial.believed_curve import believed_curve
from cpsjt.trial.features import AT_LIMIT_WITHIN_BPM, extract_features, midpoints_s, pace_flags
from cpsjt.trial.participant import Participant, heart_limit
from cpsjt.trial.protocol import Protocol, bundled_protocol
from cpsjt.trial.records import RecordedTest, Source, StopReason
from cpsjt.trial.result import Flag, Result

ANONYMOUS = "(unknown)"
_ENDS_AT_LIMIT_BPM = 0.5
"""A recording that was ended at the limit may fall this short of it once smoothed."""
_HAND_TIMED_S = 10.0


@dataclass(frozen=True)
class Analysis:
    result: Result
    signals: Signals
    curve: HeartCurve
    protocol: Protocol
    participant: Participant
    exercise_s: tuple[float, float] | None
    test: RecordedTest | None = None


@dataclass(frozen=True, kw_only=True)
class Declared:
    """What another app's recording cannot say about itself."""

    participant: Participant | None = None
    protocol: Protocol | None = None
    start_s: float = 0.0
    end_s: float | None = None
    stop_reason: StopReason | None = None


def decode_log(entries: Iterable[Entry]) -> Signals:
    decoder = Decoder()
    frames: dict[Stream, list[TimedFrame]] = {Stream.ECG: [], Stream.ACC: []}
    rates_hz: dict[Stream, float] = {}
    intervals, rates = [], []
    for reading in filter(None, map(decoder.decode, entries)):
        if isinstance(reading, TimedRate):
            intervals += reading.intervals
            if not reading.doubtful:
                rates.append((reading.time_s, reading.bpm))
            continue
        if reading.stream not in rates_hz:
            rates_hz[reading.stream] = decoder.rate_hz(reading.stream)
        frames[reading.stream].append(reading)
    tracks = {name: Track.from_frames(rate_hz, frames[name]) for name, rate_hz in rates_hz.items()}
    return Signals(
        tracks.get(Stream.ECG),
        tracks.get(Stream.ACC),
        Intervals.from_pairs(intervals),
        Rates.from_pairs(rates),
    )


def analyse_test(signals: Signals, test: RecordedTest) -> Analysis:
    """The features of one of our own tests, within its recorded phases."""
    setup, stop, end_s = test.setup, test.stop, test.end_s
    protocol, start_s = setup.protocol, stop.exercise_start_s
    flags = pace_flags(stop, protocol)
    if start_s is not None and end_s < stop.time_s + protocol.phases.recovery_s - 0.5:
        flags += (Flag.RECOVERY_INCOMPLETE,)
    known = Result(
        participant=setup.participant.id,
        source=setup.source,
        stop_reason=stop.reason,
        flags=flags,
        protocol=protocol.key,
        started_at=setup.started_at.isoformat(timespec="seconds"),
    )
    curve, exercise_s = believed_curve(signals), None if start_s is None else (start_s, stop.time_s)
    result = extract_features(known, curve, setup.participant, protocol, exercise_s, end_s)
    return Analysis(result, signals, curve, protocol, setup.participant, exercise_s, test)


def analyse_import(signals: Signals, declared: Declared, started_at: str | None = None) -> Analysis:
    """Exercise runs from the declared start to the limit, the declared end or the data's end."""
    protocol = declared.protocol or bundled_protocol()
    participant = declared.participant or Participant(id=ANONYMOUS)
    curve = believed_curve(signals)
    if not len(curve.time_s):
        raise InputError(
            "no heartbeat was found in it. Check that the strap was being worn, and that a logged "
            "heart rate comes at least every 5 s."
        )
    start_s, data_end_s = declared.start_s, signals.end_s
    end_s = min(data_end_s, data_end_s if declared.end_s is None else declared.end_s)
    if not 0 <= start_s < end_s:
        raise InputError(
            f"exercise from {start_s:g} s to {end_s:g} s is empty. The recording runs from 0 to "
            f"{data_end_s:.0f} s; correct --start-s or --end-s."
        )
    reason = declared.stop_reason
    if limit := heart_limit(participant, protocol.limit):
        time_s = midpoints_s(start_s, end_s)
        short_bpm = limit.stop_hr_bpm - curve.at(time_s, protocol.zones.longest_gap_s)
        if (short_bpm <= 0).any():
            reason, end_s = StopReason.HEART_RATE, float(time_s[np.argmax(short_bpm <= 0)])
        elif reason is None and short_bpm[-1] <= _ENDS_AT_LIMIT_BPM:
            reason = StopReason.HEART_RATE
        elif reason is StopReason.HEART_RATE and not (short_bpm <= AT_LIMIT_WITHIN_BPM).any():
            reason = None
    flags: tuple[Flag, ...] = () if reason else (Flag.INCOMPLETE,)
    over_s = end_s - start_s - protocol.levels.total_s
    misfit_s = abs(over_s) if reason is StopReason.COMPLETED else over_s
    if declared.protocol and misfit_s > _HAND_TIMED_S:
        flags += (Flag.WRONG_LENGTH,)
    known = Result(
        participant=None if participant.id == ANONYMOUS else participant.id,
        source=Source.IMPORTED,
        stop_reason=reason,
        flags=flags,
        protocol=declared.protocol.key if declared.protocol else None,
        started_at=started_at,
    )
    result = extract_features(known, curve, participant, protocol, (start_s, end_s), data_end_s)
    return Analysis(result, signals, curve, protocol, participant, (start_s, end_s))
