"""Decoding speed beside bleakheart, and sample times on a bad link."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from bleakheart import PolarMeasurementData

from benchmarks.measuring import Figure, fastest_s
from cpsjt.straps.codec import Streams, channel
from cpsjt.straps.codecs import polar
from cpsjt.trial.analysis import decode_log
from cpsjt.trial.believed_curve import believed_curve
from tests.support.listening import listen


def run(_: Path) -> Iterator[Figure]:
    _, entries = listen(600, over_radio=False)
    ours = partial(polar.CODEC(Streams()).decode, channel(polar.DATA))
    for name, kind, theirs in (
        ("ECG", polar.ECG, PolarMeasurementData._decode_ecg_data),
        ("acceleration", polar.ACC, PolarMeasurementData._decode_acc_data),
    ):
        frames = [e.data for e in entries if e.name == channel(polar.DATA) and e.data[0] == kind]
        our_us, their_us = (
            1e6 * fastest_s(lambda d=decode, f=frames: list(map(d, f)), 15) / len(frames)
            for decode in (ours, partial(theirs, None))
        )
        result = f"{our_us:.1f} µs; bleakheart {their_us:.1f} µs ({their_us / our_us:.1f}×)"
        yield Figure(f"Decoding a Polar {name} frame", result, "3×", their_us >= 3 * our_us)

    faults = {"sample_rate_error": 0.02, "clock_error_ppm": 50, "lost_share": 0.05}
    for make in ("polar", "movesense"):
        strap, entries = listen(1200, make, over_radio=False, **faults)
        found_s = believed_curve(decode_log(entries)).beats_s
        true_s = np.array(strap.athlete.beats_s)
        error_ms = 1000 * np.abs(found_s - true_s[np.searchsorted(true_s, found_s - 0.2)]).max()
        measure = (
            f"Worst time of an R peak in 20 min, rate 2% and clock 50 ppm off, 5% lost ({make})"
        )
        yield Figure(measure, f"{error_ms:.0f} ms", "50 ms", error_ms <= 50)
