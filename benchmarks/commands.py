"""Every command and Python entry point, on small and large inputs."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import cpsjt as api
from benchmarks.measuring import Figure, cpsjt, fastest_s
from tests.support.simulated import BRISK, chest_signals, write_sensor_logger_ecg
from tests.support.tables import people_table

NO_SOUND = {"SDL_AUDIODRIVER": "dummy"}
WINDOW = NO_SOUND | ({} if os.getenv("DISPLAY") else {"SDL_VIDEODRIVER": "dummy"})


def command(
    folder: Path,
    line: str,
    note: str = "",
    goal_s: float = np.inf,
    runs: int = 3,
    **environment: str,
) -> Figure:
    wall_s = min(cpsjt(*line.split(), cwd=folder, **environment).wall_s for _ in range(runs))
    goal = f"{goal_s:g} s" if goal_s < np.inf else ""
    return Figure(f"`{line}`{note and ', '}{note}", f"{wall_s:.2f} s", goal, wall_s < goal_s)


def commands(folder: Path) -> Iterator[Figure]:
    timing = partial(command, folder)
    yield timing("--help", goal_s=0.3)
    fresh = {"NUMBA_CACHE_DIR": str(folder / "cache")}
    yield timing("demo --headless --speed 50 --json", "first run, which compiles", runs=1, **fresh)
    yield timing("demo --headless --speed 50 --json", goal_s=40, runs=1)
    yield timing("demo", "in the window", runs=1, **WINDOW)
    os.link(next(folder.glob("demo-study/sessions/*")), folder / "one.cpsjt")
    yield timing("features one.cpsjt", "first run", runs=1, NUMBA_CACHE_DIR=str(folder / "other"))
    yield timing("features one.cpsjt", goal_s=1.5)
    yield timing("replay one.cpsjt --headless --json", goal_s=3)
    yield timing("report one.cpsjt --out r.html")
    yield timing("export one.cpsjt --out exports")
    yield timing("features long.txt --max-hr 200", "3 hours of ECG")
    yield timing("simulate --participants 44", runs=1)
    for line in ("fit", "predict"):
        yield timing(line, "44 people")
    yield timing("report", "44 people", runs=1)
    yield timing("roster add P1 --age 30")
    yield timing("roster import people.csv --study big", "10,000 people")
    yield timing("roster list --study big", "10,000 people")
    yield timing("predict people.csv --equation leger", "10,000 people")
    yield timing("roster erase SIM-0-001 --yes", "with a model to refit", runs=1)


def live(folder: Path) -> Iterator[Figure]:
    """The share includes start-up, the simulated strap and the report's process."""
    (folder / "p.toml").write_text(BRISK.format(recovery_s=10) + "[levels]\ncount = 5")
    usage = cpsjt("demo", "--speed", 1, "--protocol", "p.toml", cwd=folder, **WINDOW)
    share = usage.cpu_s / usage.wall_s
    yield Figure("A real-time test in the window: cores", f"{share:.2f}", "0.5", share < 0.5)
    yield Figure("Its peak memory", f"{usage.memory_mb:.0f} MB", "400 MB", usage.memory_mb < 400)


def calls(folder: Path, ecg: np.ndarray, acc: np.ndarray) -> Iterator[Figure]:
    session, hours = folder / "one.cpsjt", (np.tile(ecg, 120), np.tile(acc, (120, 1)))
    for measure, work in {
        "`detect_beats`, 12 minutes": lambda: api.detect_beats(ecg, 130),
        "`detect_beats`, 24 hours": lambda: api.detect_beats(hours[0], 130),
        "`detect_steps`, 12 minutes": lambda: api.detect_steps(acc, 50),
        "`detect_steps`, 24 hours": lambda: api.detect_steps(hours[1], 50),
        "`analyse`, a session": lambda: api.analyse(session),
        "`features`, 43 sessions": lambda: api.features(folder / "study"),
        "`report`, a session": lambda: api.report(session, folder / "r.html"),
        "`export`, a session": lambda: api.export(session, folder / "exports"),
        "`compare`, 10,000 people, ridge": lambda: api.compare(
            folder / "people.csv", "vo2max", models=["ridge"]
        ),
    }.items():
        yield Figure(f"Python, warm: {measure}", f"{1000 * fastest_s(work, 3):.1f} ms")


def run(folder: Path) -> Iterator[Figure]:
    _, ecg, acc = chest_signals(720, bpm_at=lambda t: 150, spm_at=lambda t: 165)
    write_sensor_logger_ecg(folder / "long.txt", np.tile(ecg, 15))
    people_table(10_000).with_row_index("id").write_csv(folder / "people.csv")
    yield from commands(folder)
    yield from live(folder)
    yield from calls(folder, ecg, acc)
