"""Fit the beat detector's weights, and write them to cpsjt/signals/qrs/weights.json.

    uv run --group tools python -m tools.fit_detector [--corpus DIR] [--generations N]

CMA-ES lowers the detector's errors twice. The first fit leaves a third of the recordings out and is
scored on them, which shows what to expect on new ones. The second uses them all, and is kept. One
seed gives one result on one machine. Afterwards run the tests, and the `signals` and `stop`
benchmarks.
"""

import argparse
import json
import math
from importlib.resources import files
from pathlib import Path

import cma
import numpy as np

from cpsjt.signals.qrs.weights import Weights
from tests.support.simulated import SHARED
from tools.detector_cases import Case, errors_per_1000, recorded_cases, simulated_cases

SEED = 1
START = Weights(
    least_energy_share=0.1,
    noise_floor=0.005,
    hopeless_evidence=-3,
    usual_bias=2,
    usual_snr=1.5,
    usual_shape=2,
    usual_height=2,
    height_variance=0.03,
    height_variance_per_noise=1.5,
    too_tall_share=0.5,
    other_bias=-3,
    other_snr=2.5,
    other_smallness=6,
    other_full_size=0.6,
    other_wide_band=0.3,
    other_when_common=1,
    other_when_unsure=1,
    learn_usual=0.15,
    learn_other=0.01,
    learn_when_unsure=0.1,
    full_evidence=9,
    regularity=200,
    new_rhythm_cost=1.5,
    irregular_cost=2.5,
    irregular_slope=2,
    restart_cost=8,
    overdue_from=1.2,
    overdue_slope=9,
    overdue_cost=5,
    follow_steady=0.5,
    follow_sudden=0.05,
    quality_snr=1.3,
    quality_shape=2,
    quality_irregularity=15,
    quality_sharpness=1.3,
)
"""Round figures near an earlier fit, which saw all the beat-labelled recordings but no running."""

_FIRST_STEP = 0.1
_PULL_TO_START = 1.5
_ERRORS_THAT_MATTER = 4.0
"""Per 1000. Groups count by the ratio of their errors, but not far below this."""


def scaled(log_factors: np.ndarray) -> Weights:
    """Each weight keeps its sign, and three significant figures."""
    return Weights(*(float(f"{value:.3g}") for value in np.array(START) * np.exp(log_factors)))


def loss(log_factors: np.ndarray, cases: list[Case]) -> float:
    errors = errors_per_1000(scaled(log_factors), cases).values()
    misfit = sum(math.log(_ERRORS_THAT_MATTER + each) for each in errors)
    return misfit + _PULL_TO_START * float(log_factors @ log_factors)


def fit(cases: list[Case], generations: int) -> Weights:
    options = {"seed": SEED, "maxiter": generations, "verb_log": 0, "verb_disp": 20}
    search = cma.CMAEvolutionStrategy(np.zeros(len(START)), _FIRST_STEP, options)
    search.optimize(loss, args=(cases,))
    return scaled(search.result.xfavorite)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=SHARED / "corpus")
    parser.add_argument("--generations", type=int, default=120)
    options = parser.parse_args()
    if not (options.corpus / "ecg").is_dir():
        parser.error(f"{options.corpus} holds no ecg folder. Pass --corpus.")

    cases = [*recorded_cases(options.corpus), *simulated_cases()]
    fitted_on = [case for case in cases if not case.left_out]
    left_out = [case for case in cases if case.left_out]
    trial = fit(fitted_on, options.generations)
    weights = fit(cases, options.generations)
    provenance = {
        "script": "tools/fit_detector.py",
        "method": f"CMA-ES, seed {SEED}, {options.generations} generations, from its START",
        "data": "Polar H10 ECG with MIT-BIH noise, MIT-BIH arrhythmia records, Sport Database "
        "runs, and simulated ECG",
        "errors_per_1000": errors_per_1000(weights, cases),
        "check": {
            "left_out": " ".join(sorted({case.name for case in left_out})),
            "their_errors_per_1000_at_start": errors_per_1000(START, left_out),
            "their_errors_per_1000_fitted_on_the_rest": errors_per_1000(trial, left_out),
        },
    }
    record = json.dumps({"provenance": provenance, "weights": weights._asdict()}, indent=2)
    Path(str(files("cpsjt.signals.qrs") / "weights.json")).write_text(record + "\n")
    print(record)


if __name__ == "__main__":
    main()
