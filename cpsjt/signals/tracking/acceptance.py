"""Which of the detector's intervals to believe.

In a clean ECG, any interval: a real jump or an irregular rhythm shows at once. In noise, one that
continues the rhythm between two of the wearer's beats, or a new rhythm once it has proved steady.
"""

import math
from typing import NamedTuple

from cpsjt.arrays import Floats
from cpsjt.signals.compiled import Record, compiled_in_place
from cpsjt.signals.qrs.rhythm import relative_change
from cpsjt.signals.qrs.state import LONGEST_RR, RATE_HZ
from cpsjt.signals.tracking.footfall import is_footfall
from cpsjt.signals.tracking.state import LONG_AGO, MEMORY, Finding, RecentSamples, report, time_at
from cpsjt.signals.tracking.template import is_alike, remember, take_snippet

_HALF_QRS = 10
_RIVAL_SHARE = 0.5
_SHARPEST_BEAT = 2.2
_NOISY_GAIN = 0.12
_MOST_NOISY_SHARE = 0.15
_NEAR_FLANK = 13
_FAR_FLANK = 26
_EDGE_SHARE = 0.65
_REGULAR_SHARE = 0.08
_SAME_RATE_SHARE = 0.04
_RHYTHM_LASTS = 10 * RATE_HZ
_OLD_RHYTHM_LASTS = 2 * RATE_HZ
_RHYTHM_GAIN = 0.3
_NEW_RHYTHM_INTERVALS = 4
_NEW_SHAPE_INTERVALS = 8
_OVERLAP_SHARE = 0.5
_SHORTEST_PAUSE = 2 * RATE_HZ
_LONGEST_PAUSE = MEMORY - 2 * RATE_HZ
_MOST_LOUD_IN_PAUSE = 0.01


class _Beat(NamedTuple):
    at: float
    rr: float
    height: float
    trusted: bool
    alike: bool
    clean: bool
    """Whether its interval, and nearly all just before, hold nothing else of a beat's size."""


@compiled_in_place
def take_beat(
    state: Record, ecg: RecentSamples, found: Record, steps_s: Floats, at: float, trusted: bool
) -> None:
    """Judge the interval that ends at the detector's next beat, and learn from it."""
    peak = take_snippet(state, ecg, at)
    height = _height(ecg, at)
    if math.isnan(peak) or _is_edge(ecg, at, height):
        _note_noise(state, math.isfinite(peak))  # An edge is noise; a gap is not.
        _start_over(state)
        return
    rr = at - state.last_at
    rival = _loudest(ecg, state.last_at, at) if rr <= LONGEST_RR else math.nan
    alike = is_alike(state)
    clean = rival < _RIVAL_SHARE * min(
        peak, state.last_peak, state.peak if state.learnt else math.inf
    )
    clean &= not _is_intruder(state, rr, peak, alike)
    if not math.isnan(rival):
        _note_noise(state, not clean)
    beat = _Beat(at, rr, height, trusted, alike, clean and state.noisy_share < _MOST_NOISY_SHARE)
    if beat.alike:
        _note_any_pause(state, ecg, found, at)
    expected = alike and relative_change(rr, state.expected_rr) < _SAME_RATE_SHARE
    footfall = is_footfall(state, time_at(ecg, at), steps_s, clean, alike, expected)

    unbroken = not (footfall or math.isnan(rival))
    regular = unbroken and relative_change(rr, state.last_rr) < _REGULAR_SHARE
    state.regular_run = state.regular_run + 1 if regular else 0
    state.alike_run = state.alike_run + 1 if beat.alike else 0
    if unbroken:
        _judge(state, ecg, found, beat)
    if alike and not footfall and (trusted or clean) and state.accepted_until != at:
        report(state, ecg, found, at, at, Finding.LONE_BEAT)

    state.alike_before_last = state.last_alike and unbroken
    state.last_at = at
    state.last_rr = rr
    state.last_peak = peak
    state.last_trusted = trusted and not footfall
    state.last_alike = beat.alike


@compiled_in_place
def _judge(state: Record, ecg: RecentSamples, found: Record, beat: _Beat) -> None:
    both_trusted = beat.trusted and state.last_trusted
    both_alike = beat.alike and state.last_alike
    if beat.clean and (both_trusted or both_alike):
        _accept(state, ecg, found, beat.at, beat.rr, Finding.CLEAN)
    elif both_alike and (_continues(state, beat.at, beat.rr) or _is_new_rhythm(state, beat)):
        _accept(state, ecg, found, beat.at, beat.rr, Finding.NOISY)
    elif _ends_ectopic_pair(state, beat):
        _accept(state, ecg, found, state.last_at, state.last_rr, Finding.NOISY)
        _accept(state, ecg, found, beat.at, beat.rr, Finding.NOISY)
    elif both_trusted and _is_new_shape(state, beat):
        state.learnt = state.seen_out_of_step = 0
        _accept(state, ecg, found, beat.at, beat.rr, Finding.NOISY)
    else:
        return

    state.unlike_run = 0 if beat.alike else state.unlike_run + 1
    if state.unlike_run >= _NEW_SHAPE_INTERVALS:
        state.learnt = state.unlike_run = state.seen_out_of_step = 0
    # In bigeminy the early beat is not the wearer's own.
    early = beat.rr < (1 - _REGULAR_SHARE) * state.last_rr and state.last_rr <= LONGEST_RR
    begins_template = not state.learnt and not early
    if begins_template or (state.learnt and beat.alike):
        remember(state, beat.height)


@compiled_in_place
def _note_noise(state: Record, is_noisy: bool) -> None:
    state.noisy_share += _NOISY_GAIN * ((1.0 if is_noisy else 0.0) - state.noisy_share)


