"""The detector's fitted numbers. `weights.json` holds their values and where they came from.

`tools/fit_detector.py` rebuilds that file. Evidence, biases and costs are in log-odds.
"""

import json
from importlib.resources import files
from typing import NamedTuple


class Weights(NamedTuple):
    # Which energy peaks are candidates at all.
    least_energy_share: float
    noise_floor: float
    hopeless_evidence: float
    # The wearer's usual beat: clear of the noise, of the learnt shape, and of the learnt height.
    usual_bias: float
    usual_snr: float
    usual_shape: float
    usual_height: float
    height_variance: float
    height_variance_per_noise: float
    too_tall_share: float
    # Any other beat, such as a ventricular one: of any shape, but large and clear of the noise.
    other_bias: float
    other_snr: float
    other_smallness: float
    other_full_size: float
    other_wide_band: float
    other_when_common: float
    other_when_unsure: float
    # How fast the template follows the beats.
    learn_usual: float
    learn_other: float
    learn_when_unsure: float
    full_evidence: float
    # What an uneven sequence of beats costs.
    regularity: float
    new_rhythm_cost: float
    irregular_cost: float
    irregular_slope: float
    restart_cost: float
    overdue_from: float
    overdue_slope: float
    overdue_cost: float
    follow_steady: float
    follow_sudden: float
    # Whether the sequence is a heart at all.
    quality_snr: float
    quality_shape: float
    quality_irregularity: float
    quality_sharpness: float


_RECORD = json.loads((files("cpsjt.signals.qrs") / "weights.json").read_text(encoding="utf-8"))
FITTED = Weights(**_RECORD["weights"])
