"""`cpsjt features` on many files, as whole processes beside a researcher's own script."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measuring import Figure, cpsjt, timed
from tests.support.simulated import chest_signals, write_sensor_logger_ecg

FILES = 200
DISTINCT = 10
LEAST_SPEEDUP = 2.5
PEERS = Path(__file__).with_name("peers.py")


def multiplied(originals: Sequence[Path], folder: Path, count: int) -> Path:
    """A new folder of `count` files, which repeat the originals."""
    folder.mkdir()
    for n in range(count):
        original = originals[n % len(originals)]
        os.link(original, folder / f"{n}{original.suffix}")
    return folder


def twelve_minutes(path: Path, seed: int) -> Path:
    _, ecg, _ = chest_signals(
        720, bpm_at=lambda t: 90 + t / 7.5, spm_at=lambda t: 120 + t // 30 * 4, seed=seed
    )
    return write_sensor_logger_ecg(path, ecg)


def run(folder: Path) -> Iterator[Figure]:
    logs = [twelve_minutes(folder / f"{seed}.txt", seed) for seed in range(DISTINCT)]
    one = multiplied(logs, folder / "one", 1)
    some = multiplied(logs, folder / "some", FILES)
    many = multiplied(logs, folder / "many", 10 * FILES)
    features = ("features", "--max-hr", 200)

    # A first run compiles the detectors and fills the bytecode cache.
    cpsjt(*features, one, cwd=folder)
    timed(PEERS, one, cwd=folder)

    # In turn and three times each, because a shared machine's speed drifts.
    our_runs, their_runs = [], []
    for _ in range(3):
        our_runs.append(cpsjt(*features, some, cwd=folder, one_core=True))
        their_runs.append(timed(PEERS, some, cwd=folder, one_core=True))
    ours = min(our_runs, key=lambda run: run.cpu_s)
    theirs = min(their_runs, key=lambda run: run.cpu_s)
    yield Figure(f"{FILES} twelve-minute Sensor Logger ECG files, one core", f"{ours.cpu_s:.1f} s")
    speedup = theirs.cpu_s / ours.cpu_s
    yield Figure(
        "The same by pandas and SleepECG",
        f"{theirs.cpu_s:.1f} s ({speedup:.1f}×)",
        f"{LEAST_SPEEDUP}×",
        speedup >= LEAST_SPEEDUP,
    )

    more = cpsjt(*features, many, cwd=folder, one_core=True)
    growth = more.cpu_s / ours.cpu_s
    yield Figure("Ten times as many, one core", f"{growth:.1f} times as long", "11", growth <= 11)
    yield Figure("Their peak memory", f"{more.memory_mb:.0f} MB", "500 MB", more.memory_mb < 500)

    parallel = cpsjt(*features, many, cwd=folder)
    yield Figure(f"The same on {os.cpu_count()} cores, by the clock", f"{parallel.wall_s:.1f} s")