@compiled_in_place
def _is_intruder(state: Record, rr: float, peak: float, alike: bool) -> bool:
    """Whether this beat is far too sharp, or the last one only split an interval of the rhythm."""
    too_sharp = state.learnt and peak > _SHARPEST_BEAT * state.peak
    splits = relative_change(state.last_rr + rr, state.expected_rr) < _REGULAR_SHARE
    doubled = alike and state.last_alike and relative_change(state.last_rr, rr) < _REGULAR_SHARE
    return bool(too_sharp or (splits and not doubled))


@compiled_in_place
def _continues(state: Record, at: float, rr: float) -> bool:
    recent = at - state.accepted_until < _RHYTHM_LASTS
    return bool(recent and relative_change(rr, state.expected_rr) < _REGULAR_SHARE)


@compiled_in_place
def _ends_ectopic_pair(state: Record, beat: _Beat) -> bool:
    """An early beat of any shape and its pause, which together last two of the rhythm's."""
    between_alike = beat.alike and state.alike_before_last and state.last_trusted
    mean_rr = (state.last_rr + beat.rr) / 2
    return bool(between_alike and state.last_rr < beat.rr and _continues(state, beat.at, mean_rr))


@compiled_in_place
def _is_new_rhythm(state: Record, beat: _Beat) -> bool:
    # While the old rhythm is still being found, half of it is the detector skipping beats.
    is_half = relative_change(beat.rr, 2 * state.expected_rr) < _REGULAR_SHARE
    if is_half and beat.at - state.accepted_until < _OLD_RHYTHM_LASTS:
        return False
    steady_intervals = min(state.regular_run + 1, state.alike_run - 1)
    return bool(beat.trusted and steady_intervals >= _NEW_RHYTHM_INTERVALS)


@compiled_in_place
def _is_new_shape(state: Record, beat: _Beat) -> bool:
    """The strap has moved, or this is the start. Only if the old beat is nowhere to be found."""
    needed = _NEW_SHAPE_INTERVALS if state.learnt else _NEW_RHYTHM_INTERVALS
    unseen = beat.at - state.accepted_until > needed * beat.rr
    return bool(unseen and state.regular_run + 1 >= needed)


@compiled_in_place
def _accept(
    state: Record, ecg: RecentSamples, found: Record, at: float, rr: float, finding: Finding
) -> None:
    lead = at - rr - state.accepted_until
    if lead < -_OVERLAP_SHARE * rr:  # The comb has already reported it.
        return
    # The mean of a pair is not swayed by an early beat.
    if abs(lead) < 1:
        state.expected_rr += _RHYTHM_GAIN * ((rr + state.accepted_rr) / 2 - state.expected_rr)
    elif state.regular_run or not state.expected_rr:
        state.expected_rr = rr
    state.accepted_rr = rr
    state.accepted_until = state.heart_seen_at = at
    report(state, ecg, found, at - rr, at, finding)


@compiled_in_place
def _start_over(state: Record) -> None:
    state.last_at = LONG_AGO
    state.last_alike = False
    state.regular_run = state.alike_run = 0


@compiled_in_place
def _loudest(ecg: RecentSamples, start: float, end: float) -> float:
    """The largest slope between two beats; NaN if any of it is missing."""
    loudest = total = 0.0
    first, stop = _between(ecg, start, end)
    for value in ecg.slope[first:stop]:
        loudest = max(loudest, abs(value))
        total += value
    return math.nan if math.isnan(total) else loudest


@compiled_in_place
def _between(ecg: RecentSamples, start: float, end: float) -> tuple[int, int]:
    """The indices that bound the samples between two beats."""
    return round(start) + _HALF_QRS - ecg.origin, round(end) - _HALF_QRS + 1 - ecg.origin


@compiled_in_place
def _is_edge(ecg: RecentSamples, at: float, height: float) -> bool:
    """A QRS comes back to its baseline. A slipping electrode or a railed amplifier does not."""
    near = _level_shift(ecg, at, _NEAR_FLANK)
    drift = (_level_shift(ecg, at, _FAR_FLANK) - near) * _NEAR_FLANK / (_FAR_FLANK - _NEAR_FLANK)
    return bool(min(abs(near), abs(near - drift)) > _EDGE_SHARE * height)


@compiled_in_place
def _level_shift(ecg: RecentSamples, at: float, distance: int) -> float:
    centre = round(at) - ecg.origin
    shift = 0.0
    for away in range(distance - 2, distance + 3):
        shift += (ecg.raw[centre + away] - ecg.raw[centre - away]) / 5
    return shift


@compiled_in_place
def _height(ecg: RecentSamples, at: float) -> float:
    centre = round(at) - ecg.origin
    low = high = ecg.raw[centre]
    for value in ecg.raw[centre - _HALF_QRS : centre + _HALF_QRS + 1]:
        low = min(low, value)
        high = max(high, value)
    return float(high - low)


@compiled_in_place
def _note_any_pause(state: Record, ecg: RecentSamples, found: Record, at: float) -> None:
    start = state.heart_seen_at
    state.heart_seen_at = max(start, at)
    if not _SHORTEST_PAUSE <= at - start <= _LONGEST_PAUSE:
        return
    loud = 0
    first, stop = _between(ecg, start, at)
    for value in ecg.slope[first:stop]:
        loud += not abs(value) < _RIVAL_SHARE * state.peak  # Missing is not quiet.
    if loud < _MOST_LOUD_IN_PAUSE * (at - start):
        report(state, ecg, found, start, at, Finding.PAUSE)
