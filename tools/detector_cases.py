"""The recordings that the detector's weights are fitted on, and how its errors are counted."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cpsjt.arrays import Flags, Floats
from cpsjt.signals.beats import BeatDetector
from cpsjt.signals.qrs.weights import Weights
from tests.support.simulated import chest_signals, wrong_beats

RATE_HZ = 130
_LEFT_OUT_EVERY = 3
_SETTLING_S = 5

Count = Callable[[Floats, Flags], tuple[int, int]]
"""From the detected beats and whether each is trusted, to the errors and what they are out of."""


class Case(NamedTuple):
    group: str
    name: str
    left_out: bool
    ecg: Floats
    count: Count


def errors_per_1000(weights: Weights, cases: list[Case]) -> dict[str, float]:
    totals: dict[str, Floats] = defaultdict(lambda: np.zeros(2))
    for case in cases:
        totals[case.group] += case.count(*BeatDetector(RATE_HZ, weights).push_judged(case.ecg))
    return {group: round(1000 * wrong / total, 1) for group, (wrong, total) in totals.items()}


def recorded_cases(corpus: Path) -> Iterator[Case]:
    """A recording is left out with all its noisy copies, and a runner with all their runs."""
    paths = sorted(corpus.glob("ecg/*/*.npz"))
    left_out = _every_third({path.stem for path in paths})
    for path in paths:
        data = np.load(path)
        ecg = data["ecg_uv"].astype(float)
        count = partial(_wrong_beats, data["beats_s"], len(ecg) / RATE_HZ)
        yield Case(path.parent.name, path.stem, path.stem in left_out, ecg, count)

    runners = {path: path.stem.rpartition("_")[0] for path in sorted(corpus.glob("running/*.npz"))}
    left_out = _every_third(set(runners.values()))
    for path, runner in runners.items():
        data = np.load(path)
        if (data["bpm"] > 0).any():
            count = partial(_wrong_seconds, data["bpm"])
            yield Case("running", runner, runner in left_out, data["ecg_uv"].astype(float), count)


def simulated_cases() -> Iterator[Case]:
    """What the recordings lack: footfalls, extreme and sudden rates, and no heart at all."""
    for seed in range(36):
        name = f"seed-{seed}"
        left_out = seed % _LEFT_OUT_EVERY == 0
        rng = np.random.default_rng(seed)
        before_bpm, after_bpm = rng.choice([30, 70, 100, 150, 190, 230], 2)
        body = {
            "footfall_artefact": rng.uniform(0, 1),
            "ecg_noise": rng.uniform(0.03, 0.15),
            "ectopic_share": rng.choice([0, 0, 0.1, 1]) * (max(before_bpm, after_bpm) < 200),
        }
        bpm_at = partial(np.interp, xp=[30, 30.01], fp=[before_bpm, after_bpm])
        jogging = partial(chest_signals, 60, spm_at=lambda t: 120 + t, seed=seed, **body)
        athlete, ecg, _ = jogging(bpm_at=bpm_at)
        count = partial(_wrong_beats, np.array(athlete.beats_s), 60)
        yield Case("simulated", name, left_out, ecg, count)
        yield Case("off_skin", name, left_out, jogging(on_skin=False)[1], _trusted_beats)


def _every_third(names: set[str]) -> set[str]:
    return set(sorted(names)[1::_LEFT_OUT_EVERY])


def _wrong_beats(true_s: Floats, length_s: float, beats_s: Floats, _: Flags) -> tuple[int, int]:
    return wrong_beats(beats_s, true_s, _SETTLING_S, length_s - 2), len(true_s)


def _wrong_seconds(true_bpm: Floats, beats_s: Floats, trusted: Flags) -> tuple[int, int]:
    """Seconds at which the last 8 trusted intervals are old, or over 10 bpm out."""
    time_s = np.flatnonzero(true_bpm > 0)
    beats_s = np.r_[np.arange(-99.0, -90), beats_s[trusted]]
    last = beats_s.searchsorted(time_s) - 1
    bpm = 8 * 60 / (beats_s[last] - beats_s[last - 8])
    right = (np.abs(bpm - true_bpm[time_s]) <= 10) & (time_s - beats_s[last] < 3)
    return int((~right).sum()), len(time_s)


def _trusted_beats(_: Floats, trusted: Flags) -> tuple[int, int]:
    return int(trusted.sum()), 150  # About the steps in a minute.
