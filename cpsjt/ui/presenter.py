"""The engine's status and a result, put as what people see."""

from pathlib import Path

from cpsjt.reports.concern import CHECK_THEM, concern_about
from cpsjt.sessions.fault import FAULT_WORDS, Fault
from cpsjt.trial.analysis import Analysis
from cpsjt.trial.fusion import RateSource
from cpsjt.trial.per_second import per_second
from cpsjt.trial.records import Phase, RecoveryAlarm, Setup, Source, StopReason
from cpsjt.trial.result import Result
from cpsjt.trial.status import Status
from cpsjt.words import FLAG_WORDS, STOP_WORDS
from game.view import Alert, Summary, View, clock, whole

_SIGNAL_WORDS = {
    RateSource.ECG: "ECG good",
    RateSource.STRAP: "Strap's own rate",
    None: "NO HEART RATE",
}
_ALARMS = {
    RecoveryAlarm.LOST: Alert(
        "No heart rate",
        "Go to them and ask how they feel. If they are well, wet and tighten the strap.",
    ),
    RecoveryAlarm.COLLAPSING: Alert(
        "Heart rate is falling too fast",
        "Go to them: they may faint. Help them lie down, and raise their legs.",
    ),
    RecoveryAlarm.RISING: Alert(
        "Heart rate is rising, not settling",
        "Go to them and keep them seated. Ask about chest pain, dizziness and breathing.",
    ),
}
_NOT_WATCHED = "Nothing is watching their heart rate. Stay with them."


def label_of(source: Source | None, *, replay: bool = False) -> str | None:
    if source is Source.SIMULATED:
        return "SIMULATED REPLAY" if replay else "SIMULATED"
    return "REPLAY" if replay else None


def stopped(status: Status) -> Status:
    """The first moment of a stop, for when the engine cannot go on to a recovery."""
    return status._replace(
        phase=Phase.RECOVERY,
        phase_s=0.0,
        target_spm=None,
        heart_rate_bpm=None,
        rate_source=None,
        stop_reason=status.stop_reason or StopReason.INTERRUPTED,
        ready=False,
        notice=None,
        alarm=None,
    )


def unwatched(status: Status) -> Status:
    """A seated person's status while the engine is silent, which it may not stay."""
    alarm = RecoveryAlarm.LOST if status.phase is Phase.RECOVERY else None
    return status._replace(
        heart_rate_bpm=None, rate_source=None, ready=False, alarm=status.alarm or alarm
    )


def alarm_of(status: Status) -> Alert | None:
    return _ALARMS[status.alarm] if status.alarm and status.phase is Phase.RECOVERY else None


def fault_message(fault: Fault, path: Path) -> str:
    """For the terminal, once the file is finished."""
    stop = f"{FAULT_WORDS[fault.kind]} ({fault.cause}), so the test was stopped."
    if not fault.ended_engine:
        remedy = "Free some space, or use another disk with --study."
        return f"{stop} What was saved is in {path}. {remedy}"
    return (
        f"{stop} Stay with the participant until they have recovered. What was saved is in {path}. "
        "Please report this fault, and keep that file, which shows where it happened."
    )


def signal_words(status: Status) -> str:
    return _SIGNAL_WORDS[status.rate_source] if status.connected else "NO LINK"


