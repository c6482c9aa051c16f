"""How near the limit tests really stop, through firmware, bleak, codecs, detectors and engine."""

import random
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from joblib import Parallel, delayed

from benchmarks.measuring import Figure
from firmware_sim.faults import Faults
from tests.support.simulated import (
    EXERCISE_FROM_S,
    SHARED,
    beats_at,
    brisk,
    physique,
    simulate,
    true_bpm,
)

BENCH = SHARED / "score_stops.py"
TESTS, JUMPS, ECTOPIC = 500, 100, 150
STEADY_LEVELS = "[levels]\ncount = 24\nlength_s = 70\ncadence_step_spm = 2\n"


class Judged(NamedTuple):
    reason: str
    error_bpm: float
    """The true rate at the stop, less the limit."""
    zone_error_s: float


def conditions(seed: int, max_hr_bpm: float, **changes: float) -> dict[str, object]:
    rng = random.Random(seed)
    body = {
        "ecg_noise": rng.uniform(0.03, 0.25),
        "footfall_artefact": rng.uniform(0, 1),
        "ectopic_share": rng.choice([0, 0, 0.02, 0.1, 1]),
    }
    faults = Faults(
        lost_share=rng.choice([0, 0.02, 0.05]),
        sample_rate_error=rng.uniform(-0.02, 0.02),
        clock_error_ppm=rng.uniform(-50, 50),
    )
    person = physique(seed, max_hr_bpm=max_hr_bpm, stamina_s=1e9, **body | changes)
    return {"seed": seed, "physique": person, "faults": faults}


def judge(folder: Path, levels: str, **rig_settings: object) -> Judged:
    rig, analysis = simulate(folder, brisk(levels), **rig_settings)
    result, (start_s, end_s) = analysis.result, analysis.exercise_s or (0, 0)
    beats_s = np.array(rig.athlete.sinus_s)
    aerobic_s = (
        true_bpm(beats_s, np.arange(start_s, end_s, 0.1)) < 0.8 * result.max_hr_bpm
    ).sum() / 10
    return Judged(
        result.stop_reason,
        true_bpm(beats_s, end_s) - result.stop_hr_bpm,
        (result.aerobic_s or 0) - aerobic_s,
    )


def rise(folder: Path, seed: int) -> Judged:
    """Odd seeds follow the athlete's own kinetics; even ones rise by 5 to 30 bpm a minute."""
    rng = random.Random(-seed)
    max_hr_bpm = rng.randint(150, 215)
    if seed % 2:
        return judge(
            folder, "", **conditions(seed, max_hr_bpm, vo2max=rng.uniform(30, 48), oxygen_cost=1)
        )
    slope = rng.uniform(5, 30) / 60
    first_bpm = max(max_hr_bpm - 10 - max(slope * 300, 45), 70)
    beats_s = beats_at(lambda t: min(first_bpm + slope * max(t - 25, 0), 235), 720, seed, 0.005)
    return judge(folder, "", recorded_beats_s=beats_s, **conditions(seed, max_hr_bpm))


def jump(folder: Path, seed: int) -> float:
    rng = random.Random(-seed)
    limit_bpm, at_s = rng.randint(140, 205), rng.uniform(40, 50)
    before_bpm = rng.uniform(75, limit_bpm - 30)
    after_bpm = min(limit_bpm + rng.choice([10, 10, 25, 60]), 228)
    beats_s = beats_at(lambda t: before_bpm if t < at_s else after_bpm, 90, seed, 0.005)
    settings = conditions(seed, limit_bpm + 10, ectopic_share=0) | {"faults": Faults()}
    _, analysis = simulate(folder, recorded_beats_s=beats_s, **settings)
    return analysis.exercise_s[1] - beats_s[beats_s >= at_s][0]


def ectopy(folder: Path, seed: int) -> str:
    rng = random.Random(-seed)
    limit_bpm = rng.randint(140, 205)
    beats_s = beats_at(
        lambda t: np.interp(t, [25, 85], [limit_bpm - 33, limit_bpm - 3]), 300, seed, 0.005
    )
    settings = conditions(seed, limit_bpm + 10, ectopic_share=rng.choice([0.1, 0.3, 1]))
    return judge(folder, "[levels]\ncount = 8\n", recorded_beats_s=beats_s, **settings).reason


