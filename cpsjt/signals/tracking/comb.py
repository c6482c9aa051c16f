"""Finds the wearer's rhythm where single beats are lost in noise.

A comb of evenly spaced teeth is laid over the last 6 s at each likely spacing and offset, and the
log-odds under its teeth are added up. Fifteen doubtful beats in a row are not doubtful.
"""

import math

from cpsjt.arrays import Floats
from cpsjt.signals.compiled import Record, compiled
from cpsjt.signals.qrs.state import LONGEST_RR, RATE_HZ, SHORTEST_RR
from cpsjt.signals.tracking.footfall import may_be_footfalls
from cpsjt.signals.tracking.state import Finding, RecentSamples, report, time_at
from cpsjt.signals.tracking.template import MARGIN, log_odds

WINDOW = round(6 * RATE_HZ)

_HEART_ODDS = 12.0
"""In recorded noise with no heart in it, 99% of the best combs score under 4."""
_ODDS_PER_S = 0.25
_MOST_EXTRA_ODDS = 12.0
"""The longer the heart has been unseen, the likelier that a fair fit is an artefact."""
_HINT_ODDS = 8.0
_FOLLOWS_HINTS_AFTER_S = 10.0
_NO_HEART_ODDS = -10.0
_SPACING_STEP = 1.002
_NEAR_SHARE = 0.07
_WIDENING_PER_S = 0.015
_WIDEST_SHARE = 0.35
_LEAST_PART_ODDS = -0.5
_BEAT_ODDS = 0.5
_MISSING_ODDS = -1.0
_CLOCK_TOLERANCE = 0.1


@compiled
def search(state: Record, ecg: RecentSamples, found: Record, steps_s: Floats, end: int) -> bool:
    """Look in the window that ends at this position; return whether the rhythm was there."""
    start = end - WINDOW
    first = start - ecg.origin
    odds = log_odds(state, ecg.slope[first - MARGIN : first + WINDOW + MARGIN])
    unseen_s = (end - state.accepted_until) / RATE_HZ
    reach = 1 + min(_NEAR_SHARE + _WIDENING_PER_S * unseen_s, _WIDEST_SHARE)
    score, rr, last = _best_comb(odds, state.expected_rr, reach)
    needed = _HEART_ODDS + min(_ODDS_PER_S * unseen_s, _MOST_EXTRA_ODDS)
    # Across a long gap the samples are closer than the times, so spacing means nothing.
    end_s = time_at(ecg, end)
    period_s = (end_s - time_at(ecg, start)) / WINDOW
    if not abs(period_s * RATE_HZ - 1) < _CLOCK_TOLERANCE:
        return False
    is_cadence = may_be_footfalls(state, rr * period_s, end_s, steps_s)
    if score >= needed and not is_cadence and _fits_only_this_rate(odds, rr, last, score):
        return _report_teeth(state, ecg, found, odds, start, rr, last)

    # In bigeminy only every other beat is the wearer's usual one.
    pair_score, pair_rr, _ = _best_comb(odds, 2 * state.expected_rr, reach)
    if score >= _HINT_ODDS:
        report(state, ecg, found, end - rr, end, Finding.HINT)
    if pair_score >= _HINT_ODDS:
        report(state, ecg, found, end - pair_rr, end, Finding.HINT)
        state.hinted_at = end
    if pair_score >= _HEART_ODDS and unseen_s > _FOLLOWS_HINTS_AFTER_S:
        state.expected_rr = pair_rr / 2
    if score < _NO_HEART_ODDS and pair_score < 0:
        report(state, ecg, found, start, end, Finding.NO_HEART)
    return False


@compiled
def _best_comb(odds: Floats, near_rr: float, reach: float) -> tuple[float, float, float]:
    """The best comb's score, its spacing, and the index of its last tooth."""
    best = (-math.inf, near_rr, 0.0)
    rr = max(near_rr / reach, SHORTEST_RR)
    while rr < min(near_rr * reach, LONGEST_RR):
        for last in range(len(odds) - math.ceil(rr), len(odds)):
            score = _score(odds, rr, last)
            if score > best[0]:
                best = (score, rr, float(last))
        rr *= _SPACING_STEP
    return best


@compiled
def _score(odds: Floats, rr: float, last: float) -> float:
    score = 0.0
    tooth = last + 0.5
    while tooth >= 0:
        score += odds[int(tooth)]
        tooth -= rr
    return score


@compiled
def _fits_only_this_rate(odds: Floats, rr: float, last: float, score: float) -> bool:
    """A heart at twice the rate is under every tooth too, and a slower one under some in turn."""
    if _score(odds, rr, last - rr / 2) > score / 2:
        return False
    for every in range(2, 4):
        for skipped in range(every):
            if _score(odds, every * rr, last - skipped * rr) < _LEAST_PART_ODDS:
                return False
    return True


@compiled
def _report_teeth(
    state: Record,
    ecg: RecentSamples,
    found: Record,
    odds: Floats,
    start: int,
    rr: float,
    last: float,
) -> bool:
    """Report the new teeth, but never past the last beat seen or across two that are missing."""
    while last >= rr and odds[round(last)] < _BEAT_ODDS:
        last -= rr
    count = 0
    while last - (count + 1) * rr >= 0:
        end = last - count * rr
        missing = max(odds[round(end)], odds[round(end - rr)]) < _MISSING_ODDS
        if missing or start + end - rr / 2 < state.accepted_until:
            break
        count += 1
    for left in range(count - 1, -1, -1):
        end = start + last - left * rr
        report(state, ecg, found, end - rr, end, Finding.TRACED)
        state.accepted_until = state.heart_seen_at = end
        state.expected_rr = state.accepted_rr = rr
    return count > 0
