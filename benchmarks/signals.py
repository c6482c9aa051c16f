"""The detectors beside their peers, by the scorer that comes with the labelled corpus."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import Figure
from tests.support.simulated import SHARED

SCORER = SHARED / "score_signals.py"


def score(part: str) -> tuple[str, bool]:
    scored = subprocess.run([sys.executable, SCORER, part], capture_output=True, text=True)
    return scored.stdout, scored.returncode == 0


def run(_: Path) -> Iterator[Figure]:
    if not SCORER.exists():
        yield Figure("Beats, speed and cadence", "not run: needs ../shared")
        return
    text, met = score("beats")
    yield Figure("Timing of beats", text.splitlines()[0], "0.8 s; 4 ms", met)
    for group, peers, ours, goal in re.findall(r"(\w+) +(.*)\n +cpsjt (\S+) .* goal (\S+)", text):
        best = min(map(float, re.findall(r"\d+\.\d\b", peers)))
        result = f"{ours}; best peer {best}"
        yield Figure(f"Wrong beats per 1000: {group}", result, goal, float(ours) <= float(goal))
    text, met = score("rate")
    _, *goals, _ = text.splitlines()
    best = min(map(float, re.findall(r"\d+\.\d\b", text.splitlines()[0].split("cpsjt")[0])))
    for name, ours, goal in (re.findall(r"(.*): (\S+) .* goal (\S+)", line)[0] for line in goals):
        result = f"{ours}; best peer {best}" if name == "not right" else ours
        yield Figure(f"Seconds per 1000 of real running: {name}", result, goal, met)
    text, met = score("speed")
    yield Figure("Speed", text.splitlines()[0], "4×; 30×", met)
    text, met = score("cadence")
    yield Figure("Cadence", "; ".join(text.splitlines()[:2]), "1", met)
