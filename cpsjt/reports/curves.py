"""The picture of a test's heart rate and cadence over time."""

import numpy as np
from matplotlib.figure import Figure

from cpsjt.reports.page import GOLD, GREY, INK, RED, TEAL, data_url
from cpsjt.trial.analysis import Analysis
from cpsjt.trial.per_second import per_second

_BEFORE_S = 60
_WALKING_SPM = 60
"""Less is a first step after standing, which would flatten the plot."""


def curves(analysis: Analysis) -> str:
    result, seconds, protocol = analysis.result, per_second(analysis), analysis.protocol
    start_s, end_s = analysis.exercise_s or (0, 0)
    shown = (seconds.time_s >= start_s - _BEFORE_S) & (
        seconds.time_s <= end_s + protocol.phases.recovery_s
    )
    minutes = (seconds.time_s[shown] - start_s) / 60
    has_cadence = bool(np.isfinite(seconds.cadence_spm).any())
    figure = Figure(figsize=(8.4, 4.3 if has_cadence else 3))
    panels = figure.subplots(
        1 + has_cadence, sharex=True, squeeze=False, height_ratios=[2, 1][: 1 + has_cadence]
    )[:, 0]
    heart, bpm = panels[0], seconds.hr_bpm[shown]
    heart.plot(minutes, bpm, color=GREY, linestyle=":")
    heart.plot(minutes, np.where(seconds.measured[shown], bpm, np.nan), color=RED)
    if result.max_hr_bpm and result.stop_hr_bpm:
        line_bpm, low_bpm = protocol.zones.anaerobic_share * result.max_hr_bpm, np.nanmin(bpm) - 8
        heart.axhspan(
            min(low_bpm, line_bpm), line_bpm, color=TEAL, alpha=0.08, linewidth=0, label="aerobic"
        )
        heart.axhspan(
            line_bpm, result.max_hr_bpm, color=GOLD, alpha=0.15, linewidth=0, label="anaerobic"
        )
        heart.axhline(result.stop_hr_bpm, color=INK, linestyle="--", linewidth=0.8, label="limit")
        heart.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    heart.set_ylabel("Heart rate (bpm)")
    if has_cadence:
        panels[1].plot(
            minutes,
            np.where(seconds.cadence_spm > _WALKING_SPM, seconds.cadence_spm, np.nan)[shown],
            color=TEAL,
            linewidth=0.8,
            label="measured",
        )
        panels[1].step(
            minutes, seconds.target_spm[shown], color=INK, linewidth=1, where="post", label="target"
        )
        panels[1].set_ylabel("Steps a minute")
        panels[1].legend(loc="lower right")
    for panel in panels:
        panel.margins(x=0)
        for edge_s in (0, end_s - start_s):
            panel.axvline(edge_s / 60, color=GREY, linewidth=0.8)
    panels[-1].set_xlabel(
        "Minutes from the start of exercise; the upright lines are its start and stop"
    )
    return data_url(figure)
