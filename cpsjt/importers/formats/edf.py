"""EDF and EDF+, in and out.

EDF samples are evenly spaced and a strap's are not quite. So each signal is written sample for
sample at its nominal rate, beside a channel that holds how far its true time is from that.
"""

import warnings
from datetime import datetime
from pathlib import Path

import edfio
import numpy as np
from pydantic import ValidationError

from cpsjt.errors import InputError
from cpsjt.importers.formats.physionet import ecg_lead, microvolts_per
from cpsjt.signals.series import Intervals, Rates, Signals, Track
from cpsjt.trial.records import RecordedTest

_LOWEST, _HIGHEST = -32768, 32767
"""The lowest digital value marks a missing sample."""
_LABELS = {"ECG": ["ECG"], "Acc": ["Acc X", "Acc Y", "Acc Z"]}
_TEST, _INTERVAL, _RATE = "cpsjt test ", "strap interval", "strap rate "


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
        present = clock.digital != _LOWEST
        times_s, values = (times_s + clock.data)[present], values[present]
    return Track(
        channels[0].sampling_frequency, times_s, values if len(labels) > 1 else values[:, 0]
    )
