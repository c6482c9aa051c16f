"""The base of all checked records, and their errors in plain words."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Checked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def problems(error: ValidationError) -> list[tuple[str, str]]:
    """Each fault as (field, what is wrong with it)."""
    return [
        (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, "))
        for fault in error.errors()
    ]
