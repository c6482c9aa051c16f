"""The report of a study."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev

from cpsjt.reports.page import write_page
from cpsjt.study.reliability import FEWEST_PAIRS, reliability
from cpsjt.vo2max.cases import Case, pools

_SUMMARISED = {
    "age_years": "Age (years)",
    "bmi": "BMI",
    "level": "Level",
    "endured_s": "Endured (s)",
    "aerobic_s": "Aerobic (s)",
    "anaerobic_s": "Anaerobic (s)",
    "hrr_60_bpm": "Recovery in 60 s (bpm)",
    "vo2max": "Estimated VO2max",
    "lab_vo2max": "Laboratory VO2max",
}


def write_study_report(
    path: Path, name: str, cases: Sequence[Case], unreadable: Sequence[str]
) -> Path:
    cohorts = {}
    for pool, members in pools(cases).items():
        groups = {"All": members}
        groups |= {
            word: [c for c in members if c.participant.sex == word[0]]
            for word in ("Female", "Male")
        }
        cohorts[str(pool)] = {
            "groups": {word: len(group) for word, group in groups.items()},
            "rows": {
                title: [_summary(group, key) for group in groups.values()]
                for key, title in _SUMMARISED.items()
            },
        }
    return write_page(
        path,
        "study.html",
        name=name,
        results=[case.result for case in cases],
        simulated=any(case.pool.simulated for case in cases),
        cohorts=cohorts,
        flags=Counter(flag for case in cases for flag in case.result.flags).most_common(),
        reliability=reliability(cases),
        fewest_pairs=FEWEST_PAIRS,
        unreadable=unreadable,
    )


def _summary(cases: Sequence[Case], key: str) -> str:
    known = [case.participant.bmi if key == "bmi" else case.measures.get(key) for case in cases]
    values = [value for value in known if value is not None]
    if not values:
        return "–"
    spread = f" ± {stdev(values):.1f}" if len(values) > 1 else ""
    return f"{mean(values):.1f}{spread}" + f" (n = {len(values)})" * (len(values) < len(cases))
