"""What the tracking stages remember, read and write."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.compiled import Record, compiled_in_place
from cpsjt.signals.qrs.state import RATE_HZ

HALF_TEMPLATE = 6
TEMPLATE = 2 * HALF_TEMPLATE + 1
MEMORY = round(12 * RATE_HZ)
"""How much ECG is kept."""
LONG_AGO = -1e9


class Finding(IntEnum):
    """What a stretch of ECG showed, from the best evidence of a heartbeat to none."""

    CLEAN = 0
    """An interval between two beats, with nothing else of their size near."""
    NOISY = 1
    """An interval between two beats in noise, which fits the rhythm."""
    TRACED = 2
    """An interval of a rhythm that was found under the noise."""
    PAUSE = 3
    """A quiet stretch of several seconds between two of the wearer's beats."""
    NO_HEART = 4
    """The wearer's beat would have shown here, and did not."""
    FAST_WAVES = 5
    """Large, even waves, faster than the heart was and not in time with the steps."""
    LONE_BEAT = 6
    """One of the wearer's beats, with no believable interval before it."""
    HINT = 7
    """A likely interval, or pair of them: too doubtful for a rate, but it can second the strap."""


class RecentSamples(NamedTuple):
    """The recent ECG. NaN is missing."""

    origin: int
    """The position of the first element."""
    times_s: Floats
    raw: Floats
    slope: Floats
    """In the band where the QRS stands out best from electrode motion."""


_STATE = np.dtype(
    [
        # The wearer's beat:
        ("learnt", "i8"),
        ("template", "f8", (TEMPLATE,)),
        ("energy", "f8"),
        ("peak", "f8"),
        ("height", "f8"),  # in the raw ECG
        ("snippet", "f8", (TEMPLATE,)),  # of the beat being judged
        ("unlike_run", "i8"),
        # The rhythm:
        ("expected_rr", "f8"),
        ("accepted_rr", "f8"),
        ("accepted_until", "f8"),
        ("heart_seen_at", "f8"),
        ("hinted_at", "f8"),
        ("search_at", "i8"),
        # The last beats:
        ("last_at", "f8"),
        ("last_rr", "f8"),
        ("last_peak", "f8"),
        ("last_trusted", "?"),
        ("last_alike", "?"),
        ("alike_before_last", "?"),
        ("noisy_share", "f8"),
        ("regular_run", "i8"),
        ("alike_run", "i8"),
        # Their timing against the steps:
        ("last_beat_s", "f8"),
        ("beat_before_last_s", "f8"),
        ("step_phase", "f8"),
        ("locked_phase", "f8"),
        ("locked_run", "i8"),
        ("seen_out_of_step", "i8"),
        ("slips", "i8"),
        ("doubt_in_step", "i8"),
        ("drifted_in", "?"),
        ("found", "i8"),
    ],
    align=True,
)

FOUND = np.dtype([("start_s", "f8"), ("end_s", "f8"), ("finding", "i8")])


def new_state() -> Record:
    state = np.zeros(1, _STATE)
    state["accepted_until"] = state["heart_seen_at"] = state["last_at"] = LONG_AGO
    state["last_beat_s"] = state["beat_before_last_s"] = LONG_AGO
    state["step_phase"] = state["locked_phase"] = np.nan
    return state


@compiled_in_place
def time_at(ecg: RecentSamples, position: float) -> float:
    # The fraction is taken first, so that the buffer's origin cannot change the rounding.
    index = int(position) - ecg.origin
    earlier_s = ecg.times_s[index]
    later_s = ecg.times_s[index + 1]
    return float(earlier_s + (position - int(position)) * (later_s - earlier_s))


@compiled_in_place
def report(
    state: Record, ecg: RecentSamples, found: Record, start: float, end: float, finding: Finding
) -> None:
    row = found[state.found]
    row.start_s = time_at(ecg, start)
    row.end_s = time_at(ecg, end)
    row.finding = finding.value
    state.found += 1
