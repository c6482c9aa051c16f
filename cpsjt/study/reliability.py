"""Test–retest reliability, from the first two valid tests of people who repeated."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.vo2max.cases import Case, Pool

FEWEST_PAIRS = 3
_MEASURES = ("endured_s", "aerobic_s", "anaerobic_s", "hrr_60_bpm")


class Reliability(NamedTuple):
    pool: Pool
    measure: str
    people: int
    icc: float | None
    """ICC(2,1): two-way random effects, absolute agreement, one test."""
    mean_change: float
    typical_error: float


def reliability(cases: Sequence[Case]) -> list[Reliability]:
    tests: dict[Pool, dict[str, list[Case]]] = {}
    for case in sorted(cases, key=lambda case: case.result.started_at or ""):
        if case.counts:
            tests.setdefault(case.pool, {}).setdefault(case.participant.id, []).append(case)
    found = []
    for pool, people in tests.items():
        for measure in _MEASURES:
            rows = [
                [getattr(c.result, measure) for c in own[:2]] for own in people.values() if own[1:]
            ]
            pairs = np.array([row for row in rows if None not in row], dtype=np.float64)
            if len(pairs) >= FEWEST_PAIRS:
                change = pairs[:, 1] - pairs[:, 0]
                typical_error = float(change.std(ddof=1) / np.sqrt(2))
                found.append(
                    Reliability(
                        pool, measure, len(pairs), _icc(pairs), float(change.mean()), typical_error
                    )
                )
    return found


def _icc(pairs: Floats) -> float | None:
    count = len(pairs)
    between_people = 2 * pairs.mean(axis=1).var(ddof=1)
    between_tests = count * pairs.mean(axis=0).var(ddof=1)
    error = np.diff(pairs).var(ddof=1) / 2
    total = between_people + error + 2 * (between_tests - error) / count
    return float((between_people - error) / total) if total > 0 else None
