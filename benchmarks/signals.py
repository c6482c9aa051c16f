"""The detectors beside their peers, by the scorer that comes with the labelled corpus."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import Figure
from tests.support.simulated import SHARED


def run(_: Path) -> Iterator[Figure]:
    scorer = SHARED / "score_signals.py"
    if not scorer.exists():
        yield Figure("Beats, speed and cadence", "not run: needs ../shared")
        return
    for part in ("beats", "speed", "cadence"):
        scored = subprocess.run([sys.executable, scorer, part], capture_output=True, text=True)
        lines = [" ".join(line.split()) for line in scored.stdout.splitlines()]
        yield Figure(part, "<br>".join(lines[:-1]), "the scorer's", scored.returncode == 0)
