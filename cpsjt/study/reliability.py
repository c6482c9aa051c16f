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
    """The SD of the changes over √2. Like `mean_change`, it is in the measure's unit."""


def reliability(cases: Sequence[Case]) -> list[Reliability]:
    """The reliability of each measure in each pool where `FEWEST_PAIRS` people have two tests."""
    tests: dict[Pool, dict[str, list[Case]]] = {}
    for case in sorted(cases, key=lambda case: case.result.started_at or ""):
        if case.counts:
            tests.setdefault(case.pool, {}).setdefault(case.participant.id, []).append(case)
    found = []
    for pool, people in tests.items():
        repeats = [(own[0].measures, own[1].measures) for own in people.values() if len(own) >= 2]
        for measure in _MEASURES:
            pairs = [
                (first[measure], second[measure])
                for first, second in repeats
                if measure in first and measure in second
            ]
            if len(pairs) >= FEWEST_PAIRS:
                found.append(_of_pairs(pool, measure, np.array(pairs)))
    return found


def _of_pairs(pool: Pool, measure: str, pairs: Floats) -> Reliability:
    changes = pairs[:, 1] - pairs[:, 0]
    return Reliability(
        pool=pool,
        measure=measure,
        people=len(pairs),
        icc=_icc(pairs),
        mean_change=float(changes.mean()),
        typical_error=float(changes.std(ddof=1) / np.sqrt(2)),
    )


def _icc(pairs: Floats) -> float | None:
    """From the mean squares of a two-way analysis of variance (Shrout and Fleiss)."""
    count = len(pairs)
    between_people = 2 * pairs.mean(axis=1).var(ddof=1)
    between_tests = count * pairs.mean(axis=0).var(ddof=1)
    error = np.diff(pairs).var(ddof=1) / 2
    total = between_people + error + 2 * (between_tests - error) / count
    return float((between_people - error) / total) if total > 0 else None
