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
    """Sample a recording at each whole second from its start."""
    time_s = np.arange(0.0, max(analysis.signals.end_s, 1))
    start_s, end_s = analysis.exercise_s or (np.inf, np.inf)
    phase = np.select([time_s < start_s, time_s < end_s], ["before", "exercise"], "recovery")
    cadence_spm, movement_mg = _gait(analysis, time_s)
    target_spm = np.full(len(time_s), np.nan)
    if analysis.result.protocol:
        levels = analysis.protocol.levels
        for i in np.flatnonzero(phase == "exercise"):
            target_spm[i] = levels.cadence_spm(levels.level_at(time_s[i] - start_s))
    return PerSecond(
        time_s=time_s,
        phase=phase.tolist(),
        hr_bpm=analysis.curve.at(time_s, analysis.protocol.zones.longest_gap_s),
        measured=analysis.curve.is_measured(time_s).astype(np.float64),
        cadence_spm=cadence_spm,
        target_spm=target_spm,
        movement_mg=movement_mg,
    )


def _gait(analysis: Analysis, time_s: Floats) -> tuple[Floats, Floats]:
    """The cadence and the movement index at these times."""
    cadence_spm = np.full(len(time_s), np.nan)
    movement_mg = np.full(len(time_s), np.nan)
    acc = analysis.signals.acc
    if acc is None:
        return cadence_spm, movement_mg
    tracker = GaitTracker(acc.rate_hz)
    tracker.push(acc)
    for i, at_s in enumerate(time_s.tolist()):
        if gait := tracker.at(at_s, analysis.protocol.pace.window_s):
            cadence_spm[i] = gait.cadence_spm
            movement_mg[i] = gait.movement_mg
    return cadence_spm, movement_mg
