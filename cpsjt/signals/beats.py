"""Heartbeats from a single-lead ECG, as it streams."""

import numpy as np
from numpy.typing import ArrayLike

from cpsjt.arrays import Flags, Floats
from cpsjt.errors import InputError
from cpsjt.signals.qrs.resampling import Resampler
from cpsjt.signals.qrs.scan import scan
from cpsjt.signals.qrs.state import LONGEST_RR, RATE_HZ, SHORTEST_RR, new_state
from cpsjt.signals.qrs.weights import FITTED, Weights

RATE_RANGE_HZ = (100.0, 4096.0)
_NATIVE_WITHIN_HZ = 6.0


def resampler_for(sampling_rate_hz: float) -> Resampler | None:
    """What brings this rate to the detector's own; None if it is near enough already."""
    low_hz, high_hz = RATE_RANGE_HZ
    if not low_hz <= sampling_rate_hz <= high_hz:
        raise InputError(
            f"ECG at {sampling_rate_hz:g} Hz is not supported. "
            f"Record or resample it at {low_hz:g} to {high_hz:g} Hz."
        )
    if abs(sampling_rate_hz - RATE_HZ) <= _NATIVE_WITHIN_HZ:
        return None
    return Resampler(sampling_rate_hz / RATE_HZ)


def one_lead(ecg_uv: ArrayLike) -> Floats:
    ecg = np.require(ecg_uv, np.float64, ["C", "W"])
    if ecg.ndim != 1:
        raise InputError(f"ecg_uv has shape {ecg.shape}. Pass one lead, as a flat array.")
    return ecg


class BeatDetector:
    """Finds R peaks from 30 to 230 bpm, at any gain and in either polarity.

    Each beat is confirmed within 0.8 s and never revised, and how the samples are cut into
    chunks changes nothing. NaN marks a missing sample.

    Args:
        sampling_rate_hz: From 100 to 4096.
        weights: Only for fitting them; see `tools/fit_detector.py`.

    Example:
        detector = BeatDetector(130)
        for frame_uv in frames:
            print(detector.push(frame_uv))  # [], [0.41], [1.23 2.04], …
    """

    def __init__(self, sampling_rate_hz: float, weights: Weights = FITTED) -> None:
        self._resampler = resampler_for(sampling_rate_hz)
        self._rate_hz = RATE_HZ if self._resampler else sampling_rate_hz
        self._state, self._ring = new_state(weights)

    def push(self, ecg_uv: ArrayLike) -> Floats:
        """Take the next samples; return the times (s) of newly confirmed beats."""
        return self.push_judged(ecg_uv)[0]

    def push_judged(self, ecg_uv: ArrayLike) -> tuple[Floats, Flags]:
        """As `push`, and for each beat whether the signal is good enough to give a heart rate."""
        ecg = one_lead(ecg_uv)
        if self._resampler:
            ecg = self._resampler.push(ecg)
        room = np.empty(((len(ecg) + LONGEST_RR) // SHORTEST_RR, 2))
        beats = room[: scan(self._state, self._ring, ecg, room)]
        return beats[:, 0] / self._rate_hz, beats[:, 1] > 0


def detect_beats(ecg_uv: ArrayLike, sampling_rate_hz: float) -> Floats:
    """Times (s from the first sample) of the beats that a live test would confirm.

    A beat in the last 0.7 s is therefore left out.

    Args:
        ecg_uv: One lead, at any gain, with NaN for missing samples.
        sampling_rate_hz: From 100 to 4096.

    Example:
        beats_s = detect_beats(ecg_uv, 130)
        print(60 / np.diff(beats_s).mean())  # 72.4
    """
    return BeatDetector(sampling_rate_hz).push(ecg_uv)
