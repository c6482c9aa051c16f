"""How much a candidate looks like a beat, judged by itself; and learning the wearer's beat."""

import math
from typing import Any

from numba import float32, uint64

from cpsjt.signals.compiled import Record, compiled_window
from cpsjt.signals.qrs.state import LONGEST_RR, LOOK_AHEAD, SHORTEST_RR, TEMPLATE

_RECURRING_SHARE = 0.4
_FLANK = 16
_LEARN_SIZE_FASTER = 3.0
_FIT_GAIN = 0.12
_UNUSUAL_GAIN = 0.08


@compiled_window
def expected_energy(state: Record) -> float:
    """The learnt energy, unless nothing that large has come lately: then the gain has fallen."""
    energy: float = min(state.usual_energy, state.tallest) if state.learnt else state.tallest
    return energy


@compiled_window
def is_worth_weighing(state: Record, index: int) -> bool:
    energy = state.energy[uint64(index)]
    at = state.origin + index
    since = at - state.tallest_at
    if energy > 0.5 * state.tallest or since > LONGEST_RR:
        if SHORTEST_RR < since <= LONGEST_RR:
            # Tall peaks that recur outrank whatever smaller thing was learnt before them.
            recurring = _RECURRING_SHARE * min(energy, state.tallest)
            state.usual_energy = max(state.usual_energy, recurring)
        state.tallest = energy
        state.tallest_at = at
    return bool(energy >= state.weights.least_energy_share * expected_energy(state))


@compiled_window
def weigh(state: Record, index: int, candidate: Record) -> None:
    """Measure the energy peak at this buffer index, into `candidate`."""
    energy = state.energy[uint64(index)]
    flanks = float32(0)
    for i in range(_FLANK):
        flanks += state.energy[uint64(index - LOOK_AHEAD + 1 + i)]
        flanks += state.energy[uint64(index + LOOK_AHEAD - _FLANK + i)]
    noise = flanks / (2 * _FLANK) + state.weights.noise_floor * energy

    early: Any = float32(0)
    aligned = late = early
    power = float32(1e-30)
    for i in range(TEMPLATE):
        at = index - TEMPLATE // 2 + i
        shape = state.unit_template[uint64(i)]
        early += shape * state.wave[uint64(at - 1)]
        aligned += shape * state.wave[uint64(at)]
        late += shape * state.wave[uint64(at + 1)]
        power += state.wave[uint64(at)] ** 2
    peak_shift = _vertex(state.energy[uint64(index - 1)], energy, state.energy[uint64(index + 1)])
    bend = early - 2 * aligned + late
    shift = min(max(_vertex(early, aligned, late), -1.0), 1.0) if bend < 0 else peak_shift
    height = aligned + 0.5 * shift * (late - early + bend * shift)

    candidate.at = state.origin + index
    candidate.peak_shift = peak_shift
    candidate.energy = energy
    candidate.power = power
    candidate.log_snr = math.log(energy / noise)
    candidate.correlation = height / math.sqrt(power)
    # The matched filter times a beat more finely than its energy does, if the shape fits.
    matched = candidate.correlation > 0.8 and abs(shift) < 1
    candidate.time = candidate.at + (shift if matched else peak_shift)
    usual = _as_usual_beat(state, candidate, height, noise)
    other = _as_other_beat(state, candidate)
    candidate.usual = usual >= other
    candidate.evidence = max(usual, other)


@compiled_window
def _vertex(before: float, middle: float, after: float) -> float:
    return 0.5 * (before - after) / (before - 2 * middle + after)


@compiled_window
def _as_usual_beat(state: Record, candidate: Record, height: float, noise: float) -> float:
    if not state.learnt or height <= 0:
        return -math.inf
    weights = state.weights
    excess = height / state.usual_height - 1
    variance = weights.height_variance
    variance += weights.height_variance_per_noise * noise / expected_energy(state)
    if excess > 0:
        variance /= weights.too_tall_share
    evidence = weights.usual_bias + weights.usual_snr * candidate.log_snr
    evidence -= weights.usual_height * math.log(1 + excess**2 / variance)
    return float(evidence - weights.usual_shape * (1 - candidate.correlation))


@compiled_window
def _as_other_beat(state: Record, candidate: Record) -> float:
    weights = state.weights
    size = candidate.energy / expected_energy(state)
    if state.learnt:
        size += weights.other_wide_band * candidate.power / state.usual_height**2
    evidence = weights.other_bias + weights.other_snr * candidate.log_snr
    evidence += weights.other_when_common * state.unusual_share
    evidence += weights.other_when_unsure * (1 - state.fit)
    smallness = math.log(min(size / weights.other_full_size, 1))
    return float(evidence + weights.other_smallness * smallness)


@compiled_window
def learn(state: Record, beat: Record) -> None:
    """Move the template and sizes towards this beat, and faster while beats fit badly."""
    weights = state.weights
    state.learnt += 1
    fit = min(max(beat.evidence / weights.full_evidence, 0), 1)
    state.fit += _FIT_GAIN * (fit - state.fit)
    state.unusual_share += _UNUSUAL_GAIN * ((not beat.usual) - state.unusual_share)
    gain = weights.learn_usual if beat.usual else weights.learn_other
    gain += weights.learn_when_unsure * (1 - state.fit) ** 2
    gain = max(gain, 1 / state.learnt)

    height = math.sqrt(beat.power)
    shift = beat.peak_shift
    scale = gain / height
    keep = float32(1 - gain)
    before = float32(scale * shift * (shift - 1) / 2)
    after = float32(scale * shift * (shift + 1) / 2)
    middle = float32(scale * (1 - shift**2))
    length = float32(1e-30)
    for i in range(TEMPLATE):
        at = beat.at - state.origin - TEMPLATE // 2 + i
        value = keep * state.template[uint64(i)] + middle * state.wave[uint64(at)]
        value += before * state.wave[uint64(at - 1)] + after * state.wave[uint64(at + 1)]
        state.template[uint64(i)] = value
        length += value * value
    for i in range(TEMPLATE):
        state.unit_template[uint64(i)] = state.template[uint64(i)] / float32(math.sqrt(length))

    if state.learnt == 1:
        state.usual_energy = beat.energy
        state.usual_height = height
    # Bounded steps, so that one huge artefact cannot hide the beats after it.
    gain = min(gain * _LEARN_SIZE_FASTER, 1)
    height *= 1 if state.learnt < 5 else max(beat.correlation, 0.7)
    state.usual_energy += gain * (min(beat.energy, 4 * state.usual_energy) - state.usual_energy)
    state.usual_height += gain * (min(height, 2 * state.usual_height) - state.usual_height)
