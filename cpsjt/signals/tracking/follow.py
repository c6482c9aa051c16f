"""Drives the stages in stream order, so that where a chunk ends changes nothing."""

import numpy as np

from cpsjt.arrays import Flags, Floats
from cpsjt.signals.compiled import Record, compiled
from cpsjt.signals.qrs import state as detector
from cpsjt.signals.tracking import comb
from cpsjt.signals.tracking.acceptance import take_beat
from cpsjt.signals.tracking.fast_waves import look_for_fast_waves
from cpsjt.signals.tracking.state import FOUND, MEMORY, RecentSamples

BEATS_KNOWN_AFTER = detector.FILTER_DELAY + detector.LOOK_AHEAD + detector.DECISION_LAG + 2
"""By then the detector has decided every beat."""

_MOST_FINDINGS_PER_BEAT = 4
_SEARCH_EVERY = 32
_SEARCH_AGAIN_AFTER = 96
_SEARCH_AHEAD = 48
"""The comb needs no decision, so it can read this much newer ECG than the beats come from."""
_OVERDUE = 0.9 * detector.RATE_HZ
_OVERDUE_INTERVALS = 1.7
_GIVE_UP_AFTER = 300 * detector.RATE_HZ


@compiled
def follow(
    states: Record, ecg: RecentSamples, beats: Floats, trusted: Flags, steps_s: Floats, until: int
) -> Record:
    """Take the beats before this position, searching between them; return what was found."""
    state = states[0]
    state.found = 0
    most_beats = (max(until - state.search_at, 0) + MEMORY) // detector.SHORTEST_RR
    found = np.empty(_MOST_FINDINGS_PER_BEAT * most_beats, FOUND)
    for i in range(len(beats)):
        _search_until(state, ecg, found, steps_s, beats[i])
        take_beat(state, ecg, found, steps_s, beats[i], trusted[i])
    _search_until(state, ecg, found, steps_s, until)
    return found[: state.found]


@compiled
def _search_until(
    state: Record, ecg: RecentSamples, found: Record, steps_s: Floats, until: float
) -> None:
    while state.search_at <= until:
        now = state.search_at
        state.search_at += _SEARCH_EVERY
        overdue = max(_OVERDUE, _OVERDUE_INTERVALS * state.expected_rr)
        given_up = now - max(state.accepted_until, state.hinted_at) > _GIVE_UP_AFTER
        if not state.learnt or given_up or now - state.accepted_until <= overdue:
            continue
        if not comb.search(state, ecg, found, steps_s, now + _SEARCH_AHEAD):
            look_for_fast_waves(state, ecg, found, steps_s, now + _SEARCH_AHEAD)
            state.search_at = now + _SEARCH_AGAIN_AFTER
