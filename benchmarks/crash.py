"""What is left of a real-time test that is killed in mid-exercise."""

import random
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cpsjt
from benchmarks.measuring import Figure
from tests.support.simulated import BRISK

KILLS, AT_ONCE = 20, 5
LINE_LATE_S = 0.1
"""The terminal may announce the exercise this long after it began."""


def kill(folder: Path, seed: int) -> tuple[str, float]:
    """The file's stop reason, and how much exercise it lacks."""
    command = f"-m cpsjt demo --headless --speed 1 --protocol p.toml --seed {seed} --study {seed}"
    with subprocess.Popen(
        [sys.executable, *command.split()],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        next(line for line in process.stderr if "exercise" in line)
        started_s = time.monotonic()
        time.sleep(random.Random(seed).uniform(2, 20))
        process.kill()
        jogged_s = time.monotonic() - started_s + LINE_LATE_S
    analysis = cpsjt.analyse(folder / str(seed))
    start_s, end_s = analysis.exercise_s
    return analysis.result.stop_reason, jogged_s - (end_s - start_s)


def run(folder: Path) -> Iterator[Figure]:
    (folder / "p.toml").write_text(BRISK.format(recovery_s=60))
    with ThreadPoolExecutor(AT_ONCE) as pool:
        reasons, lost_s = zip(*pool.map(partial(kill, folder), range(KILLS)), strict=True)
    opened = reasons.count("interrupted")
    yield Figure(
        "Killed tests that open as `interrupted`", f"{opened} of {KILLS}", "all", opened == KILLS
    )
    yield Figure("Most exercise lost", f"{max(lost_s):.2f} s", "1 s", max(lost_s) <= 1)
