"""A result as a session stores it: one flat JSON object of its columns."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel, create_model

from cpsjt.trial.protocol import Protocol
from cpsjt.trial.result import COLUMNS, Result
from cpsjt.trial.validity import judge_validity

# Defaults let a session open that was stored before a column was added.
_FIELDS: dict[str, Any] = {
    name: (COLUMNS[name].annotation, default) for name, default in Result().as_dict().items()
}
_StoredResult: type[BaseModel] = create_model("Result", **_FIELDS)


def result_to_json(result: Result) -> str:
    return _StoredResult.model_construct(**result.as_dict()).model_dump_json()


def result_from_json(text: str, protocol: Protocol) -> Result:
    """Every column is as it was stored. The test's `protocol` only names why it was not valid."""
    result = Result.from_dict(dict(_StoredResult.model_validate_json(text)))
    judged = judge_validity(result, protocol)
    if result.validity.valid or judged.valid:
        return result
    return replace(result, validity=judged)
