"""The detector's whole memory, as one record so that compiled code passes one pointer."""

import numpy as np

from cpsjt.signals.compiled import Record
from cpsjt.signals.qrs.weights import Weights

RATE_HZ = 130.0
FILTER_DELAY = 8
LOOK_AHEAD = 25
"""Samples needed after a candidate to measure the noise there."""
DECISION_LAG = 56
"""How long later candidates may argue against one. With the two above, 0.68 s."""
SHORTEST_RR = 27
LONGEST_RR = 280
TEMPLATE = 16
BLOCK = 2048
HISTORY = 160
RING = 64

CANDIDATE = np.dtype(
    [
        ("at", "i8"),
        ("peak_shift", "f8"),  # of the energy peak from `at`, within half a sample
        ("time", "f8"),
        ("energy", "f8"),
        ("power", "f8"),  # of the waveform around it
        ("log_snr", "f8"),
        ("correlation", "f8"),
        ("usual", "?"),  # better explained as the wearer's usual beat than as another kind
        ("evidence", "f8"),
        # The best sequence that ends at this candidate:
        ("score", "f8"),
        ("previous", "i8"),
        ("mean_rr", "f8"),
        ("last_rr", "f8"),
    ],
    align=True,
)

_TALLY = np.dtype([("credit", "f8"), ("passed", "?")], align=True)

_STATE = np.dtype(
    [
        ("weights", [(name, "f8") for name in Weights._fields]),
        ("origin", "i8"),  # stream position of the buffers' first element
        ("filled", "i8"),
        ("last_sample", "f8"),
        ("slope", "f4", (HISTORY + BLOCK,)),
        ("energy", "f4", (HISTORY + BLOCK,)),
        ("wave", "f4", (HISTORY + BLOCK,)),
        ("peaks", "i4", (BLOCK + 1,)),
        ("tallest", "f8"),  # energy of the strongest recent peak
        ("tallest_at", "i8"),
        ("proposed", "i8"),
        ("decided", "i8"),
        ("settled_score", "f8"),
        ("beat_time", "f8"),
        # What has been learnt of the wearer:
        ("learnt", "i8"),
        ("template", "f4", (TEMPLATE,)),
        ("unit_template", "f4", (TEMPLATE,)),
        ("usual_energy", "f8"),
        ("usual_height", "f8"),
        ("unusual_share", "f8"),
        ("fit", "f8"),  # recent evidence, from 0 to 1
        # Whether it is a heart:
        ("last_rr", "f8"),
        ("rr_before_last", "f8"),
        ("last_sharpness", "f8"),
        ("reported", _TALLY),
        ("trusted", _TALLY),
    ],
    align=True,
)


def new_state(weights: Weights) -> tuple[Record, Record]:
    """The state, and the ring of recent candidates."""
    state = np.zeros(1, _STATE)
    state["weights"] = tuple(weights)
    state["origin"] = -HISTORY
    state["filled"] = HISTORY
    state["last_sample"] = np.nan
    state["beat_time"] = -LONGEST_RR
    state["last_rr"] = state["rr_before_last"] = RATE_HZ
    state["last_sharpness"] = -np.inf
    return state, np.zeros(RING, CANDIDATE)
