"""How near the limit tests really stop, through firmware, bleak, codecs, detectors and engine."""

import random
from collections.abc import Iterator
from pathlib import Path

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

TESTS, JUMPS, ECTOPIC = 500, 60, 60
STEADY_LEVELS = "[levels]\ncount = 24\nlength_s = 70\ncadence_step_spm = 2\n"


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


def judge(folder: Path, levels: str, **rig_settings: object) -> tuple[str, float, float]:
    """The stop reason, the true rate's distance from the limit, and the error in aerobic time."""
    rig, analysis = simulate(folder, brisk(levels), **rig_settings)
    result, (start_s, end_s) = analysis.result, analysis.exercise_s or (0, 0)
    beats_s = np.array(rig.athlete.sinus_s)
    aerobic_s = (
        true_bpm(beats_s, np.arange(start_s, end_s, 0.1)) < 0.8 * result.max_hr_bpm
    ).sum() / 10
    return (
        result.stop_reason,
        true_bpm(beats_s, end_s) - result.stop_hr_bpm,
        (result.aerobic_s or 0) - aerobic_s,
    )


def rise(folder: Path, seed: int) -> tuple[str, float, float]:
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
    before_bpm, after_bpm = (
        rng.uniform(75, limit_bpm - 30),
        min(limit_bpm + rng.choice([10, 10, 25, 60]), 228),
    )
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
    return judge(folder, "[levels]\ncount = 8\n", recorded_beats_s=beats_s, **settings)[0]


def real_ramp(folder: Path, number: int, beats_s: np.ndarray) -> tuple[str, float, float]:
    max_hr_bpm = round((60 * 30 / (beats_s[30:] - beats_s[:-30])).max())
    person = physique(number, max_hr_bpm=max_hr_bpm, stamina_s=1e9)
    return judge(
        folder,
        STEADY_LEVELS,
        seed=number,
        physique=person,
        recorded_beats_s=beats_s + EXERCISE_FROM_S,
    )


def run(folder: Path) -> Iterator[Figure]:
    parallel = Parallel(-1)
    outcomes = parallel(delayed(rise)(folder, seed) for seed in range(TESTS))
    ramps = {}
    if (table := SHARED / "recordings/ramps/test_measure.csv").exists():
        rows = pl.read_csv(table, infer_schema_length=None, null_values=["", "NA"]).drop_nulls("RR")
        people = {
            number: part["time"].to_numpy()
            for (number,), part in rows.group_by("ID", maintain_order=True)
        }
        ramps = dict(
            zip(
                people,
                parallel(delayed(real_ramp)(folder, *each) for each in people.items()),
                strict=True,
            )
        )

    for name, group in {"simulated tests": outcomes, "real ramps": list(ramps.values())}.items():
        errors_bpm = np.array([error for reason, error, _ in group if reason == "heart_rate"])
        if not len(errors_bpm):
            continue
        within = (np.abs(errors_bpm) <= 2).sum()
        total = len(group) if group is outcomes else len(errors_bpm)
        yield Figure(
            f"Stopped within 2 bpm of the limit, {name}",
            f"{within} of {total}",
            "99%",
            within >= 0.99 * total,
        )
        extremes = f"{errors_bpm.min():+.1f} to {errors_bpm.max():+.1f} bpm"
        yield Figure(
            f"True rate less the limit, {name}", extremes, "within 5", np.abs(errors_bpm).max() <= 5
        )
        zone_s = np.median([abs(error) for reason, _, error in group if reason == "heart_rate"])
        yield Figure(
            f"Median error in zone durations, {name}", f"{zone_s:.1f} s", "5 s", zone_s <= 5
        )
    others = [reason for reason, _, _ in outcomes if reason != "heart_rate"]
    yield Figure("Simulated tests that ended otherwise", ", ".join(others) or "none")
    if ramps:
        lost = [number for number, (reason, _, _) in ramps.items() if reason != "heart_rate"]
        met = lost == [8, 11, 16] and all(ramps[number][0] == "signal_lost" for number in lost)
        yield Figure(
            "Ramps with holes that ended as `signal_lost`",
            ", ".join(map(str, lost)),
            "8, 11, 16",
            met,
        )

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
