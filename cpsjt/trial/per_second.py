"""A whole recording second by second, for plots and exports."""

from typing import NamedTuple

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.gait import GaitTracker
from cpsjt.trial.analysis import Analysis


class PerSecond(NamedTuple):
    """NaN is unknown."""

    time_s: Floats
    phase: list[str]
    hr_bpm: Floats
    measured: Floats
    """1 where the heart rate was measured, 0 where it is interpolated or unknown."""
    cadence_spm: Floats
    target_spm: Floats
    movement_mg: Floats


def per_second(analysis: Analysis) -> PerSecond:
    protocol, acc = analysis.protocol, analysis.signals.acc
    time_s = np.arange(0.0, max(analysis.signals.end_s, 1))
    start_s, end_s = analysis.exercise_s or (np.inf, np.inf)
    phase = np.where(time_s < start_s, "before", np.where(time_s < end_s, "exercise", "recovery"))
    cadence_spm, target_spm, movement_mg = np.full((3, len(time_s)), np.nan)
    tracker = GaitTracker(acc.rate_hz) if acc else None
    if tracker and acc:
        tracker.push(acc)
    for i, at_s in enumerate(time_s.tolist()):
        if tracker and (gait := tracker.at(at_s, protocol.pace.window_s)):
            cadence_spm[i], movement_mg[i] = gait.cadence_spm, gait.movement_mg
        if analysis.result.protocol and start_s <= at_s < end_s:
            target_spm[i] = protocol.levels.cadence_spm(protocol.levels.level_at(at_s - start_s))
    hr_bpm = analysis.curve.at(time_s, protocol.zones.longest_gap_s)
    measured = analysis.curve.is_measured(time_s).astype(np.float64)
    return PerSecond(time_s, phase.tolist(), hr_bpm, measured, cadence_spm, target_spm, movement_mg)
