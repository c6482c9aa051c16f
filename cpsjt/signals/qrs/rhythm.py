"""The best sequence of candidates, by dynamic programming with a fixed lag.

An irregular interval costs little and the cost is capped, so a clear beat always overrules the
rhythm: ectopic beats are kept, and skipping every other beat forfeits more than it saves.
"""

import math

from cpsjt.signals.compiled import Record, compiled_window
from cpsjt.signals.qrs.state import DECISION_LAG, LONGEST_RR, RING, SHORTEST_RR

_LOOK_BACK = 24
_REGULARITY = 182.0
_NEW_RHYTHM_COST = 1.43
_IRREGULAR_COST = 2.5
_IRREGULAR_SLOPE = 2.1
_RESTART_COST = 7.5
_OVERDUE_FROM = 1.15
_OVERDUE_SLOPE = 8.9
_OVERDUE_COST = 5.2
_FOLLOW_STEADY = 0.5
_FOLLOW_SUDDEN = 0.045
_UNKNOWN_RR = 100.0


@compiled_window
def relative_change(rr: float, reference: float) -> float:
    """Close to the log of their ratio, and far cheaper."""
    return 2 * abs(rr - reference) / (rr + reference)


@compiled_window
def link(state: Record, ring: Record, candidate: Record) -> None:
    """Attach the candidate to the sequence that it continues best."""
    best = state.settled_score - _RESTART_COST
    candidate.previous, candidate.mean_rr, candidate.last_rr = -1, _UNKNOWN_RR, _UNKNOWN_RR
    for number in range(state.proposed - 1, max(state.proposed - _LOOK_BACK, -1), -1):
        earlier = ring[number & (RING - 1)]
        rr = candidate.time - earlier.time
        if rr > LONGEST_RR:
            break
        if rr < SHORTEST_RR or earlier.score <= best:
            continue
        off_mean = relative_change(rr, earlier.mean_rr)
        off_last = relative_change(rr, earlier.last_rr)
        cost = min(
            _REGULARITY * off_mean**2,
            _REGULARITY * off_last**2 + _NEW_RHYTHM_COST,
            _IRREGULAR_COST + _IRREGULAR_SLOPE * off_mean,
        )
        if earlier.score - cost > best:
            best = earlier.score - cost
            follow = _FOLLOW_SUDDEN if off_last > 0.15 else _FOLLOW_STEADY
            candidate.previous, candidate.last_rr = number, rr
            candidate.mean_rr = earlier.mean_rr + follow * (rr - earlier.mean_rr)
    candidate.score = best + candidate.evidence


@compiled_window
def is_on_best_sequence(state: Record, ring: Record, number: int) -> bool:
    """As things stand `DECISION_LAG` after this candidate."""
    now = ring[number & (RING - 1)].at + DECISION_LAG
    best, leader = -math.inf, -1
    for other in range(state.proposed - 1, max(state.proposed - _LOOK_BACK, -1), -1):
        last = ring[other & (RING - 1)]
        if now - last.at > LONGEST_RR:
            break
        overdue = max((now - last.time) / last.mean_rr - _OVERDUE_FROM, 0)
        score = last.score - min(_OVERDUE_SLOPE * overdue, _OVERDUE_COST)
        if score > best:
            best, leader = score, other
    while leader > number:
        leader = ring[leader & (RING - 1)].previous
    return leader == number
