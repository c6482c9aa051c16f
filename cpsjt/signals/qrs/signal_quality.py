"""Whether the chosen sequence is a heart at all. Noise has a best sequence too.

Each beat adds log-odds to two bounded running sums. A lenient one decides whether beats are
reported; a strict one whether they are trusted. Each passes when its sum reaches a mark, and
fails again when it is used up. The numbers here are assumptions; the fitted ones are in `weights`.
"""

import math
from typing import NamedTuple

from cpsjt.signals.compiled import Record, compiled_window
from cpsjt.signals.qrs.rhythm import relative_change
from cpsjt.signals.qrs.state import TEMPLATE


class _Standard(NamedTuple):
    bias: float
    pass_mark: float
    most_credit: float
    bluntness_cost: float


_TO_REPORT = _Standard(bias=-3.0, pass_mark=3.0, most_credit=10.0, bluntness_cost=3.0)
_TO_TRUST = _Standard(bias=-3.8, pass_mark=12.0, most_credit=16.0, bluntness_cost=16.0)

_WORST_IRREGULARITY = 0.15
_WORST_SHARPNESS = -3.0
# A footfall can be as regular and as clear as a heartbeat, but it is blunt and swings both ways.
_BLUNT_BELOW = -1.0
_MONOPHASIC_SKEW = 0.45
# What is left when the strap leaves the skin must earn its own credit.
_FAINT_SHARE = 0.1
_ALIKE_CORRELATION = 0.8


@compiled_window
def update_quality(state: Record, beat: Record, rr: float) -> None:
    # Comparing with the interval before last as well lets bigeminy count as regular.
    irregularity = min(
        relative_change(rr, state.last_rr),
        relative_change(rr, state.rr_before_last),
        _WORST_IRREGULARITY,
    )
    state.rr_before_last = state.last_rr
    state.last_rr = rr

    sharpness = min(math.log(beat.energy / beat.power), 0)
    if sharpness < _BLUNT_BELOW and _skew(state, beat) > _MONOPHASIC_SKEW:
        sharpness = _BLUNT_BELOW  # A broad R wave.
    bluntness = max(_BLUNT_BELOW - max(sharpness, state.last_sharpness), 0)
    state.last_sharpness = sharpness

    weights = state.weights
    odds = weights.quality_snr * beat.log_snr
    odds += weights.quality_shape * max(beat.correlation, 0)
    odds += weights.quality_sharpness * max(sharpness, _WORST_SHARPNESS)
    odds -= weights.quality_irregularity * irregularity
    faint = beat.energy < _FAINT_SHARE * state.usual_energy
    stranger = faint and beat.correlation < _ALIKE_CORRELATION
    _add_odds(state.reported, _TO_REPORT, odds, bluntness, stranger)
    _add_odds(state.trusted, _TO_TRUST, odds, bluntness, stranger)


@compiled_window
def _add_odds(
    tally: Record, standard: _Standard, odds: float, bluntness: float, start_over: bool
) -> None:
    if start_over:
        tally.credit = 0
        tally.passed = False
    credit = tally.credit + odds + standard.bias - standard.bluntness_cost * bluntness
    tally.credit = min(max(credit, 0), standard.most_credit)
    tally.passed = credit > (0 if tally.passed else standard.pass_mark)


@compiled_window
def _skew(state: Record, beat: Record) -> float:
    """From 0 for a wave that swings equally both ways to 1 for a single spike."""
    centre = beat.at - state.origin
    cubes = 0.0
    magnitudes = 1e-30
    for value in state.wave[centre - TEMPLATE : centre + TEMPLATE]:
        cubes += float(value) ** 3
        magnitudes += abs(float(value)) ** 3
    return abs(cubes) / magnitudes
