"""Whether the chosen sequence is a heart at all. Noise has a best sequence too.

Each beat adds log-odds to two bounded running sums. A lenient one decides whether beats are
reported; a strict one whether they may become a heart rate. Each passes when its sum reaches a
mark, and fails again when it is used up.
"""

import math

from cpsjt.signals.compiled import Record, compiled_window
from cpsjt.signals.qrs.rhythm import relative_change

REPORTED, TRUSTED = 0, 1

_BIAS = (-3.0, -3.8)
_PASS_MARK = (3.0, 12.0)
_MOST_CREDIT = (10.0, 16.0)
_SNR = 1.31
_SHAPE = 2.24
_IRREGULARITY = 14.8
_WORST_IRREGULARITY = 0.15
_SHARPNESS = 1.29
# A footfall can be as regular and as clear as a heartbeat, but it is blunter.
_BLUNT_BELOW = -1.0
_BLUNTNESS = (3.0, 16.0)
# What is left when the strap leaves the skin must earn its own credit.
_FAINT_SHARE = 0.1
_ALIKE_CORRELATION = 0.8


@compiled_window
def update_quality(state: Record, beat: Record, rr: float) -> None:
    # Comparing with the interval before last as well lets bigeminy count as regular.
    irregularity = min(
        relative_change(rr, state.recent_rr[0]),
        relative_change(rr, state.recent_rr[1]),
        _WORST_IRREGULARITY,
    )
    state.recent_rr[0], state.recent_rr[1] = rr, state.recent_rr[0]
    sharpness = min(math.log(beat.energy / beat.power), 0)
    bluntness = max(_BLUNT_BELOW - max(sharpness, state.last_sharpness), 0)
    state.last_sharpness = sharpness
    odds = _SNR * beat.log_snr + _SHAPE * max(beat.correlation, 0)
    odds += _SHARPNESS * max(sharpness, -3) - _IRREGULARITY * irregularity
    stranger = (
        beat.energy < _FAINT_SHARE * state.usual_energy and beat.correlation < _ALIKE_CORRELATION
    )
    for level in (REPORTED, TRUSTED):
        if stranger:
            state.credit[level] = state.passed[level] = 0
        credit = state.credit[level] + odds + _BIAS[level] - _BLUNTNESS[level] * bluntness
        state.credit[level] = min(max(credit, 0), _MOST_CREDIT[level])
        state.passed[level] = credit > (0 if state.passed[level] else _PASS_MARK[level])
