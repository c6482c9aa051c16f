"""The outcome of one test, and whether it is valid."""

from dataclasses import dataclass
from enum import StrEnum

from cpsjt.trial.protocol import Validity
from cpsjt.trial.records import STOP_WORDS, Source, StopReason


class Flag(StrEnum):
    PREDICTED_MAX_HR = "predicted_max_hr"
    NO_MAX_HR = "no_max_hr"
    CEILING = "ceiling"
    MEDICATION = "medication"
    NOT_STARTED = "not_started"
    INCOMPLETE = "incomplete"
    LONG_GAP = "long_gap"
    LOWER_BOUND = "lower_bound"
    SUBMAXIMAL = "submaximal"
    LIMIT_UNCONFIRMED = "limit_unconfirmed"
    IRREGULAR_RHYTHM = "irregular_rhythm"
    PACE_UNVERIFIED = "pace_unverified"
    OFF_PROTOCOL = "off_protocol"
    WRONG_LENGTH = "wrong_length"
    RECOVERY_INCOMPLETE = "recovery_incomplete"
    RECOMPUTED = "recomputed"
    EXTRAPOLATED = "extrapolated"
    UNVALIDATED = "unvalidated"


FLAG_WORDS = {
    Flag.PREDICTED_MAX_HR: "Max heart rate was predicted from age, so the zones are nominal",
    Flag.NO_MAX_HR: "No max heart rate was given, so there are no zones; pass --max-hr",
    Flag.CEILING: "A clinician's ceiling lowered the limit",
    Flag.MEDICATION: "Rate-limiting medication changes how the heart answers exercise",
    Flag.NOT_STARTED: "The exercise never began",
    Flag.INCOMPLETE: "The limit was not reached; check the max HR, or give another stop reason",
    Flag.LONG_GAP: "A long gap in the heart rate is left out of all three durations",
    Flag.LOWER_BOUND: "Every level was completed, so fitness may be higher than this shows",
    Flag.SUBMAXIMAL: "The heart rate ended too far below the limit to extend the duration",
    Flag.LIMIT_UNCONFIRMED: "A sudden jump or a false reading stopped the test; check the ECG",
    Flag.IRREGULAR_RHYTHM: "The beats were very uneven; check the person, the strap and the ECG",
    Flag.PACE_UNVERIFIED: "The strap sent too little acceleration, or none, to measure the pace",
    Flag.OFF_PROTOCOL: "Too much of the exercise was faster or slower than the beat",
    Flag.WRONG_LENGTH: "The exercise's length does not fit the protocol; check its start and end",
    Flag.RECOVERY_INCOMPLETE: "The recording ended before the recovery did",
    Flag.RECOMPUTED: "This version's features differ from those stored with the test",
    Flag.EXTRAPOLATED: "The estimate's inputs lie outside the data behind it",
    Flag.UNVALIDATED: "The children's equation has not been checked against measured VO2max",
}
ESTIMATE_FLAGS = (Flag.EXTRAPOLATED, Flag.UNVALIDATED)
_INVALIDATING = (
    Flag.NOT_STARTED,
    Flag.NO_MAX_HR,
    Flag.INCOMPLETE,
    Flag.LONG_GAP,
    Flag.SUBMAXIMAL,
    Flag.LIMIT_UNCONFIRMED,
    Flag.IRREGULAR_RHYTHM,
    Flag.CEILING,
    Flag.PACE_UNVERIFIED,
    Flag.OFF_PROTOCOL,
    Flag.WRONG_LENGTH,
)
_VALID_STOPS = (StopReason.HEART_RATE, StopReason.PACE, StopReason.COMPLETED)


@dataclass(frozen=True, kw_only=True)
class Result:
    """One row of `cpsjt features`; docs/data.md defines each field. None is unknown."""

    participant: str | None = None
    source: Source | None = None
    stop_reason: StopReason | None = None
    level: int | None = None
    max_hr_bpm: float | None = None
    stop_hr_bpm: float | None = None
    peak_hr_bpm: float | None = None
    aerobic_s: float | None = None
    anaerobic_s: float | None = None
    endured_s: float | None = None
    extension_s: float | None = None
    hrr_30_bpm: float | None = None
    hrr_60_bpm: float | None = None
    hrr_120_bpm: float | None = None
    coverage: float | None = None
    flags: tuple[Flag, ...] = ()
    vo2max: float | None = None
    vo2max_low: float | None = None
    vo2max_high: float | None = None
    vo2max_basis: str | None = None
    vo2max_percentile: int | None = None
    valid: bool = False
    note: str | None = None
    """Why the test is not valid or has no estimate; otherwise what the estimate rests on."""
    protocol: str | None = None
    started_at: str | None = None
    exertion: int | None = None
    stop_note: str | None = None
    file: str | None = None
    error: str | None = None


def why_invalid(result: Result, rules: Validity) -> str | None:
    for flag in _INVALIDATING:
        if flag in result.flags:
            return f"{FLAG_WORDS[flag]}."
    if result.stop_reason and result.stop_reason not in _VALID_STOPS:
        return f"The test ended early: {STOP_WORDS[result.stop_reason].lower()}."
    if result.stop_reason is StopReason.HEART_RATE and not result.endured_s:
        return "The heart rate was at the limit from the start. Check the max HR and --start-s."
    if (result.endured_s or 0) - (result.extension_s or 0) < rules.shortest_s:
        return f"The exercise lasted under {rules.shortest_s:g} s."
    if (result.coverage or 0) < rules.least_coverage:
        return f"The heart rate was measured for under {rules.least_coverage:.0%} of the exercise."
    if result.protocol is None:
        return "The recording is not declared to follow a protocol; pass --protocol if it did."
    return None
