"""Drives the stages in stream order, so that where a chunk ends changes nothing."""

from numba import uint64

from cpsjt.arrays import Floats
from cpsjt.signals.compiled import Record, compiled_in_place
from cpsjt.signals.qrs.evidence import is_worth_weighing, learn, weigh
from cpsjt.signals.qrs.filtering import take_samples
from cpsjt.signals.qrs.rhythm import is_on_best_sequence, link
from cpsjt.signals.qrs.signal_quality import update_quality
from cpsjt.signals.qrs.state import DECISION_LAG, FILTER_DELAY, LOOK_AHEAD, RING, SHORTEST_RR


@compiled_in_place
def scan(states: Record, ring: Record, ecg: Floats, beats: Floats) -> int:
    """Write each confirmed beat to `beats` as (position, 1 if trusted); return their count."""
    state = states[0]
    taken = found = 0
    while taken < len(ecg):
        count = take_samples(state, ecg, taken)
        taken += count
        end = state.filled - LOOK_AHEAD
        for peak in range(_list_peaks(state, end - count, end)):
            index = state.peaks[peak]
            found = _decide_until(state, ring, state.origin + index, beats, found)
            if is_worth_weighing(state, index):
                candidate = ring[state.proposed & (RING - 1)]
                weigh(state, index, candidate)
                if candidate.evidence > state.weights.hopeless_evidence:
                    link(state, ring, candidate)
                    state.proposed += 1
        found = _decide_until(state, ring, state.origin + end, beats, found)
    return found


@compiled_in_place
def _list_peaks(state: Record, start: int, end: int) -> int:
    count = 0
    one = uint64(1)
    for i in range(uint64(start), uint64(end)):
        state.peaks[uint64(count)] = i  # Overwritten unless a peak: no branch to mispredict.
        count += (state.energy[i] > state.energy[i - one]) & (
            state.energy[i] >= state.energy[i + one]
        )
    return count


@compiled_in_place
def _decide_until(state: Record, ring: Record, now: int, beats: Floats, found: int) -> int:
    while state.decided < state.proposed:
        candidate = ring[state.decided & (RING - 1)]
        if candidate.at + DECISION_LAG >= now:
            break
        state.settled_score = max(state.settled_score, candidate.score)
        rr = candidate.time - state.beat_time
        if rr >= SHORTEST_RR and is_on_best_sequence(state, ring, state.decided):
            state.beat_time = candidate.time
            update_quality(state, candidate, rr)
            learn(state, candidate)
            if state.reported.passed and candidate.time >= FILTER_DELAY:
                beats[found, 0] = candidate.time - FILTER_DELAY
                beats[found, 1] = state.trusted.passed
                found += 1
        state.decided += 1
    return found
