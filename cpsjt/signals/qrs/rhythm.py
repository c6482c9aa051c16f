"""The best sequence of candidates, by dynamic programming with a fixed lag.

An irregular interval costs little and the cost is capped, so a clear beat always overrules the
rhythm: ectopic beats are kept, and skipping every other beat forfeits more than it saves.
"""

import math

from cpsjt.signals.compiled import Record, compiled_window
from cpsjt.signals.qrs.state import DECISION_LAG, LONGEST_RR, RING, SHORTEST_RR

_LOOK_BACK = 24
_UNKNOWN_RR = 100.0


@compiled_window
def relative_change(rr: float, reference: float) -> float:
    """Close to the log of their ratio, and far cheaper."""
    return 2 * abs(rr - reference) / (rr + reference)


@compiled_window
def link(state: Record, ring: Record, candidate: Record) -> None:
    """Attach the candidate to the sequence that it continues best."""
    weights = state.weights
    best = state.settled_score - weights.restart_cost
    candidate.previous = -1
    candidate.mean_rr = _UNKNOWN_RR
    candidate.last_rr = _UNKNOWN_RR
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
            weights.regularity * off_mean**2,
            weights.regularity * off_last**2 + weights.new_rhythm_cost,
            weights.irregular_cost + weights.irregular_slope * off_mean,
        )
        if earlier.score - cost > best:
            best = earlier.score - cost
            follow = weights.follow_sudden if off_last > 0.15 else weights.follow_steady
            candidate.previous = number
            candidate.last_rr = rr
            candidate.mean_rr = earlier.mean_rr + follow * (rr - earlier.mean_rr)
    candidate.score = best + candidate.evidence


@compiled_window
def is_on_best_sequence(state: Record, ring: Record, number: int) -> bool:
    """As things stand `DECISION_LAG` after this candidate."""
    weights = state.weights
    now = ring[number & (RING - 1)].at + DECISION_LAG
    best = -math.inf
    leader = -1
    for other in range(state.proposed - 1, max(state.proposed - _LOOK_BACK, -1), -1):
        last = ring[other & (RING - 1)]
        if now - last.at > LONGEST_RR:
            break
        overdue = max((now - last.time) / last.mean_rr - weights.overdue_from, 0)
        score = last.score - min(weights.overdue_slope * overdue, weights.overdue_cost)
        if score > best:
            best = score
            leader = other
    while leader > number:
        leader = ring[leader & (RING - 1)].previous
    return leader == number