def view_of(
    status: Status, setup: Setup, *, replay: bool = False, fault: Fault | None = None
) -> View:
    protocol = setup.protocol
    return View(
        participant=setup.participant.id,
        label=label_of(setup.source, replay=replay),
        time_s=status.time_s,
        phase=status.phase,
        phase_s=status.phase_s,
        remaining_s=status.remaining_s,
        ready=status.ready and not replay,
        notice=status.notice,
        level=status.level,
        level_count=protocol.levels.count,
        exercise_s=status.exercise_s,
        progress=status.exercise_s / protocol.levels.total_s,
        target_spm=status.target_spm,
        cadence_spm=status.cadence_spm,
        judges_pace=status.judges_pace,
        cue=status.cue,
        danger=min(status.deficit_s / protocol.lion.catches_at_s, 1),
        lion_warns=status.deficit_s >= protocol.lion.warns_at_s,
        heart_rate_bpm=status.heart_rate_bpm,
        limit_bpm=status.stop_hr_bpm,
        signal=signal_words(status),
        stop_words=STOP_WORDS[status.stop_reason] if status.stop_reason else None,
        strap=status.strap.name if status.strap else None,
        strap_notice=status.strap.notice if status.strap else None,
        battery_percent=status.battery_percent,
        ecg_times_s=status.ecg.times_s,
        ecg_uv=status.ecg.values_uv,
        beats_s=status.ecg.beats_s,
        warning=_warning(status, fault),
        alarm=alarm_of(status),
    )


def _warning(status: Status, fault: Fault | None) -> str | None:
    sentences = []
    if status.stop_reason is StopReason.RHYTHM:
        sentences.append(CHECK_THEM)
    if fault:
        sentences.append(f"{FAULT_WORDS[fault.kind]}.")
    if fault and fault.ended_engine:
        sentences.append(_NOT_WATCHED)
    return " ".join(sentences) or None


def summary_of(
    analysis: Analysis,
    hint: str = "",
    more_notes: tuple[str, ...] = (),
    *,
    replay: bool = False,
    fault: Fault | None = None,
) -> Summary:
    result, seconds = analysis.result, per_second(analysis)
    start_s, end_s = analysis.exercise_s or (0.0, 0.0)
    shown = seconds.time_s >= start_s
    return Summary(
        participant=result.participant or "",
        label=label_of(result.source, replay=replay),
        headline=STOP_WORDS[result.stop_reason] if result.stop_reason else "",
        figures=_figures(result),
        notes=[*_notes(result), *more_notes],
        time_s=seconds.time_s[shown] - start_s,
        heart_rate_bpm=seconds.hr_bpm[shown],
        exercise_s=end_s - start_s,
        limit_bpm=result.stop_hr_bpm,
        hint=hint,
        warning=_result_warning(result, fault),
    )


def _result_warning(result: Result, fault: Fault | None) -> Alert | None:
    concern = concern_about(result)
    if fault is None:
        return Alert(CHECK_THEM, concern) if concern else None
    headline = f"{FAULT_WORDS[fault.kind]}."
    advice = _NOT_WATCHED if fault.ended_engine else "Free some space before the next test."
    if concern:
        return Alert(f"{CHECK_THEM} {headline} {advice}", concern)
    return Alert(headline, f"{advice} This result is from what was saved.")


def _figures(result: Result) -> list[tuple[str, str]]:
    def duration(seconds: float | None) -> str:
        return "–" if seconds is None else clock(round(seconds))

    about = "~" if result.extension_s else ""
    figures = [
        ("Level", whole(result.level)),
        ("Endured", about + duration(result.endured_s)),
        ("Aerobic", duration(result.aerobic_s)),
        ("Anaerobic", duration(result.anaerobic_s)),
        ("Peak heart rate", whole(result.peak_hr_bpm)),
        ("Recovery in 60 s", whole(result.hrr_60_bpm)),
    ]
    if result.vo2max is not None:
        interval = (
            f"{result.vo2max:.0f}  ({whole(result.vo2max_low)} to {whole(result.vo2max_high)})"
        )
        figures.append((f"VO2max, 90% interval: {result.vo2max_basis}", interval))
    return figures


def _notes(result: Result) -> list[str]:
    notes = [("" if result.valid else "Not a valid test, so no estimate. ") + (result.note or "")]
    if result.extension_s:
        notes.append(
            f"The durations include an approximate extension of {result.extension_s:.0f} s."
        )
    flagged = [f"{FLAG_WORDS[flag]}." for flag in result.flags if FLAG_WORDS[flag] not in notes[0]]
    return list(filter(None, [*notes, " ".join(flagged)]))
