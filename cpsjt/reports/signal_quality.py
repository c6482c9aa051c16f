"""NeuroKit2's view of a recording. It informs a report, and never a stop."""

import warnings
from typing import NamedTuple

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.curve import HeartCurve
from cpsjt.signals.series import Track

_MATCH_S = 0.075
_SHORTEST_RR_S = 0.22
"""Its default of 0.3 s reads 200 bpm as about half that."""
_ECTOPIC_SHARE = 0.2
_SHORTEST_REST_S = 45.0
_LEAST_NORMAL_SHARE = 0.8


class Agreement(NamedTuple):
    ours: int
    theirs: int
    shared: int


class Variability(NamedTuple):
    mean_bpm: float
    rmssd_ms: float
    sdnn_ms: float


def beat_agreement(ecg: Track, beats_s: Floats) -> Agreement | None:
    import neurokit2

    known = np.isfinite(ecg.values)
    if len(beats_s) < 2 or known.sum() < 10 * ecg.rate_hz:
        return None
    with warnings.catch_warnings(action="ignore"):
        clean = neurokit2.ecg_clean(ecg.values[known], round(ecg.rate_hz))
        peaks = neurokit2.ecg_findpeaks(clean, round(ecg.rate_hz), mindelay=_SHORTEST_RR_S)
    theirs_s = ecg.times_s[known][np.asarray(peaks["ECG_R_Peaks"], dtype=int)]
    within = np.searchsorted(theirs_s, beats_s + _MATCH_S) - np.searchsorted(
        theirs_s, beats_s - _MATCH_S
    )
    return Agreement(len(beats_s), len(theirs_s), int((within > 0).sum()))


def resting_variability(curve: HeartCurve, start_s: float, end_s: float) -> Variability | None:
    """From the normal beats of the rest; None if there were too few."""
    import neurokit2

    ends_s, rr_s = curve.intervals
    resting = (ends_s > start_s) & (ends_s < end_s)
    if rr_s[resting].sum() < _SHORTEST_REST_S:
        return None
    usual_s = 60 / np.interp(ends_s, curve.time_s, curve.bpm)
    normal = resting & (np.abs(rr_s / usual_s - 1) < _ECTOPIC_SHARE)
    if normal.sum() < _LEAST_NORMAL_SHARE * resting.sum():
        return None
    with warnings.catch_warnings(action="ignore"):
        hrv = neurokit2.hrv_time({"RRI": 1000 * rr_s[normal], "RRI_Time": ends_s[normal]}).iloc[0]
    return Variability(60_000 / hrv["HRV_MeanNN"], hrv["HRV_RMSSD"], hrv["HRV_SDNN"])
