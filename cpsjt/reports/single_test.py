"""The report of one test."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from cpsjt.errors import is_disk_full
from cpsjt.log import CONNECTED, Kind
from cpsjt.reports.concern import CHECK_THEM, concern_about
from cpsjt.reports.curves import curves
from cpsjt.reports.ecg_strips import AROUND_THE_STOP_S, AT_THE_STOP_S, beat_rates, ecg_strips
from cpsjt.reports.hrv import resting_variability
from cpsjt.reports.page import plot_style, write_page
from cpsjt.reports.signal_quality import beat_agreement
from cpsjt.sessions.fault import FAULT_WORDS
from cpsjt.sessions.session import Session
from cpsjt.straps.decoder import Decoder
from cpsjt.trial.analysis import Analysis
from cpsjt.trial.features import aerobic_share
from cpsjt.trial.records import Phase
from cpsjt.trial.result import Result

_SETTLING_S = 20
"""The start of the rest is still recovery from the practice jog."""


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
            pictures["curves"] = curves(analysis)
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
