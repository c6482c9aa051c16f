"""A person's test, and which other tests it may be compared with."""

from collections.abc import Iterable
from typing import NamedTuple

from cpsjt.trial.participant import Participant
from cpsjt.trial.records import Source
from cpsjt.trial.result import Flag, Result
from cpsjt.vo2max.measures import Measures

FEATURES = ("male", "bmi", "aerobic_s", "anaerobic_s")
"""Those of the spot-jog paper."""


class Pool(NamedTuple):
    protocol: str | None
    predicted_max_hr: bool
    children: bool
    simulated: bool

    def __str__(self) -> str:
        who = "children" if self.children else "adults"
        if self.simulated:
            who = f"simulated {who}"
        limit = "predicted" if self.predicted_max_hr else "CPET"
        return f"{who} on protocol {self.protocol} with a {limit} max HR"


class Case(NamedTuple):
    participant: Participant
    result: Result

    @property
    def pool(self) -> Pool:
        return Pool(
            self.result.protocol,
            Flag.PREDICTED_MAX_HR in self.result.flags,
            self.participant.is_child,
            self.result.source is Source.SIMULATED,
        )

    @property
    def counts(self) -> bool:
        return self.result.valid and not self.participant.rate_limiting_medication

    @property
    def measures(self) -> Measures:
        values = vars(self.participant) | vars(self.result)
        if self.participant.sex:
            values["male"] = self.participant.sex == "M"
        return Measures({k: float(v) for k, v in values.items() if isinstance(v, int | float)})

    @property
    def features(self) -> list[float] | None:
        measures = self.measures
        try:
            return [measures[name] for name in FEATURES]
        except KeyError:
            return None


def pools(cases: Iterable[Case]) -> dict[Pool, list[Case]]:
    """Each person's latest test that counts, in each pool."""
    latest: dict[Pool, dict[str, Case]] = {}
    for case in sorted(cases, key=lambda case: case.result.started_at or ""):
        if case.counts:
            latest.setdefault(case.pool, {})[case.participant.id] = case
    return {pool: list(people.values()) for pool, people in latest.items()}
