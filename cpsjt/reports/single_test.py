"""The report of one test."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from cpsjt.errors import is_disk_full
from cpsjt.log import CONNECTED, Kind
from cpsjt.reports.concern import CHECK_THEM, concern_about
from cpsjt.reports.ecg_strips import AROUND_THE_STOP_S, AT_THE_STOP_S, beat_rates, ecg_strips
from cpsjt.reports.page import GOLD, GREY, INK, RED, TEAL, data_url, plot_style, write_page
from cpsjt.reports.signal_quality import beat_agreement, resting_variability
from cpsjt.sessions.fault import FAULT_WORDS
from cpsjt.sessions.session import Session
from cpsjt.straps.decoder import Decoder
from cpsjt.trial.analysis import Analysis
from cpsjt.trial.features import aerobic_share
from cpsjt.trial.per_second import per_second
from cpsjt.trial.records import Phase
from cpsjt.trial.result import Result

_BEFORE_S = 60
_SETTLING_S = 20
"""The start of the rest is still recovery from the practice jog."""
_WALKING_SPM = 60
"""Less is a first step after standing, which would flatten the plot."""


def write_test_report(
    path: Path, analysis: Analysis, earlier: Sequence[Result], session: Session | None
) -> Path:
    result, ecg = analysis.result, analysis.signals.ecg
    changes = session.phase_changes if session else []
    rest_s = next(
        ((a + _SETTLING_S, b) for (a, phase), (b, _) in pairwise(changes) if phase is Phase.REST),
        None,
    )
    concern = concern_about(result)
    fault = session.fault if session else None
    pictures: dict[str, str | None] = dict.fromkeys(("curves", "strip", "strips", "beat_rates"))
    with plot_style():
        if analysis.exercise_s and result.endured_s:
            pictures["curves"] = _curves(analysis)
        if concern:
            pictures["strips"] = ecg_strips(analysis, AROUND_THE_STOP_S)
            pictures["beat_rates"] = beat_rates(analysis)
        elif analysis.exercise_s:
            pictures["strip"] = ecg_strips(analysis, AT_THE_STOP_S)
    values = {
        "result": result,
        "simulated": result.source == "simulated",
        "check_them": CHECK_THEM,
        "concern": concern,
        "has_ecg": ecg is not None,
        "fault": fault and f"{FAULT_WORDS[fault.kind]} ({fault.cause}).",
        "observed": _observed(analysis),
        "link": _link(session) if session else None,
        "agreement": beat_agreement(ecg, analysis.curve.beats_s) if ecg else None,
        "variability": resting_variability(analysis.curve, *rest_s) if rest_s else None,
        "earlier": earlier,
    }
    try:
        return write_page(path, "test.html", **values, **pictures, no_room=False)
    except OSError as error:
        if not is_disk_full(error):
            raise
    # The pictures are nearly all of its size.
    return write_page(path, "test.html", **values, **dict.fromkeys(pictures), no_room=True)


def _observed(analysis: Analysis) -> dict[str, float | None]:
    """The durations without the extension."""
    result = analysis.result
    added_s, added_aerobic_s = result.extension_s or 0, 0.0
    if added_s and result.max_hr_bpm and result.stop_hr_bpm and result.peak_hr_bpm:
        line_bpm = analysis.protocol.zones.anaerobic_share * result.max_hr_bpm
        added_aerobic_s = added_s * aerobic_share(result.peak_hr_bpm, line_bpm, result.stop_hr_bpm)
    added = {
        "aerobic_s": added_aerobic_s,
        "anaerobic_s": added_s - added_aerobic_s,
        "endured_s": added_s,
    }
    return {
        name: total and total - added[name] for name in added for total in [getattr(result, name)]
    }


def _link(session: Session) -> dict[str, object] | None:
    decoder, failures = Decoder(), 0
    for entry in session.entries(ticks=False):
        try:
            decoder.decode(entry)
        except Exception:
            if session.fault is None:
                raise
            return None  # The data that ended the test must not end its report.
        failures += entry.kind == Kind.LINK and entry.name != CONNECTED
    return {"strap": decoder.strap, "failures": failures, "bad_packets": decoder.bad_packets}


def _curves(analysis: Analysis) -> str:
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
