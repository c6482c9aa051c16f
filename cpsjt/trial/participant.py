"""Who is tested, whether they may be, and the heart rate at which they are stopped."""

from enum import StrEnum
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from cpsjt.trial.protocol import Limit
from cpsjt.validation import Checked

ADULT_YEARS = 18
MAX_HR_RANGE_BPM = (100, 230)

TimesAWeek = Annotated[float, Field(ge=0, le=40)]


class Participant(Checked):
    """A row of the roster. The bounds refuse slips of unit, not unusual people."""

    id: Annotated[str, Field(min_length=1, max_length=64)]
    sex: Literal["F", "M"] | None = None
    age_years: Annotated[float, Field(ge=5, le=100)] | None = None
    height_cm: Annotated[float, Field(ge=90, le=230)] | None = None
    weight_kg: Annotated[float, Field(ge=12, le=300)] | None = None
    max_hr_bpm: Annotated[float, Field(ge=MAX_HR_RANGE_BPM[0], le=MAX_HR_RANGE_BPM[1])] | None = (
        None
    )
    """Measured in a cardiopulmonary exercise test (CPET)."""
    ceiling_bpm: Annotated[float, Field(ge=80, le=220)] | None = None
    lab_vo2max: Annotated[float, Field(ge=8, le=100)] | None = None
    rate_limiting_medication: bool = False
    # Inputs of the children's equations.
    football_per_week: TimesAWeek | None = None
    basketball_per_week: TimesAWeek | None = None
    track_per_week: TimesAWeek | None = None
    swimming_per_week: TimesAWeek | None = None
    mother_overweight: bool | None = None

    @field_validator("id")
    @classmethod
    def _is_one_line(cls, value: str) -> str:
        if not value.isprintable() or not value.strip():
            raise ValueError("Should be printable text on one line")
        return value.strip()

    @model_validator(mode="after")
    def _has_a_possible_build(self) -> Self:
        if self.bmi is not None and not 10 <= self.bmi <= 75:
            raise ValueError(f"Height and weight give a BMI of {self.bmi:.0f}; check their units")
        return self

    @property
    def bmi(self) -> float | None:
        if self.height_cm is None or self.weight_kg is None:
            return None
        return self.weight_kg / (self.height_cm / 100) ** 2

    @property
    def is_child(self) -> bool:
        return self.age_years is not None and self.age_years < ADULT_YEARS


class HeartLimit(NamedTuple):
    max_hr_bpm: float
    stop_hr_bpm: float
    predicted: bool
    lowered_by_ceiling: bool


def heart_limit(participant: Participant, rules: Limit) -> HeartLimit | None:
    """None for a person with neither a measured max HR nor an age."""
    if participant.max_hr_bpm is not None:
        max_hr_bpm = participant.max_hr_bpm
        stop_hr_bpm = max_hr_bpm - rules.below_max_bpm
    elif participant.age_years is not None:
        max_hr_bpm = 208 - 0.7 * participant.age_years  # Tanaka, Monahan and Seals 2001
        stop_hr_bpm = rules.predicted_share * max_hr_bpm
    else:
        return None
    lowest_bpm = min(stop_hr_bpm, participant.ceiling_bpm or stop_hr_bpm)
    predicted = participant.max_hr_bpm is None
    return HeartLimit(
        round(max_hr_bpm, 1), round(lowest_bpm, 1), predicted, lowest_bpm < stop_hr_bpm
    )


class Consent(StrEnum):
    NONE = "none"
    OWN = "own"
    GUARDIAN = "guardian"


class Risk(StrEnum):
    """What the screening asks about."""

    CONDITION = "condition"
    SYMPTOMS = "symptoms"
    FAMILY = "family"
    UNWELL = "unwell"
    INJURY = "injury"


class Refusal(StrEnum):
    NEEDS_GUARDIAN = "needs_guardian"
    NEEDS_CONSENT = "needs_consent"
    UNANSWERED = "unanswered"
    AT_RISK = "at_risk"


class Screening(Checked):
    consent: Consent
    answers: dict[str, bool]
    """By `Risk`, or by whatever was asked on the day; True is a yes."""

    def refusal(self, participant: Participant) -> Refusal | None:
        """Why this person must not be tested today, if there is a reason."""
        if participant.is_child and self.consent is not Consent.GUARDIAN:
            return Refusal.NEEDS_GUARDIAN
        if self.consent is Consent.NONE:
            return Refusal.NEEDS_CONSENT
        if self.answers.keys() != set(Risk):
            return Refusal.UNANSWERED
        return Refusal.AT_RISK if any(self.answers.values()) else None
