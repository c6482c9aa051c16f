"""A recording written as EDF+."""

import math
from pathlib import Path

import edfio
import numpy as np

from cpsjt.arrays import Floats
from cpsjt.files import replacing, safe_name
from cpsjt.importers.formats.edf import _HIGHEST, _INTERVAL, _LABELS, _LOWEST, _RATE, _TEST
from cpsjt.signals.series import Signals, Track
from cpsjt.trial.records import RecordedTest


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
    step = max(step, 2.0**-15 if unit == "s" else 0.5)
    digital = np.full(whole_s * rate_hz, _LOWEST, np.int16)
    digital[: len(values)] = np.nan_to_num((values / step).round(), nan=_LOWEST)
    return edfio.EdfSignal.from_digital(
        digital,
        rate_hz,
        label=label,
        physical_dimension=unit,
        physical_range=(_LOWEST * step, _HIGHEST * step),
    )
