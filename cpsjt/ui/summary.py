"""A finished test, put as what people see."""

from cpsjt.reports.concern import CHECK_THEM, concern_about
from cpsjt.sessions.fault import FAULT_WORDS, Fault
from cpsjt.trial.analysis import Analysis
from cpsjt.trial.per_second import per_second
from cpsjt.trial.records import STOP_WORDS
from cpsjt.trial.result import FLAG_WORDS, Result
from cpsjt.ui.presenter import NOT_WATCHED, label_of
from game.view import Alert, Summary, clock, whole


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
    advice = NOT_WATCHED if fault.ended_engine else "Free some space before the next test."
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
