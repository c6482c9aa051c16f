"""EDF and EDF+, in and out.

EDF samples are evenly spaced and a strap's are not quite. So each signal is written sample for
sample at its nominal rate, beside a channel that holds how far its true time is from that.
That channel's 16 bits round a time by about 0.1 ms, which can move a feature by 0.1, so a second,
fine channel holds what the rounding left over.
"""

import math
import warnings
from datetime import datetime
from pathlib import Path

import edfio
import numpy as np
from pydantic import ValidationError

from cpsjt.arrays import Floats
from cpsjt.errors import InputError
from cpsjt.files import replacing, safe_name
from cpsjt.importers.physionet import ecg_lead, microvolts_per
from cpsjt.signals.series import Intervals, Rates, Signals, Track
from cpsjt.trial.records import RecordedTest

_LOWEST, _HIGHEST = -32768, 32767
"""The lowest digital value marks a missing sample."""
_LABELS = {"ECG": ["ECG"], "Acc": ["Acc X", "Acc Y", "Acc Z"]}
_FINEST_STEPS = {"uV": 0.5, "mg": 0.5, "s": 2.0**-15, "us": 2.0**-7}
_TEST, _INTERVAL, _RATE = "cpsjt test ", "strap interval", "strap rate "


def write_edf(path: Path, signals: Signals, test: RecordedTest | None) -> None:
    assert signals.ecg is not None
    channels = _channels("ECG", signals.ecg, "uV", 1)
    channels += _channels("Acc", signals.acc, "mg", 1000) if signals.acc else []
    whole_s = max(math.ceil(len(values) / rate_hz) for _, _, rate_hz, values in channels)
    notes = [
        edfio.EdfAnnotation(round(t - rr, 4), round(rr, 6), _INTERVAL)
        for t, rr in zip(*signals.intervals, strict=True)
    ]
    notes += [
        edfio.EdfAnnotation(round(time_s, 4), None, f"{_RATE}{bpm:g}")
        for time_s, bpm in zip(*signals.rates, strict=True)
        if math.isfinite(bpm)
    ]
    edf_signals = [_signal(*channel, whole_s) for channel in channels]
    for (label, unit, rate_hz, values), coarse in zip(channels, tuple(edf_signals), strict=True):
        if unit == "s":
            left_over_us = 1e6 * (values - coarse.data[: len(values)])
            edf_signals.append(_signal(f"{label} fine", "us", rate_hz, left_over_us, whole_s))
    if test:
        notes.append(edfio.EdfAnnotation(0, None, _TEST + test.model_dump_json()))
        notes.append(edfio.EdfAnnotation(test.stop.time_s, None, f"stop: {test.stop.reason}"))
        if (start_s := test.stop.exercise_start_s) is not None:
            notes.append(edfio.EdfAnnotation(start_s, test.stop.time_s - start_s, "exercise"))
    edf = edfio.Edf(edf_signals, data_record_duration=1, annotations=notes)
    if test:
        edf.patient = edfio.Patient(code=safe_name(test.setup.participant.id))
        started = test.setup.started_at
        edf.recording = edfio.Recording(startdate=started.date(), additional=[test.setup.source])
        edf.starttime = started.time().replace(microsecond=0)
    with replacing(path) as partial:
        edf.write(partial)


def _channels(
    name: str, track: Track, unit: str, scale: float
) -> list[tuple[str, str, int, Floats]]:
    rate_hz = round(track.rate_hz)
    steps = np.diff(track.times_s, prepend=0) * rate_hz
    slots = np.cumsum(np.where(steps > 2.5, steps.round(), 1).astype(int))
    slots -= slots[0] if steps[0] <= 2.5 else 0
    columns = np.full((slots[-1] + 1, len(_LABELS[name]) + 1), np.nan)
    columns[slots, :-1] = scale * track.values.reshape(len(slots), -1)
    columns[slots, -1] = track.times_s - slots / rate_hz
    labels = [(label, unit) for label in _LABELS[name]] + [(f"{name} clock", "s")]
    return [(*label, rate_hz, columns[:, i]) for i, label in enumerate(labels)]


def _signal(label: str, unit: str, rate_hz: int, values: Floats, whole_s: int) -> edfio.EdfSignal:
    # Steps of a power of two keep whole microvolts and milli-g exact.
    largest = max(float(np.nanmax(np.abs(values))), 1.0)
    step = 2.0 ** math.ceil(math.log2(largest / _HIGHEST))
    step = max(step, _FINEST_STEPS[unit])
    digital = np.full(whole_s * rate_hz, _LOWEST, np.int16)
    digital[: len(values)] = np.nan_to_num((values / step).round(), nan=_LOWEST)
    return edfio.EdfSignal.from_digital(
        digital,
        rate_hz,
        label=label,
        physical_dimension=unit,
        physical_range=(_LOWEST * step, _HIGHEST * step),
    )


def read_edf(path: Path) -> tuple[Signals, str | None, RecordedTest | None]:
    try:
        with warnings.catch_warnings(action="error", category=UserWarning):
            edf = edfio.read_edf(path, lazy_load_data=False, header_encoding="latin-1")
        return _contents(path, edf)
    except InputError:
        raise
    except (ValueError, IndexError, ZeroDivisionError, UserWarning, ValidationError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path} cannot be read as EDF ({cause}). Export it again.") from error


def _contents(path: Path, edf: edfio.Edf) -> tuple[Signals, str | None, RecordedTest | None]:
    if not edf.is_continuous:
        raise InputError(
            f"{path} is discontinuous (EDF+D). Convert it to EDF+C, as EDFbrowser can."
        )
    lead = edf.signals[ecg_lead(path, edf.labels)]
    ecg = _track(edf, [lead.label], "ECG clock", microvolts_per(lead.physical_dimension))
    acc = _track(edf, _LABELS["Acc"], "Acc clock", 1e-3) if "Acc clock" in edf.labels else None
    notes = edf.annotations
    intervals = [
        (n.onset + n.duration, n.duration) for n in notes if n.text == _INTERVAL and n.duration
    ]
    rates = [(n.onset, float(n.text[len(_RATE) :])) for n in notes if n.text.startswith(_RATE)]
    tests = [n.text[len(_TEST) :] for n in notes if n.text.startswith(_TEST)]
    try:
        started_at = datetime.combine(edf.startdate, edf.starttime).isoformat(timespec="seconds")
    except ValueError:  # The date was anonymised.
        started_at = None
    signals = Signals(ecg, acc, Intervals.from_pairs(sorted(intervals)), Rates.from_pairs(rates))
    return signals, started_at, RecordedTest.model_validate_json(tests[0]) if tests else None


def _track(edf: edfio.Edf, labels: list[str], clock_label: str, scale: float) -> Track:
    channels = [edf.signals[edf.labels.index(label)] for label in labels]
    values = scale * np.column_stack([channel.data for channel in channels])
    times_s = np.arange(len(values)) / channels[0].sampling_frequency
    if clock_label in edf.labels:
        clock = edf.get_signal(clock_label)
        if f"{clock_label} fine" in edf.labels:
            times_s += 1e-6 * edf.get_signal(f"{clock_label} fine").data
        present = clock.digital != _LOWEST
        times_s, values = (times_s + clock.data)[present], values[present]
    return Track(
        channels[0].sampling_frequency, times_s, values if len(labels) > 1 else values[:, 0]
    )
