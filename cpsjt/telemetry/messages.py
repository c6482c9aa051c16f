"""What stations say. docs/telemetry.md lists the topics and fields."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from cpsjt.trial.column_marks import Mark
from cpsjt.trial.result import PRIVATE_FLAGS, Result, columns_without

Word = Annotated[str, Field(max_length=64, pattern=r"^[^\x00-\x1f\x7f-\x9f]*$")]
Mode = Literal["live", "simulated", "replay"]

RESULT_FIELDS = columns_without(Mark.PRIVATE)


class Message(BaseModel):
    """Unknown fields are ignored, so that a version can gain some."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
    version: Literal[1] = 1
    sent_at: float
    """Unix time on the station's clock."""


class Presence(Message):
    online: bool


class State(Message):
    mode: Mode | None = None
    participant: Word | None = None
    phase: Word = "idle"
    phase_s: float | None = None
    level: int | None = None
    heart_rate_bpm: float | None = None
    stop_hr_bpm: float | None = None
    cadence_spm: float | None = None
    target_spm: float | None = None
    signal: Literal["ecg", "strap", "none"] | None = None
    stop_reason: Word | None = None
    alarm: Word | None = None
    fault: Word | None = None


class Outcome(Message):
    mode: Mode
    test_id: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
    result: dict[str, Annotated[str, Field(max_length=300)] | bool | int | float | None]


def published_result(result: Result) -> dict[str, object]:
    """What `Outcome.result` holds: the columns and flags that may leave the station."""
    values = result.as_dict()
    values["flags"] = " ".join(flag for flag in result.flags if flag not in PRIVATE_FLAGS)
    return {name: values[name] for name in RESULT_FIELDS}