def real_ramp(folder: Path, number: int, beats_s: np.ndarray) -> Judged:
    """Max HR is the ramp's highest 30-beat mean."""
    max_hr_bpm = round((60 * 30 / (beats_s[30:] - beats_s[:-30])).max())
    person = physique(number, max_hr_bpm=max_hr_bpm, stamina_s=1e9)
    beats_s = beats_s + EXERCISE_FROM_S
    # A hole in these data is the recorder's, not the heart's, so it is played as a lost link.
    holes = np.flatnonzero((np.diff(beats_s) > 3) & (beats_s[:-1] > EXERCISE_FROM_S))
    away_s = (beats_s[holes[0]], beats_s[holes[0] + 1]) if len(holes) else None
    following = {"physique": person, "recorded_beats_s": beats_s}
    return judge(
        folder, STEADY_LEVELS, seed=number, faults=Faults(out_of_range_s=away_s), **following
    )


def accuracy(name: str, tests: list[Judged]) -> Iterator[Figure]:
    errors_bpm = np.array([test.error_bpm for test in tests if test.reason == "heart_rate"])
    within = (np.abs(errors_bpm) <= 2).sum()
    met = within >= 0.99 * len(tests)
    yield Figure(f"{name}: stopped within 2 bpm", f"{within} of {len(tests)}", "99%", met)
    extremes = f"{errors_bpm.min():+.1f} to {errors_bpm.max():+.1f} bpm"
    met = max(abs(errors_bpm)) <= 5
    yield Figure(f"{name}: true rate less the limit", extremes, "within 5", met)
    zone_s = np.median([abs(test.zone_error_s) for test in tests])
    yield Figure(f"{name}: median error in zone durations", f"{zone_s:.1f} s", "5 s", zone_s <= 5)


def real_ramps(folder: Path) -> Iterator[Figure]:
    table = SHARED / "recordings/ramps/test_measure.csv"
    if not table.exists():
        yield Figure("Real ramps", "not run: needs ../shared")
        return
    rows = pl.read_csv(table, infer_schema_length=None, null_values=["", "NA"]).drop_nulls("RR")
    beats_s = {number: part["time"].to_numpy() for (number,), part in rows.group_by("ID")}
    numbers = sorted(beats_s)
    tests = Parallel(-1)(delayed(real_ramp)(folder, n, beats_s[n]) for n in numbers)
    lost = [n for n, test in zip(numbers, tests, strict=True) if test.reason == "signal_lost"]
    yield from accuracy("Real ramps", [test for test in tests if test.reason != "signal_lost"])
    yield Figure("Ramps that ended as `signal_lost`", str(lost), "[11, 16]", lost == [11, 16])
    for_rhythm = sum(test.reason == "rhythm" for test in tests)
    yield Figure("Ramps that ended as `rhythm`", str(for_rhythm), "none", not for_rhythm)


def bench_strap() -> Iterator[Figure]:
    if not BENCH.exists():
        yield Figure("The bench strap", "not run: needs ../shared")
        return
    *cases, total = bench("--seeds", "20").splitlines()
    faults = [fault for line in cases for fault in re.findall(r"\d+: '(.*?)'", line)]
    lost = sum(fault.startswith("lost") for fault in faults)
    count = int(total.split()[2])
    wrong = len(faults) - lost
    yield Figure(
        "Bench: unsafe, late, or valid but wrong", f"{wrong} of {count}", "none", not wrong
    )
    yield Figure("Bench: lost to a needless stop", f"{lost} of {count}", "2%", lost <= 0.02 * count)
    wrong_runs, _, runs, *_ = bench("--runs").splitlines()[-1].split()
    measure = "Real runners not taken to a valid result at the limit"
    yield Figure(measure, f"{wrong_runs} of {runs}", "none", wrong_runs == "0")


def bench(*options: str) -> str:
    return subprocess.run([sys.executable, BENCH, *options], capture_output=True, text=True).stdout


def run(folder: Path) -> Iterator[Figure]:
    parallel = Parallel(-1)
    yield from bench_strap()
    yield from accuracy("Simulated", parallel(delayed(rise)(folder, seed) for seed in range(TESTS)))
    yield from real_ramps(folder)

    delays_s = np.array(parallel(delayed(jump)(folder, seed) for seed in range(JUMPS)))
    result = f"median {np.median(delays_s):.1f} s, longest {delays_s.max():.1f} s"
    yield Figure(
        f"Stop after a jump past the limit, {JUMPS} tests",
        result,
        "4 s",
        delays_s.min() > 0 and delays_s.max() <= 4,
    )
    reasons = parallel(delayed(ectopy)(folder, seed) for seed in range(ECTOPIC))
    stopped = [reason for reason in reasons if reason != "completed"]
    result = f"{len(stopped)} of {ECTOPIC} {' '.join(stopped)}".strip()
    yield Figure(
        "Stopped by ectopy or bigeminy, 3 bpm under the limit", result, "none", not stopped
    )
