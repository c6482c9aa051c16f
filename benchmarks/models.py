"""Validation speed beside plain scikit-learn, the presets' running time, and honest intervals."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from benchmarks.measuring import Figure, cpsjt, fastest_s
from cpsjt.regression.cross_validation import cross_validate
from cpsjt.regression.dataset import Dataset
from cpsjt.regression.folds import scheme_splits
from cpsjt.regression.presets import Scheme
from cpsjt.study.folder import Study
from cpsjt.vo2max.calibration import ModelFile, calibrate
from cpsjt.vo2max.estimate import Estimator
from tests.support.tables import people_table

SIMULATED_PEOPLE, STUDIES, STUDY_SIZE = 300, 30, 44


def made_up(rows: int, columns: int) -> Dataset:
    rng = np.random.default_rng(rows)
    x = rng.normal(size=(rows, columns))
    y = x @ np.geomspace(1, 0.01, columns) + rng.normal(size=rows)
    return Dataset(x, y, tuple(map(str, range(columns))), np.arange(rows))


def squared_error(x: np.ndarray, y: np.ndarray) -> float:
    return np.sum((LinearRegression().fit(x, y).predict(x) - y) ** 2)


def plain_forward(data: Dataset) -> np.ndarray:
    """The same F tests in the same folds, refitting scikit-learn for every candidate."""
    predicted = np.empty(len(data.y))
    for train, test in scheme_splits(data, Scheme.KFOLD, 0):
        x = data.x[train]
        y = data.y[train]
        kept = []
        residual = np.sum((y - y.mean()) ** 2)
        while rest := [column for column in range(x.shape[1]) if column not in kept]:
            residuals = {column: squared_error(x[:, [*kept, column]], y) for column in rest}
            best = min(residuals, key=residuals.get)
            freedom = len(y) - len(kept) - 2
            f_statistic = (residual - residuals[best]) * freedom / residuals[best]
            if stats.f.sf(f_statistic, 1, freedom) >= 0.05:
                break
            kept.append(best)
            residual = residuals[best]
        predicted[test] = LinearRegression().fit(x[:, kept], y).predict(data.x[test][:, kept])
    return predicted


def race(
    measure: str, goal: int, ours: Callable[[], np.ndarray], theirs: Callable[[], np.ndarray]
) -> Figure:
    our_s = fastest_s(ours)
    their_s = fastest_s(theirs, 3)
    same = np.allclose(ours(), theirs(), 0, 1e-8)
    result = f"{1000 * our_s:.1f} ms; scikit-learn {1000 * their_s:.0f} ms ({their_s / our_s:.0f}×)"
    return Figure(measure, result, f"{goal}×, equal to 1e-8", same and their_s >= goal * our_s)


def speeds(data: Dataset) -> Iterator[Figure]:
    size = "{} × {}".format(*data.x.shape)
    yield race(
        f"Linear leave-one-out, {size}",
        20,
        lambda: cross_validate("linear", data, Scheme.LOO, 0).predicted,
        lambda: cross_val_predict(LinearRegression(), data.x, data.y, cv=LeaveOneOut()),
    )
    yield race(
        f"Forward selection inside 5 folds, {size}",
        5,
        lambda: cross_validate("forward", data, Scheme.KFOLD, 0).predicted,
        lambda: plain_forward(data),
    )


def coverage(folder: Path) -> Iterator[Figure]:
    """Studies are drawn from one simulated population; the rest of it are the new people."""
    usage = cpsjt("simulate", "--participants", SIMULATED_PEOPLE, cwd=folder)
    yield Figure(f"`simulate --participants {SIMULATED_PEOPLE}`", f"{usage.wall_s:.0f} s")
    cases = [case for case in Study(folder / "study").cases() if case.counts]
    covered = []
    for seed in range(STUDIES):
        random.Random(seed).shuffle(cases)
        estimator = Estimator([], ModelFile(calibrations=(calibrate(cases[:STUDY_SIZE]),)))
        for case in cases[STUDY_SIZE:]:
            result = estimator.estimate(case)
            if result.vo2max_basis == "fitted":
                covered.append(
                    result.vo2max_low <= case.participant.lab_vo2max <= result.vo2max_high
                )
    measure = (
        f"New people inside the `fitted` 90% interval, {STUDIES} simulated studies of {STUDY_SIZE}"
    )
    result = f"{np.mean(covered):.1%} of {len(covered)}"
    yield Figure(measure, result, "87–94%", 0.87 <= np.mean(covered) <= 0.94)


def run(folder: Path) -> Iterator[Figure]:
    yield from speeds(made_up(44, 4))
    yield from speeds(made_up(1000, 20))
    for preset, table, goal_s in (
        ("002", people_table(44), 25),
        ("001", people_table(120, noise_columns=6), None),
        ("000", people_table(5000, noise_columns=8, children=True), 300),
    ):
        table.write_csv(folder / "t.csv")
        wall_s = cpsjt(
            "compare", "t.csv", "--target", "vo2max", "--preset", preset, cwd=folder
        ).wall_s
        measure = f"`compare --preset {preset}`, {table.height} made-up people"
        yield Figure(
            measure, f"{wall_s:.1f} s", f"{goal_s} s" if goal_s else "", wall_s < (goal_s or np.inf)
        )
    yield from coverage(folder)
