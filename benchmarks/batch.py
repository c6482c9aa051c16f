"""`cpsjt features` on many files, as whole processes beside the peers' scripts."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measuring import Figure, cpsjt, timed
from tests.support.simulated import chest_signals, write_sensor_logger_ecg

FILES, DISTINCT = 200, 10
PEERS = Path(__file__).with_name("peers.py")


def multiplied(originals: Sequence[Path], folder: Path, count: int) -> Path:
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
    some, many = (multiplied(logs, folder / str(count), count) for count in (FILES, 10 * FILES))
    features = ("features", "--max-hr", 200)
    cpsjt(*features, logs[0], cwd=folder)  # Compiles the detectors, if this is a first run.
    ours = cpsjt(*features, some, cwd=folder, one_core=True)
    yield Figure(f"{FILES} twelve-minute Sensor Logger ECG files, one core", f"{ours.wall_s:.1f} s")
    for peer, goal in (("SleepECG", 2), ("NeuroKit2", 5)):
        their_s = timed(PEERS, peer.lower(), some, cwd=folder, one_core=True).wall_s
        result = f"{their_s:.1f} s ({their_s / ours.wall_s:.1f}×)"
        yield Figure(
            f"The same by pandas and {peer}", result, f"{goal}×", their_s >= goal * ours.wall_s
        )
    more = cpsjt(*features, many, cwd=folder, one_core=True)
    growth = more.wall_s / ours.wall_s
    yield Figure("Ten times as many, one core", f"{growth:.1f} times as long", "11", growth <= 11)
    yield Figure("Their peak memory", f"{more.memory_mb:.0f} MB", "500 MB", more.memory_mb < 500)
    yield Figure(
        f"The same on {os.cpu_count()} cores", f"{cpsjt(*features, many, cwd=folder).wall_s:.1f} s"
    )

    cpsjt("simulate", "--participants", DISTINCT, cwd=folder)
    sessions = multiplied(sorted(folder.glob("study/sessions/*")), folder / "sessions", FILES)
    rate = FILES / cpsjt("features", sessions, cwd=folder, one_core=True).wall_s
    yield Figure(
        f"{FILES} sessions, one core, start-up included", f"{rate:.0f} a second", "20", rate >= 20
    )
