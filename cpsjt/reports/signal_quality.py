"""NeuroKit2's view of a recording. It informs a report, and never a stop."""

import warnings
from typing import NamedTuple

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.series import Track

_MATCH_S = 0.075
_SHORTEST_RR_S = 0.22
"""Its default of 0.3 s reads 200 bpm as about half that."""


class Agreement(NamedTuple):
    ours: int
    theirs: int
    shared: int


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
